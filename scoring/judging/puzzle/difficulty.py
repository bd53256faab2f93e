"""How hard a level is likely to be, from what preparing it has measured."""

from scoring.judging.puzzle.puzzle import Puzzle

_MANY_COLUMNS = 5


def difficulty(puzzle: Puzzle) -> int:
    """From 1 to 5. How far the machines get sets the floor, and a player's load adds to it."""
    level = puzzle.level
    if puzzle.baseline_proves or level.refutation:
        return 1
    columns = [[each for each in loop.scope.columns if not each.earlier] for loop in level.loops]
    burdens = sum(
        (
            len(level.loops) > 1 and level.program is not None,
            any(each.kind != "integer" for loop in columns for each in loop),
            max(map(len, columns)) > _MANY_COLUMNS,
        )
    )
    if not puzzle.has_goal:
        return min(1 + burdens, 3)
    return 2 + (burdens > 1) if puzzle.machines_prove else min(3 + burdens, 5)
