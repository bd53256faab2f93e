"""Where each variable is drawn. Neighbours are about 1 apart, so a brush of one size covers about as many anywhere."""

import math

import numpy as np

from scoring.boards.formats.source import BoardSource
from scoring.boards.graph import graph_of, parts_of
from scoring.boards.problem import Bits, Problem

# Springs take time by the square of a part's size. A larger part is placed by its distances from a few pivots.
MOST_ON_SPRINGS = 400
PIVOTS = 12
# Only the largest parts get a drawing of their own. The rest are set out in rows.
MOST_DRAWN = 200
GAP = 2.0


def laid_out(source: BoardSource, values: Bits, shown: Bits) -> np.ndarray:
    """A row (x, y) for each variable. Those that are not shown come below the others, in rows."""
    if source.layout is not None:
        return source.layout
    free = np.flatnonzero(shown)
    problem = source.problem.within(free, values)
    parts = parts_of(problem)[::-1]
    blocks = [(free[part], _drawn(problem.within(part, values[free]))) for part in parts[:MOST_DRAWN]]
    if small := parts[MOST_DRAWN:]:
        blocks.append((free[np.concatenate(small)], _rows(sum(map(len, small)))))
    places = np.zeros((source.problem.variables, 2))
    width = math.sqrt(1.4 * sum(np.prod(np.ptp(block, axis=0) + GAP) for _, block in blocks))
    x = y = bottom = 0.0
    for variables, block in blocks:
        across, down = np.ptp(block, axis=0) + GAP
        if x and x + across > width:
            x, y = 0.0, bottom
        places[variables] = block - block.min(axis=0) + (x, y)
        x, bottom = x + across, max(bottom, y + down)
    places[~shown] = _rows(len(shown) - len(free)) + np.array([0, bottom + GAP])
    return places


def _rows(count: int) -> np.ndarray:
    return np.column_stack(np.divmod(np.arange(count), math.isqrt(count) + 1)[::-1]).astype(float)


def _drawn(part: Problem) -> np.ndarray:
    import rustworkx

    if part.variables < 3:
        return _rows(part.variables)
    places = _by_pivots(part)
    if part.variables > MOST_ON_SPRINGS:
        return _spread(places)
    nudged = places / np.abs(places).max() + np.random.default_rng(0).normal(0, 0.02, places.shape)
    sprung = rustworkx.spring_layout(graph_of(part, 3), dict(enumerate(nudged.tolist())), num_iter=150, seed=0)
    return evenly_scaled(np.array([sprung[each] for each in range(part.variables)]))


def evenly_scaled(places: np.ndarray) -> np.ndarray:
    """Scaled so that a variable's nearest neighbour is typically 1 away."""
    sample = places[:: len(places) // 100 + 1]
    distances = (np.hypot(*(places - each).T) for each in sample)
    nearest = [each[each > 0].min() for each in distances if each.any()]
    return (places - places.min(axis=0)) / (np.median(nearest) if nearest else 1)


def _by_pivots(part: Problem) -> np.ndarray:
    """Brandes and Pich's pivot scaling: the two main axes of the distances from far-apart variables."""
    import rustworkx

    graph, columns, pivot = graph_of(part, 2), [], 0
    for _ in range(PIVOTS):
        distance = np.zeros(part.variables)
        for steps, layer in enumerate(rustworkx.bfs_layers(graph, [pivot])):
            distance[layer] = steps
        columns.append(distance)
        pivot = int(np.min(columns, axis=0).argmax())
    squares = np.column_stack(columns) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    places = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    # Distances are whole numbers, so many variables tie. Their clauses draw them apart, each to its neighbours.
    for _ in range(8):
        for axis in places.T:
            middles = np.bincount(part.clause_of, axis[part.variable_of]) / part.widths
            axis[:] = np.bincount(part.variable_of, middles[part.clause_of]) / np.bincount(part.variable_of)
    return places


def _spread(places: np.ndarray) -> np.ndarray:
    """A cell of a grid for each, in the same order from left to right and from top to bottom."""
    count, (across, down) = len(places), places.std(axis=0) + 1e-9
    height = math.ceil(math.sqrt(count * np.clip(down / across, 0.25, 1)))
    column = np.argsort(np.argsort(places[:, 0])) // height
    row = np.argsort(np.lexsort((places[:, 1], column))) % height
    return np.column_stack((column, row)) + np.random.default_rng(0).uniform(-0.25, 0.25, (count, 2))
