"""Bounds and congruences of `x`, `x + y` and `x - y`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from math import gcd

import numpy as np

from scoring.assertions.formulas import congruence, shifted
from scoring.assertions.scope import Column
from scoring.assertions.tree import Node, make, var
from scoring.budgets import Deadline
from scoring.detectors.columns import Vector, combination, distinct, exact, has_points, magnitude, spread, stride

_SMALL = 10
_POINTS_ON_A_BOUND = 5
_VISITS, _REGULAR_VISITS = 5, 3
# With this many values, even a shared parity has less than one chance in a hundred.
_VALUES_FOR_A_MODULUS = 8
_MOST_BOUNDS = 150
_MOST_CONGRUENCES = 50


@dataclass(frozen=True)
class Side:
    """One column, or one plus or minus another."""

    first: Column
    sign: int = 0
    second: Column | None = None

    @property
    def node(self) -> Node:
        if self.second is None:
            return var(self.first.name)
        return make("+" if self.sign > 0 else "-", var(self.first.name), var(self.second.name))

    def bounded(self, op: str, bound: int) -> Node:
        if self.second and self.sign < 0:
            return make(op, var(self.first.name), shifted(var(self.second.name), bound))
        return make(op, self.node, bound)


class Octagons:
    def __init__(self, columns: Mapping[Column, Vector], runs: Vector | None, deadline: Deadline) -> None:
        """`runs` has each row's run, on a program level. There a bound is only a guess until it is proved."""
        self._columns, self._runs, self._deadline = columns, runs, deadline
        self._ranges = {column: (int(values.min()), int(values.max())) for column, values in columns.items()}
        self._strides = {column: stride(values) for column, values in columns.items()}
        self._stated: set[tuple[Side, int]] = set()
        self._congruences = 0

    def findings(self) -> Iterator[tuple[Node, bool]]:
        """Each formula, and whether it needs proof."""
        samples = {
            column: exact(values[spread(len(values), 64)], 4 * magnitude(values))
            for column, values in self._columns.items()
        }
        sides = [Side(column) for column in self._columns]
        for first, second in combinations(self._columns, 2):
            if first.changes or second.changes:
                first, second = (first, second) if first.changes else (second, first)
                sides += [Side(first, -1, second), Side(first, 1, second)]
        for side in sides:
            self._deadline.check()
            sample = samples[side.first] + side.sign * samples[side.second or side.first]
            may_be_bounded = self._runs is not None or not side.second
            may_be_bounded |= min(-int(sample.min()), int(sample.max())) <= _SMALL
            may_be_bounded &= len(self._stated) < _MOST_BOUNDS
            may_repeat = self._congruences < _MOST_CONGRUENCES and stride(sample) != 1
            if not may_be_bounded and not may_repeat:
                continue
            values = self._values(side)
            if values.min() != values.max():
                if may_repeat:
                    yield from self._congruence(side, values)
                if may_be_bounded:
                    yield from self._bounds(side, values)

    def _values(self, side: Side) -> Vector:
        first = self._columns[side.first]
        return combination([1, side.sign], [first, self._columns[side.second]]) if side.second else first

    def _bounds(self, side: Side, values: Vector) -> Iterator[tuple[Node, bool]]:
        is_range = self._runs is None and side.second is None and _keeps_returning(values)
        for direction, op, bound in ((-1, ">=", int(values.min())), (1, "<=", int(values.max()))):
            if self._follows(side, direction, bound):
                continue
            if is_range or self._is_supported(side, values == bound, bound):
                self._stated.add((side, direction))
                yield side.bounded(op, bound), self._runs is not None

    def _follows(self, side: Side, direction: int, bound: int) -> bool:
        """Whether the bound is its type's, or the sum of two stated ones."""
        if side.second is None:
            return bound == (side.first.high if direction > 0 else side.first.low)
        other = direction * side.sign
        corner = self._ranges[side.first][direction > 0] + side.sign * self._ranges[side.second][other > 0]
        return bound == corner and {(Side(side.first), direction), (Side(side.second), other)} <= self._stated

    def _is_supported(self, side: Side, on_bound: Vector, bound: int) -> bool:
        if self._runs is not None:
            # How far one run happened to get is not worth a proof.
            return abs(bound) <= _SMALL or len(distinct(self._runs[on_bound], 3)) == len(distinct(self._runs, 3))
        witnesses = [self._columns[side.first]] if side.second else self._columns.values()
        return abs(bound) <= _SMALL and has_points([each[on_bound] for each in witnesses], _POINTS_ON_A_BOUND)

    def _congruence(self, side: Side, values: Vector) -> Iterator[tuple[Node, bool]]:
        modulus = stride(values)
        known = 1
        if side.second:
            strides = self._strides[side.first], self._strides[side.second]
            known = gcd(*strides)
            # Modulo twice their common stride, the sum says just what the difference does.
            if side.sign > 0 and modulus == 2 * known:
                return
            first, second = (self._columns[column] for column in (side.first, side.second))
            if np.array_equal(abs(first - first[0]) // strides[0], abs(second - second[0]) // strides[1]):
                return
        count = len(distinct(values, _VALUES_FOR_A_MODULUS))
        if modulus > known and count >= (4 if self._runs is None else 2):
            is_sure = (modulus // known) ** (count - 1) >= 100 and count >= 4
            if is_sure or self._runs is not None:
                self._congruences += 1
                yield congruence(side.node, int(values[0]), modulus), not is_sure


def _keeps_returning(values: Vector) -> bool:
    """Whether the rows go from one end of a column's range to the other many times, or a few times like clockwork."""
    at_ends = np.flatnonzero((values == values.min()) | (values == values.max()))
    turns = at_ends[np.r_[True, values[at_ends[1:]] != values[at_ends[:-1]]]]
    if len(turns) >= 2 * _VISITS:
        return True
    # The table may start in the middle of a visit.
    periods = turns[3:] - turns[1:-2]
    return len(turns) >= 2 * _REGULAR_VISITS and bool((periods == periods[0]).all())
