"""The numbers that anyone would think of reading off a state, each worked out for many states at once.

They are floats, and NaN where a state gives none. Rounding can only move an impostor's price, never a verdict.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations, combinations_with_replacement, islice, permutations, product

import numpy as np

from scoring.assertions.evaluation import evaluator
from scoring.assertions.scope import State
from scoring.assertions.tree import CONDITIONS, Node, free_names, is_costly, substitute, var, walk
from scoring.detectors.columns import Ragged, Vector, vector
from scoring.detectors.landmarks import Landmarks
from scoring.programs.form import expressions_of

_MOST_COLUMNS, _MOST_ARRAYS, _MOST_COUNTERS, _MOST_TERMS, _MOST_NUMBERS = 9, 3, 4, 24, 6
_LARGEST_TERM, _FEW_VALUES = 25, 6
# A product of two such values is still a float.
_HUGE = 1 << 500


def _floats(values: Sequence[object] | Vector) -> Vector:
    try:
        return np.array(values, dtype=float).clip(-float(_HUGE), float(_HUGE))
    except OverflowError:
        return _floats([max(-_HUGE, min(_HUGE, each)) if isinstance(each, int) else None for each in values])


def different(vectors: Iterable[Vector]) -> list[Vector]:
    return list({each.tobytes(): each for each in vectors}.values())


class Measures:
    def __init__(self, marks: Landmarks, states: Sequence[State], real: int) -> None:
        """The first `real` of the states are rows."""
        self._marks, self._states, self._real = marks, states, real
        by_column = zip(marks.scope.columns, zip(*states, strict=True), strict=True)
        ordered = sorted(by_column, key=lambda each: (each[0].earlier, not each[0].changes))
        integers = dict.fromkeys(values for column, values in ordered if column.kind == "integer")
        varying = (each for each in integers if len(set(each)) > 1 and None not in each)
        self._exact = [vector(each) for each in islice(varying, _MOST_COLUMNS)]
        self.columns = [_floats(each) for each in self._exact]
        arrays = dict.fromkeys(values for column, values in ordered if column.kind == "array" and None not in values)
        self._arrays = [
            Ragged(_floats(list(chain.from_iterable(each))), np.fromiter(map(len, each), np.int64))
            for each in islice(arrays, _MOST_ARRAYS)
        ]

    @cached_property
    def _written(self) -> list[Node]:
        roots = (root for each in reversed(self._marks.program.code) for root in expressions_of(each))
        return list(dict.fromkeys(node for root in roots for node in walk(root) if node.size <= _LARGEST_TERM))

    @cached_property
    def numbers(self) -> list[int]:
        """The smallest that the code has, from 2 up."""
        return sorted({abs(node.number) for node in self._written if node.op == "int"} - {0, 1})[:_MOST_NUMBERS]

    def _of(self, term: Node) -> Vector:
        return _floats(list(map(evaluator(term, self._marks.scope), self._states)))

    def cases(self) -> list[Vector]:
        """For each plain condition, the states that meet it."""
        tests = [self._of(test) == 1 for test in self._marks.tests]
        tests += [test for each in self.columns for test in (each == 0, each > 0, each < 0)]
        tests += [test for a, b in combinations(self.columns, 2) for test in (a < b, a == b, a > b)]
        for each in self.columns:
            values = np.unique(each[: self._real])
            tests += [each == value for value in (values if len(values) <= _FEW_VALUES else values[:2])]
            tests += [each % modulus == rest for modulus in (2, 3, 4) for rest in range(modulus)]
        return different(case for test in tests for case in (test, ~test))

    def remainders(self, modulus: int) -> list[Vector]:
        return [(each % modulus).astype(np.int16) for each in self._exact]

    def products(self) -> list[Vector]:
        return [a * b for a, b in combinations_with_replacement(self.columns, 2)]

    def terms(self) -> list[Vector]:
        """The code's own, also with a counter in place of a column that the loop leaves alone."""
        marks = self._marks
        written = (each for each in self._written if each.args and each.op not in CONDITIONS and not is_costly(each))
        terms = list(islice(filter(None, map(marks.in_columns, written)), _MOST_TERMS))
        moved = (
            substitute(term, {name: counter})
            for term in terms
            for name in sorted(free_names(term) - marks.changing)
            for counter in marks.counters
            if marks.scope.column(name).kind == "integer" and term.size > 3 and var(name) != counter
        )
        return different(map(self._of, dict.fromkeys([*terms, *islice(moved, _MOST_TERMS)])))

    def functions_of_one(self) -> Iterator[Vector]:
        for each, exact in zip(self.columns, self._exact, strict=True):
            yield from (abs(each), np.trunc(each / 2), np.fmod(each, 2), np.exp2(each.clip(-1, 500)))
            yield _floats(exact & (exact - 1))

    def functions_of_two(self) -> Iterator[Vector]:
        for a, b in combinations(self.columns, 2):
            yield from (np.minimum(a, b), np.maximum(a, b), abs(a - b))
        yield from (_floats(np.gcd(a, b)) for a, b in combinations(self._exact, 2))
        yield from (np.fmod(a, b) for a, b in permutations(self.columns, 2))

    def _counters(self, array: Ragged) -> list[Vector]:
        within = (each for each in self.columns if ((each >= -1) & (each <= array.lengths + 1))[: self._real].all())
        return list(islice(within, _MOST_COUNTERS))

    def elements(self) -> Iterator[Vector]:
        """At the ends of each array, and at and before its counters."""
        for array in self._arrays:
            places = [0 * array.lengths, array.lengths - 1]
            for place in (*places, *(each - step for each in self._counters(array) for step in (0, 1))):
                yield _reduced(np.maximum, array, array.flat, place, place + 1)

    def _ranges(self, array: Ragged, steps: Sequence[int]) -> list[tuple[Vector, Vector]]:
        inner = (each + step for each in self._counters(array) for step in steps)
        ends = different([0.0 * array.lengths, 1.0 * array.lengths, *inner])
        return [
            (low, high)
            for low, high in permutations(ends, 2)
            if (low <= high + 1)[: self._real].all() and (low + 1 < high)[: self._real].any()
        ]

    def extremes(self) -> Iterator[Vector]:
        """The least and the greatest over each range. A bound on one is a `\\forall`."""
        for array in self._arrays:
            others = [each.flat for each in self._arrays if np.array_equal(each.lengths, array.lengths)]
            cells = [array.flat, *(array.flat - each for each in (array.indices, *others) if each is not array.flat)]
            rises = np.diff(array.flat, prepend=0)
            for (low, high), operation in product(self._ranges(array, (0, 1)), (np.minimum, np.maximum)):
                yield from (_reduced(operation, array, each, low, high) for each in cells)
                yield _reduced(operation, array, rises, low + 1, high)

    def totals(self, *, counts: bool) -> Iterator[Vector]:
        """Sums over each range, or else counts of the elements that are below, at or above a column."""
        for array in self._arrays:
            cells = [array.flat, abs(array.flat), array.flat.clip(0), abs(np.diff(array.flat, prepend=0))]
            if counts:
                gaps = [array.flat, *(array.flat - array.for_each(each) for each in self.columns)]
                cells = [1.0 * test for gap in gaps for test in (gap < 0, gap == 0, gap > 0)]
            for (low, high), each in product(self._ranges(array, (0,)), cells):
                yield np.where(low < high, _reduced(np.add, array, each, low, high), 0)


def _reduced(operation: np.ufunc, array: Ragged, cells: Vector, low: Vector, high: Vector) -> Vector:
    """NaN where the range is empty, or leaves the array."""
    inside = (low >= 0) & (low < high) & (high <= array.lengths)
    ends = array.starts[:, None] + np.where(inside[:, None], np.column_stack([low, high]), 0).astype(np.int64)
    return np.where(inside, operation.reduceat(np.append(cells, 0.0), ends.ravel())[::2], np.nan)
