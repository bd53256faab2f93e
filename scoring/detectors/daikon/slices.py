"""The parts of an array that Daikon looks at: the whole, and what lies before and after each index."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.assertions.formulas import shifted
from scoring.assertions.tree import Node, make, num
from scoring.detectors.columns import Ragged, Vector
from scoring.detectors.daikon.order import Order
from scoring.detectors.daikon.terms import ArraySlot, IntegerSlot

# A term and an offset from it. None is the array's own start or end.
Edge = tuple[IntegerSlot, int] | None


@dataclass(frozen=True)
class Span:
    start: Edge = None
    # Excluded.
    end: Edge = None

    @property
    def terms(self) -> list[IntegerSlot]:
        return [edge[0] for edge in (self.start, self.end) if edge]

    def covers(self, other: "Span", order: Order) -> bool:
        """Whether the findings show that the other span lies within this one."""
        return (self.start is None or _at_most(self.start, other.start, order)) and (
            self.end is None or _at_most(other.end, self.end, order)
        )


def _at_most(first: Edge, second: Edge, order: Order) -> bool:
    if first is None or second is None:
        return False
    gap = order.gap(first[0], second[0])
    return gap is not None and first[1] - second[1] <= gap


@dataclass(frozen=True, eq=False)
class Slice:
    array: ArraySlot
    span: Span

    @property
    def start(self) -> Node:
        return self.span.start[0].as_index(self.span.start[1]) if self.span.start else num(0)

    def end(self, by: int = 0) -> Node:
        if self.span.end:
            return self.span.end[0].as_index(self.span.end[1] + by)
        return shifted(make("len", self.array.node), by)

    def at(self, index: Node) -> Node:
        return make("index", self.array.node, index)

    @property
    def fresh(self) -> bool:
        return self.array.fresh or any(term.fresh for term in self.span.terms)

    @cached_property
    def edges(self) -> tuple[Vector, Vector]:
        start, end, lengths = self.span.start, self.span.end, self.array.cells.lengths
        return (
            start[0].values + start[1] if start else np.zeros_like(lengths),
            end[0].values + end[1] if end else lengths,
        )

    @cached_property
    def cells(self) -> Ragged:
        return self.array.cells.between(*self.edges) if self.span.terms else self.array.cells


def spans(array: ArraySlot, indices: Sequence[IntegerSlot]) -> Iterator[Span]:
    """The spans that lie within the array on every row, widest first."""
    lengths, found = array.cells.lengths, []
    for index in indices:
        for offset in (0, 1):
            places = index.values + offset
            if index.low + offset >= 0 and (places <= lengths).all() and places.any() and (places < lengths).any():
                found.append((int(places.sum()), Span(end=(index, offset))))
                found.append((int((lengths - places).sum()), Span(start=(index, offset))))
    yield Span()
    yield from (span for _, span in sorted(found, key=lambda each: -each[0]))
