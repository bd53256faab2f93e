"""What the templates are filled with: columns, lengths and elements, one leader for each set of equal ones."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from scoring.assertions.formulas import shifted
from scoring.assertions.scope import Column
from scoring.assertions.tree import Node, make, num, var
from scoring.budgets import Deadline
from scoring.detectors.columns import Ragged, Vector, View, distinct, spread

# Daikon wants 99% confidence, and takes each row for the toss of a coin.
ENOUGH_ROWS = 7
# The only bounds that Daikon prints.
PRINTED_BOUNDS = range(-1, 3)
_MOST_TERMS = 400


@dataclass(frozen=True)
class Guess:
    """A formula that counts only if it is proved."""

    formula: Node


Found = Iterator[Node | Guess]


@dataclass(eq=False)
class IntegerSlot:
    node: Node
    values: Vector
    changes: bool
    # False where an earlier view has said all there is to say of this term alone.
    fresh: bool
    column: Column | None = None
    # Set on `len(a) - 1`.
    one_below: "IntegerSlot | None" = None
    # The arrays that it is known to be an element of.
    element_of: set[Node] = field(default_factory=set)
    # The bounds that follow from what has been stated so far.
    floor: int | None = None
    ceiling: int | None = None

    @cached_property
    def low(self) -> int:
        return int(self.values.min())

    @cached_property
    def high(self) -> int:
        return int(self.values.max())

    @cached_property
    def some_values(self) -> list[int]:
        return distinct(self.values, 5)

    @property
    def constant(self) -> bool:
        return self.low == self.high

    def as_index(self, offset: int) -> Node:
        """A constant that players see no column for reads better as a number: `a[0]`."""
        is_shown = self.column is not None and not self.column.earlier
        return num(self.low + offset) if self.constant and self.fresh and not is_shown else shifted(self.node, offset)


@dataclass(frozen=True, eq=False)
class ArraySlot:
    node: Node
    cells: Ragged
    length: IntegerSlot
    changes: bool
    fresh: bool
    column: Column


class Terms:
    def __init__(self, view: View, deadline: Deadline) -> None:
        self.view, self.deadline = view, deadline
        self.leaders: list[IntegerSlot] = []
        self.arrays: list[ArraySlot] = []
        # The leaders that may index an array: columns and lengths.
        self.indices: list[IntegerSlot] = []
        self._by_sample: dict[tuple[int, ...], list[IntegerSlot]] = {}

    def gather(self) -> Iterator[Node]:
        """Choose the leaders, and state what each of the others equals."""
        view = self.view
        columns = sorted(view.integers, key=self._precedence)
        yield from self._pointers([column for column in columns if column.kind == "pointer"])
        for column in columns:
            if column.kind == "integer":
                term = IntegerSlot(var(column.name), view.integers[column], column.changes, self._fresh(column), column)
                term.floor, term.ceiling = column.low, column.high
                yield from self._add(term)
        for column in sorted(view.arrays, key=self._precedence):
            yield from self._add_array(column, view.arrays[column])
        self.indices = list(self.leaders)
        for length in dict.fromkeys(array.length for array in self.arrays):
            last = IntegerSlot(
                shifted(length.node, -1), length.values - 1, length.changes, length.fresh, one_below=length
            )
            yield from self._add(last)
        for array in self.arrays:
            yield from self._add_elements(array)

    def _fresh(self, column: Column) -> bool:
        view = self.view
        return not view.partial or column.name in (view.marks or view.partial)

    def _precedence(self, column: Column) -> tuple[bool, bool]:
        return not self._fresh(column), column.earlier

    def _leader_of(self, term: IntegerSlot) -> IntegerSlot:
        self.deadline.check()
        alike = self._by_sample.setdefault(tuple(term.values[spread(self.view.count, 32)].tolist()), [])
        for leader in alike:
            if np.array_equal(leader.values, term.values):
                return leader
        alike.append(term)
        self.leaders.append(term)
        return term

    def _add(self, term: IntegerSlot) -> Iterator[Node]:
        leader = self._leader_of(term)
        leader.element_of |= term.element_of
        if term.constant and term.fresh:
            leader.floor = leader.ceiling = term.low
            if not term.one_below:
                yield make("==", term.node, term.low)
        elif leader is not term and (leader.fresh or term.fresh):
            plain = term.column is not None and not term.column.earlier
            yield make("==", term.node, leader.node) if plain else make("==", leader.node, term.node)

    def _add_array(self, column: Column, cells: Ragged) -> Iterator[Node]:
        node, fresh = var(column.name), self._fresh(column)
        for other in self.arrays:
            if np.array_equal(other.cells.lengths, cells.lengths) and np.array_equal(other.cells.flat, cells.flat):
                if fresh or other.fresh:
                    yield make("==", other.node, node)
                return
        length = IntegerSlot(make("len", node), cells.lengths, changes=False, fresh=fresh, floor=0)
        yield from self._add(length)
        self.arrays.append(ArraySlot(node, cells, self._leader_of(length), column.changes, fresh, column))

    def _add_elements(self, array: ArraySlot) -> Iterator[Node]:
        """`a[i]` and `a[i - 1]`. Like Daikon, drop one that is out of bounds on any row."""
        cells, taken = array.cells, set()
        for index in self.indices:
            for offset in (0, -1):
                if index.constant and index.fresh:
                    if index.low + offset in taken:
                        continue
                    taken.add(index.low + offset)
                places = index.values + offset
                if len(self.leaders) < _MOST_TERMS and index.low + offset >= 0 and (places < cells.lengths).all():
                    yield from self._add(
                        IntegerSlot(
                            make("index", array.node, index.as_index(offset)),
                            cells.flat[cells.starts + places.astype(np.int64)],
                            array.changes or index.changes,
                            array.fresh or index.fresh,
                            element_of={array.node},
                        )
                    )

    def _pointers(self, columns: list[Column]) -> Iterator[Node]:
        """An address means nothing beyond whether it is null and which others it equals."""
        leaders: list[Column] = []
        for column in columns:
            self.deadline.check()
            values, node = self.view.integers[column], var(column.name)
            leader = next((each for each in leaders if np.array_equal(self.view.integers[each], values)), None)
            if leader is None:
                leaders.append(column)
                if self._fresh(column) and (values.all() or not values.any()):
                    yield make("!=" if values[0] else "==", node, 0)
            elif self._fresh(leader):
                yield make("==", var(leader.name), node)
