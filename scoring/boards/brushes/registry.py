"""The brushes, and a stroke of one on a board."""

from dataclasses import replace

from scoring.boards.brushes.brush import Brush, Stroke
from scoring.boards.brushes.exact import EXACT
from scoring.boards.brushes.search import SEARCH
from scoring.boards.brushes.setting import FALSE, TRUE
from scoring.boards.problem import Bits, Numbers, Problem

BRUSHES = {brush.name: brush for brush in (TRUE, FALSE, EXACT, SEARCH)}


def painted(problem: Problem, values: Bits, variables: Numbers, brush: Brush) -> Stroke:
    """`variables` are distinct, and count from 0. The stroke has the values of the whole board."""
    stroke = brush.paint(problem.within(variables, values), values[variables])
    result = values.copy()
    result[variables] = stroke.values
    return replace(stroke, values=result)
