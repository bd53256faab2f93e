"""Comparisons of two integers, without those that follow from bounds, lines or other comparisons."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice

import numpy as np

from scoring.assertions.tree import Node, make
from scoring.budgets import Deadline
from scoring.detectors.columns import Vector, always, spread
from scoring.detectors.daikon.linear import Line
from scoring.detectors.daikon.terms import ENOUGH_ROWS, IntegerSlot

# In a wide table nearly every two columns differ on every row, and that says nothing.
_MOST_DIFFERENCES = 100


def gap(smaller: Vector, larger: Vector) -> int | None:
    """1 if the first is less on every row, 0 if it is at most the second, and otherwise None."""
    if not always(np.less_equal, smaller, larger):
        return None
    return int(always(np.less, smaller, larger))


def gap_by_bounds(smaller: IntegerSlot, larger: IntegerSlot) -> int | None:
    if smaller.ceiling is None or larger.floor is None or smaller.ceiling > larger.floor:
        return None
    return min(1, larger.floor - smaller.ceiling)


def comparison(smaller: Node, larger: Node, strict: int) -> Node:
    return make("<" if strict else "<=", smaller, larger)


class Order:
    def __init__(self, terms: Sequence[IntegerSlot], lines: Mapping[IntegerSlot, Line], deadline: Deadline) -> None:
        self._terms, self._lines, self._deadline = terms, lines, deadline
        # For each term, those that the findings put at or above it, and the gap to each.
        self._above: dict[IntegerSlot, dict[IntegerSlot, int]] = {term: {} for term in terms}

    def gap(self, smaller: IntegerSlot, larger: IntegerSlot) -> int | None:
        """What the findings say of these two, as `gap` does of rows."""
        return 0 if smaller is larger else self._above[smaller].get(larger)

    def comparisons(self) -> Iterator[Node]:
        self._compare()
        for smaller, above in self._above.items():
            for larger, strict in above.items():
                self._deadline.check()
                if not self._follows(smaller, larger, strict):
                    if larger.one_below and not strict:
                        yield make("<", smaller.node, larger.one_below.node)
                    else:
                        yield comparison(smaller.node, larger.node, strict)

    def _compare(self) -> None:
        if not self._terms:
            return
        count = len(self._terms[0].values)
        sample = np.array([term.values[spread(count, 32)] for term in self._terms])
        for smaller, values in zip(self._terms, sample, strict=True):
            for place in np.flatnonzero((values <= sample).all(axis=1)).tolist():
                self._deadline.check()
                larger = self._terms[place]
                if larger is smaller:
                    continue
                if smaller.one_below is larger:
                    found: int | None = 1
                elif count >= ENOUGH_ROWS and (smaller.fresh or larger.fresh):
                    found = 1 if smaller.high < larger.low else gap(smaller.values, larger.values)
                else:
                    found = gap_by_bounds(smaller, larger)
                if found is not None:
                    self._above[smaller][larger] = found

    def _follows(self, smaller: IntegerSlot, larger: IntegerSlot, strict: int) -> bool:
        if smaller.one_below is larger or gap_by_bounds(smaller, larger) == strict:
            return True
        if smaller.one_below and larger.one_below:
            return True
        line = self._lines.get(smaller)
        if line and line is self._lines.get(larger) and line.settles(smaller, larger):
            return True
        return any(
            first + self._above[middle].get(larger, -2) >= strict for middle, first in self._above[smaller].items()
        )

    def differences(self) -> Iterator[Node]:
        pairs = (pair for pair in combinations(self._terms, 2) if self._only_differ(*pair))
        for first, second in islice(pairs, _MOST_DIFFERENCES):
            yield make("!=", first.node, second.node)

    def _only_differ(self, first: IntegerSlot, second: IntegerSlot) -> bool:
        self._deadline.check()
        return (
            len(first.values) >= ENOUGH_ROWS
            and (first.fresh or second.fresh)
            and (first.changes or second.changes)
            and self.gap(first, second) is None
            and self.gap(second, first) is None
            and always(np.not_equal, first.values, second.values)
        )
