"""Levels, puzzles and boards as compressed JSON.

A program is stored as its source, and lowered again when it is loaded. Formulas are stored as text. So what is stored
does not depend on the engine's inner forms.
"""

import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, astuple
from typing import Any

from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.assertions.scope import Column, Scope, State, Value
from scoring.errors import Refusal
from scoring.judging.moves import Json
from scoring.judging.points.impostors import Impostor
from scoring.judging.preview import Previewer
from scoring.judging.puzzle.puzzle import DetectorReport, Fact, Puzzle
from scoring.level import Loop, Refutation, Row, SampledLevel
from scoring.programs.c.front_end import read_program
from scoring.programs.form import Program
from scoring.programs.proofs.claims import Claim

FORMAT = 1


def check_format(stored: Json) -> None:
    if stored["format"] > FORMAT:
        raise Refusal(f"this was stored in format {stored['format']} by a later Loopwright; upgrade to read it")


def tuples(value: Any) -> Any:
    """JSON's lists as the tuples that they were."""
    if not isinstance(value, list):
        return value
    return tuple([tuples(each) if isinstance(each, list) else each for each in value])


class _States:
    """Loads states so that equal values are one object: most of a run's rows repeat the same arrays."""

    def __init__(self) -> None:
        self._seen: dict[Value, Value] = {}

    def __call__(self, stored: list[Any]) -> State:
        values = (tuple(each) if isinstance(each, list) else each for each in stored)
        return tuple([self._seen.setdefault(value, value) for value in values])


def _pack(content: Json) -> bytes:
    return zlib.compress(json.dumps({"format": FORMAT, **content}, separators=(",", ":")).encode(), 3)


def _unpack(packed: bytes) -> Json:
    content = json.loads(zlib.decompress(packed))
    check_format(content)
    return content


def _scope_json(scope: Scope) -> Json:
    return {
        "columns": [asdict(each) for each in scope.columns],
        "constants": dict(scope.constants),
        "place": scope.place,
    }


def _scope(stored: Json) -> Scope:
    return Scope(tuple(Column(**each) for each in stored["columns"]), stored["constants"], stored["place"])


def _row_json(row: Row) -> tuple[Any, ...]:
    return row.state, row.run, row.iteration


def _level_json(level: SampledLevel) -> Json:
    program, refutation = level.program, level.refutation
    return {
        "name": level.name,
        "program": program and {name: getattr(program, name) for name in ("source", "file", "function", "integers")},
        "loops": [
            [each.number, each.name, each.line, _scope_json(each.scope), list(map(_row_json, each.rows)), each.shown]
            for each in level.loops
        ],
        "inputs": level.inputs,
        "refutation": refutation and astuple(refutation),
        "notices": level.notices,
    }


def _level(stored: Json, states: _States) -> SampledLevel:
    loops = tuple(
        Loop(number, name, line, _scope(scope), tuple(Row(states(state), *rest) for state, *rest in rows), shown)
        for number, name, line, scope, rows, shown in stored["loops"]
    )
    refutation = None
    if stored["refutation"]:
        inputs, line, text, rows = tuples(stored["refutation"])
        refutation = Refutation(inputs, line, text, tuple((loop, Row(*row)) for loop, row in rows))
    program = stored["program"] and _program(stored["program"], loops)
    return SampledLevel(stored["name"], loops, program, tuples(stored["inputs"]), refutation, tuple(stored["notices"]))


def _program(stored: Json, loops: Sequence[Loop]) -> Program | None:
    """None if a correction to the reading of C has left the rows without their program. The level is then a table."""
    try:
        program = read_program(**stored)
    except Refusal:
        return None
    columns = {number: scope.columns for number, scope in program.scopes.items()}
    return program if columns == {loop.number: loop.scope.columns for loop in loops} else None


def dump_level(level: SampledLevel) -> bytes:
    return _pack(_level_json(level))


def load_level(packed: bytes) -> SampledLevel:
    return _level(_unpack(packed), _States())


def dump_puzzle(puzzle: Puzzle) -> bytes:
    return _pack(
        {
            "level": _level_json(puzzle.level),
            "weights": dict(puzzle.weights),
            "facts": [[each.loop, each.detector, each.text, each.proved, each.needs_proof] for each in puzzle.facts],
            "reports": [asdict(each) for each in puzzle.reports],
            "has_goal": puzzle.has_goal,
            "proved": [[each.loop, to_c(each.formula)] for each in puzzle.proved],
            "unproved": [[each.loop, to_c(each.formula), blocker] for each, blocker in puzzle.unproved.items()],
            "impostors": [
                [loop, [(each.state, each.iteration) for each in all_]] for loop, all_ in puzzle.impostors.items()
            ],
        }
    )


def load_puzzle(packed: bytes) -> Puzzle:
    stored = _unpack(packed)
    states = _States()
    level = _level(stored["level"], states)
    texts = {(loop, text) for loop, _, text, *_ in stored["facts"]}
    claims = {(loop, text): Claim(loop, read(text, level.loop(loop).scope, limited=False)) for loop, text in texts}
    return Puzzle(
        level=level,
        weights=stored["weights"],
        facts=tuple(Fact(loop, name, claims[loop, text].formula, *rest) for loop, name, text, *rest in stored["facts"]),
        reports=tuple(DetectorReport(**each) for each in stored["reports"]),
        has_goal=stored["has_goal"],
        proved=tuple(claims[loop, text] for loop, text in stored["proved"]),
        unproved={claims[loop, text]: tuples(blocker) for loop, text, blocker in stored["unproved"]},
        impostors={
            loop: tuple(Impostor(states(state), at) for state, at in all_) for loop, all_ in stored["impostors"]
        },
    )


def dump_previewer(level: SampledLevel) -> bytes:
    served = [loop for loop in level.loops if loop.rows]
    loops = [[each.number, _scope_json(each.scope), [row.state for row in each.rows[: each.shown]]] for each in served]
    return _pack({"loops": loops})


def load_previewer(packed: bytes) -> Previewer:
    loops = _unpack(packed)["loops"]
    return Previewer(
        {number: _scope(scope) for number, scope, _ in loops}, {number: tuples(rows) for number, _, rows in loops}
    )
