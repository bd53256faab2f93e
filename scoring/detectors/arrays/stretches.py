"""A few rows with short arrays, position by position, and the ranges on which a statement about a position is true."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, permutations
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.assertions.evaluation import checker, evaluator
from scoring.assertions.scope import Column
from scoring.assertions.tree import Node
from scoring.level import Loop, Row

Mask = NDArray[np.bool_]

_ROWS, _SHORT, _LONGEST_IN_FULL = 70, 10, 16
_MOST_ENDS = 18
_FAR = 1 << 40
# A range counts only if it has two positions or more in so many rows.
_WIDE_ROWS = 3


class Stretch(NamedTuple):
    start: Node
    # Excluded.
    stop: Node
    # Which of the sampled positions lie in it.
    mask: Mask


def longest_array(row: Row) -> int:
    return max((len(each) for each in row.state if isinstance(each, tuple)), default=0)


def short_rows(loop: Loop) -> list[Row]:
    """Rows that are quick to test on, from as many runs as can be."""
    rows = list(loop.rows)
    Random(0).shuffle(rows)
    lengths = sorted(map(longest_array, rows))
    limit = max(_SHORT, lengths[min(len(lengths) - 1, 2 * _ROWS)])
    turns: dict[int, Iterator[int]] = defaultdict(count)
    return sorted((row for row in rows if longest_array(row) <= limit), key=lambda row: next(turns[row.run]))[:_ROWS]


class Stretches:
    def __init__(self, loop: Loop, position: Node, ends: Iterable[Node]) -> None:
        """Of two `ends` that agree on the rows, the first is kept."""
        self.rows, self._scope = short_rows(loop), loop.scope
        self._with_position = replace(loop.scope, columns=(*loop.scope.columns, Column(position.name)))
        distinct: dict[tuple[int, ...], Node] = {}
        for end in dict.fromkeys(ends):
            if len(distinct) < _MOST_ENDS and (values := self.on_rows(end)) and max(values) >= 0:
                distinct.setdefault(tuple(max(-_FAR, min(_FAR, each)) for each in values), end)
        points = [(at, k) for at, row in enumerate(self.rows) for k in _positions(row, [each[at] for each in distinct])]
        self._states = [(*self.rows[at].state, k) for at, k in points]
        self._row_of, self._positions = np.array(points).T
        self._firsts = np.flatnonzero(np.diff(self._row_of, prepend=-1))
        self._on_points: dict[Node, list[int | None]] = {}
        found: dict[bytes, Stretch] = {}
        for (lows, start), (highs, stop) in permutations(distinct.items(), 2):
            mask = self._between(lows, highs)
            if (self._counts(mask) >= 2).sum() >= _WIDE_ROWS:
                found.setdefault(mask.tobytes(), Stretch(start, stop, mask))
        self._all = sorted(found.values(), key=lambda each: -int(each.mask.sum()))
        self._masks = np.array([each.mask for each in self._all], dtype=bool).reshape(len(self._all), len(points))

    def on_rows(self, term: Node) -> list[int] | None:
        """Its value on each row, if it has one on all."""
        values = [*map(evaluator(term, self._scope), (row.state for row in self.rows))]
        return None if None in values else [each or 0 for each in values]

    def within(self, mask: Mask, term: Node) -> list[int] | None:
        """Its value at each of these positions, if it has one at all of them."""
        if term not in self._on_points:
            self._on_points[term] = [*map(evaluator(term, self._with_position), self._states)]
        values = [self._on_points[term][at] for at in np.flatnonzero(mask).tolist()]
        return None if None in values else [each or 0 for each in values]

    def between(self, start: Node, stop: Node) -> Mask | None:
        lows, highs = self.on_rows(start), self.on_rows(stop)
        return self._between(lows, highs) if lows and highs else None

    def truth(self, statement: Node) -> Mask:
        return np.array([*map(checker(statement, self._with_position), self._states)], dtype=bool)

    def widest(self, truth: Mask) -> Iterator[Stretch]:
        """The ranges that are true throughout, without those that the ones before them cover."""
        covered = np.zeros_like(truth)
        for at in np.flatnonzero(~(self._masks & ~truth).any(axis=1)):
            if (self._all[at].mask & ~covered).sum() >= _WIDE_ROWS:
                covered |= self._all[at].mask
                yield self._all[at]

    def narrowest(self, truth: Mask) -> tuple[Stretch, bool] | None:
        """The least range with a true position in every row in which it is not empty, and whether it ever is empty."""
        for each in reversed(self._all):
            filled = self._counts(each.mask) > 0
            if filled.mean() > 0.5 and (self._counts(each.mask & truth) > 0)[filled].all():
                return each, not filled.all()
        return None

    def _between(self, lows: Sequence[int], highs: Sequence[int]) -> Mask:
        low, high = (np.array([max(-_FAR, min(_FAR, x)) for x in each])[self._row_of] for each in (lows, highs))
        mask: Mask = (low <= self._positions) & (self._positions < high)
        return mask

    def _counts(self, mask: Mask) -> NDArray[np.int64]:
        counts: NDArray[np.int64] = np.add.reduceat(mask.astype(np.int64), self._firsts)
        return counts


def _positions(row: Row, ends: Sequence[int]) -> Iterable[int]:
    """All of a short array and one past each end, or in a long one the surroundings of each end of a range."""
    length = longest_array(row)
    if length <= _LONGEST_IN_FULL:
        return range(-1, length + 1)
    return sorted({k for end in (0, *ends) for k in range(end - 2, end + 2) if -1 <= k <= length})
