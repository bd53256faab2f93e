"""Squares, divisors, zero-tracking, and one integer as a function of two others."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations

import numpy as np

from scoring.assertions.tree import Node, make
from scoring.budgets import Deadline
from scoring.detectors.columns import Vector, always, distinct, has_points, product, spread
from scoring.detectors.daikon.linear import Line
from scoring.detectors.daikon.order import Order
from scoring.detectors.daikon.terms import ENOUGH_ROWS, IntegerSlot

_POINTS = 5


def _quotient(left: Vector, right: Vector) -> Vector:
    """C's, which rounds toward zero."""
    size = abs(left) // abs(right)
    return np.where((left < 0) == (right < 0), size, -size)


def _remainder(left: Vector, right: Vector) -> Vector:
    size = abs(left) % abs(right)
    return np.where(left < 0, -size, size)


_FUNCTIONS: dict[str, Callable[[Vector, Vector], Vector]] = {
    "*": product,
    "/": _quotient,
    "%": _remainder,
    "min": np.minimum,
    "max": np.maximum,
}


def _digests(matrix: Vector) -> list[int]:
    """A number for each row, the same for equal rows."""
    weights = np.arange(1, matrix.shape[1] + 1) ** 3 % 65_521
    return list(((matrix % 1_000_000_007).astype(np.int64) @ weights).tolist())


def divides(divisor: Vector, multiple: Vector) -> bool:
    return always(lambda x: x != 0, divisor) and always(lambda x, y: y % x == 0, divisor, multiple)


def is_square(root: Vector, square: Vector) -> bool:
    return always(lambda x, y: product(x, x) == y, root, square)


class ArithmeticTemplates:
    def __init__(
        self, terms: Sequence[IntegerSlot], lines: Mapping[IntegerSlot, Line], order: Order, deadline: Deadline
    ) -> None:
        self._terms = [term for term in terms if not term.constant and not term.one_below]
        self._lines, self._order, self._deadline = lines, order, deadline
        # Pairs of a factor and a multiple of it, by the products stated so far.
        self._factors: set[tuple[IntegerSlot, IntegerSlot]] = set()

    def findings(self) -> Iterator[Node]:
        if len(self._terms) > 1 and len(self._terms[0].values) >= _POINTS:
            yield from self._functions()
            if len(self._terms[0].values) >= ENOUGH_ROWS:
                yield from self._divisors()
                yield from self._zero_tracking()

    def _functions(self) -> Iterator[Node]:
        """Results are looked up by their values on a few rows, so no triple is tried blindly."""
        terms = self._terms
        rows = spread(len(terms[0].values), 24)
        # A column that is nearly always the same would match anything, so the sample takes in a row where it is not.
        flat = (term.values for term in terms if len(distinct(term.values[rows], 2)) == 1)
        rare = [int((values != values[rows[0]]).argmax()) for values in flat]
        sample = np.array([term.values[[*rows, *rare]] for term in terms])
        results: dict[int, list[IntegerSlot]] = {}
        for term, digest in zip(terms, _digests(sample), strict=True):
            results.setdefault(digest, []).append(term)
        divisors = [place for place, term in enumerate(terms) if term.values.all()]
        for op, function in _FUNCTIONS.items():
            for place, left in enumerate(terms):
                self._deadline.check()
                others = divisors if op in "/%" else list(range(place, len(terms)))
                for other, digest in zip(others, _digests(function(sample[place], sample[others])), strict=True):
                    for result in results.get(digest, ()):
                        if self._is_function(op, left, terms[other], result):
                            yield make("==", result.node, make(op, left.node, terms[other].node))

    def _is_function(self, op: str, left: IntegerSlot, right: IntegerSlot, result: IntegerSlot) -> bool:
        self._deadline.check()
        if result in (left, right) or (left is right and op != "*") or not (left.fresh or right.fresh or result.fresh):
            return False
        if op == "/" and {(right, left), (result, left)} <= self._factors:
            return False
        vectors = left.values, right.values, result.values
        if not always(lambda x, y, z: _FUNCTIONS[op](x, y) == z, *vectors) or not has_points(vectors, _POINTS):
            return False
        if op == "*":
            self._factors |= {(left, result), (right, result)}
        return True

    def _pairs(self, firsts: Sequence[IntegerSlot]) -> Iterator[tuple[IntegerSlot, IntegerSlot]]:
        chosen = set(firsts)
        for first, second in permutations(self._terms, 2):
            if first in chosen and (first.fresh or second.fresh) and (first, second) not in self._factors:
                self._deadline.check()
                yield first, second

    def _divisors(self) -> Iterator[Node]:
        candidates = [term for term in self._terms if term.values.all() and max(term.high, -term.low) > 1]
        for divisor, multiple in self._pairs(candidates):
            if (
                self._lines[divisor] is not self._lines[multiple]
                and divides(divisor.values, multiple.values)
                and has_points([divisor.values, multiple.values], _POINTS)
            ):
                yield make("==", make("%", multiple.node, divisor.node), 0)

    def _zero_tracking(self) -> Iterator[Node]:
        zeros = {term: np.flatnonzero(term.values == 0) for term in self._terms if not term.values.all()}
        tracked: dict[IntegerSlot, set[IntegerSlot]] = {term: set() for term in zeros}
        candidates = []
        for first, second in self._pairs(list(zeros)):
            if second in zeros and always(np.logical_not, second.values[zeros[first]]):
                if self._is_squeezed(first, second) or self._lines[first] is self._lines[second]:
                    tracked[first].add(second)
                elif first.changes or second.changes:
                    candidates.append((first, second))
        for first, second in self._factors:
            if first in zeros:
                tracked[first].add(second)
        # The shortest steps go first, so that the longer ones follow from them.
        for first, second in sorted(candidates, key=lambda pair: len(zeros[pair[1]]) - len(zeros[pair[0]])):
            self._deadline.check()
            if not _reaches(tracked, first, second):
                tracked[first].add(second)
                yield make("==>", make("==", first.node, 0), make("==", second.node, 0))

    def _is_squeezed(self, first: IntegerSlot, second: IntegerSlot) -> bool:
        """Whether the second is known to lie between zero and the first."""
        return (second.floor == 0 and self._order.gap(second, first) is not None) or (
            second.ceiling == 0 and self._order.gap(first, second) is not None
        )


def _reaches(steps: Mapping[IntegerSlot, set[IntegerSlot]], start: IntegerSlot, end: IntegerSlot) -> bool:
    seen, waiting = {start}, [start]
    while waiting and end not in seen:
        new = steps[waiting.pop()] - seen
        seen |= new
        waiting.extend(new)
    return end in seen
