"""Boards from a seed. Each is a chain of districts whose variables meet only their neighbours, as a program's do.

The pack stores only seeds, so a change here changes its boards. This draws whole numbers from `RandomState`, whose
stream NumPy has frozen, and a test holds the result.
"""

import math

import numpy as np

from scoring.boards.formats.source import BoardSource
from scoring.boards.problem import HARD, Numbers, Problem, starts_of

_NEAR = np.array([(x, y) for x in range(-2, 3) for y in range(-2, 3) if 0 < x * x + y * y <= 5])
# Each kind of constraint: how many there are to 100 variables, and the signs of its literals (0 for either).
_KINDS = (
    (20, (0,)),  # a preference for one qualifier
    (150, (-1, 1)),  # a subtype
    (70, (1, 1)),  # two halves of inequalities
    (70, (-1, -1)),
    (230, (0, 0, 0)),  # a constraint that holds only under a condition
)
_HARD_SUBTYPES = 4
_HEAVIEST = 4
FEWEST_VARIABLES = 20


def generated(variables: int, seed: int) -> BoardSource:
    random = np.random.RandomState([seed, variables])
    cells = _districts(variables, random)
    at = np.full(cells.max(axis=0) + 5, -1)
    at[cells[:, 0], cells[:, 1]] = np.arange(variables)
    blocks, weights = [], []
    for share, signs in _KINDS:
        blocks.append(_clauses(cells, at, variables * share // 100, signs, random))
        weights.append(random.randint(1, _HEAVIEST + 1, len(blocks[-1]), np.int64))
    # Subtypes alone can always hold.
    blocks.append(_clauses(cells, at, variables * _HARD_SUBTYPES // 100, (-1, 1), random))
    weights.append(np.full(len(blocks[-1]), HARD))
    widths = np.concatenate([np.full(len(block), block.shape[1]) for block in blocks])
    literals = np.concatenate([block.ravel() for block in blocks])
    problem = Problem(variables, literals, starts_of(widths), np.concatenate(weights))
    return BoardSource("dimacs", problem, layout=cells + random.randint(-25, 26, cells.shape, np.int64) / 100)


def _districts(variables: int, random: np.random.RandomState) -> Numbers:
    """The cells of a grid that are nearest to some centres, each of which touches an earlier one."""
    count = 2 + math.isqrt(variables) // 10
    radius = math.isqrt(variables // (3 * count)) + 2
    centres = [np.zeros(2, np.int64)]
    while len(centres) < count:
        centre = centres[random.randint(len(centres))] + random.randint(-2 * radius, 2 * radius + 1, 2, np.int64)
        if 25 * radius**2 <= 10 * min(((centre - each) ** 2).sum() for each in centres) <= 30 * radius**2:
            centres.append(centre)
    low, high = np.min(centres, axis=0) - 2 * radius, np.max(centres, axis=0) + 2 * radius
    cells = np.mgrid[low[0] : high[0], low[1] : high[1]].reshape(2, -1).T
    distance = np.min([((cells - each) ** 2).sum(axis=1) for each in centres], axis=0)
    chosen = cells[np.sort(np.argsort(distance, kind="stable")[:variables])]
    return chosen - chosen.min(axis=0)


def _clauses(cells: Numbers, at: Numbers, count: int, signs: tuple[int, ...], random: np.random.RandomState) -> Numbers:
    """A row of literals for each clause. Those that would reach past the edge, or repeat a variable, are left out."""
    first = random.randint(0, len(cells), count, np.int64)
    others = cells[first, None] + _NEAR[random.randint(0, len(_NEAR), (count, len(signs) - 1), np.int64)]
    rows = np.column_stack((first, at[others[..., 0], others[..., 1]]))
    rows = rows[(rows >= 0).all(axis=1) & (np.diff(np.sort(rows), axis=1) != 0).all(axis=1)]
    return (rows + 1) * np.where(signs, signs, random.randint(0, 2, rows.shape, np.int64) * 2 - 1)
