"""A level as an outside machine is shown it."""

from typing import Any

from scoring.assertions.scope import State
from scoring.level import Loop, SampledLevel
from scoring.programs.form import Assert

# Of one loop, counting each element of an array.
MOST_VALUES = 1_000_000


def question(level: SampledLevel) -> dict[str, Any]:
    """What a command reads. A table has no source and no goal."""
    return {
        "source": level.program.listing if level.program else "",
        "goal": goal_of(level),
        **({"termination": True} if level.asks_termination else {}),
        "loops": [
            {
                "number": loop.number,
                "kind": loop.scope.point,
                "line": loop.line,
                "columns": [column.name for column in loop.scope.columns],
                "rows": [plain(state) for state in spread(loop, MOST_VALUES)],
            }
            for loop in level.loops
        ],
    }


def goal_of(level: SampledLevel) -> str:
    code = level.program.code if level.program else ()
    parts = list(dict.fromkeys(each.text for each in code if isinstance(each, Assert)))
    return parts[0] if len(parts) == 1 else " && ".join(f"({part})" for part in parts)


def spread(loop: Loop, most_values: int) -> list[State]:
    """All of the loop's rows, or as many as hold about so many values, evenly spaced."""
    values = sum(len(value) + 1 if isinstance(value, tuple) else 1 for row in loop.rows for value in row.state)
    return [row.state for row in loop.rows[:: 1 + values // most_values]]


def plain(state: State) -> list[int | list[int] | None]:
    """The interpreter leaves a comparison's value as a bool, which JSON would not print as a number."""
    return [list(map(int, each)) if isinstance(each, tuple) else None if each is None else int(each) for each in state]
