"""The brush `exact`."""

from scoring import budgets
from scoring.boards import exact, process
from scoring.boards.brushes.brush import Brush, Stroke
from scoring.boards.merging import merged
from scoring.boards.problem import Bits, Problem


def _paint(problem: Problem, values: Bits) -> Stroke:
    found = process.run(exact.optimum, problem, values, seconds=budgets.EXACT_STROKE, by_clock=budgets.STROKE_BY_CLOCK)
    if found is None:
        return Stroke(values, timed_out=True)
    return Stroke(merged(problem, values, found.values), found.optimal, timed_out=not (found.optimal or found.stuck))


EXACT = Brush("exact", "Finds the best values of the variables, while the others keep theirs.", _paint, most=150)
