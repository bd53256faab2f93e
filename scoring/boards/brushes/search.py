"""The brush `search`."""

import zlib

from scoring import budgets
from scoring.boards import process
from scoring.boards.annealing import annealed
from scoring.boards.brushes.brush import Brush, Stroke
from scoring.boards.problem import Bits, Problem


def _paint(problem: Problem, values: Bits) -> Stroke:
    seed, seconds = zlib.crc32(values.tobytes()), budgets.SEARCH_STROKE
    found = process.run(annealed, problem, values, seed, seconds=seconds, by_clock=budgets.STROKE_BY_CLOCK)
    return Stroke(values, timed_out=True) if found is None else Stroke(found)


SEARCH = Brush("search", "Looks for better values by local search, and never leaves worse ones.", _paint, most=1000)
