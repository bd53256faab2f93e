"""Templates over the elements of one or two arrays. What holds of a slice is not said again of its parts."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import combinations, compress

import numpy as np

from scoring.assertions.formulas import equation, for_all, for_some, shifted
from scoring.assertions.tree import Node, all_of, any_of, make, num
from scoring.budgets import Deadline
from scoring.detectors.columns import Ragged, Vector, exact, has_points, magnitude, spread
from scoring.detectors.daikon import unary
from scoring.detectors.daikon.arithmetic import divides, is_square
from scoring.detectors.daikon.linear import relation
from scoring.detectors.daikon.order import Order, gap, gap_by_bounds
from scoring.detectors.daikon.slices import Slice, Span, spans
from scoring.detectors.daikon.terms import ENOUGH_ROWS, ArraySlot, Found, Guess, IntegerSlot, Terms

# Daikon takes an array to be free of duplicates by chance nine times in ten.
_ROWS_FOR_NO_DUPLICATES = 44
_SAMPLE_ROWS = 64
_MOST_LISTED_ARRAYS = 3
_MOST_LISTED_ELEMENTS = 24
# For each comparison, those that it follows from.
_FOLLOWS_FROM = {"==": ["=="], "<": ["<"], ">": [">"], "<=": ["<=", "<", "=="], ">=": [">=", ">", "=="]}


def _strongest(left: Vector, right: Vector, left_high: Vector | None = None) -> str | None:
    """The comparison that holds throughout. Each left side may be a range, up to `left_high`."""
    below, above = gap(left if left_high is None else left_high, right), gap(right, left)
    if below is None:
        return None if above is None else ">" if above else ">="
    return "<" if below else "<=" if above is None else "=="


class Arrays:
    def __init__(
        self, terms: Terms, order: Order, variables: tuple[Node, Node], provable: bool, deadline: Deadline
    ) -> None:
        self._terms, self._order, self._provable, self._deadline = terms, order, provable, deadline
        self._k, self._j = variables
        # For each claim about elements, the spans that it is known of.
        self._known: dict[Hashable, list[Span]] = {}

    def findings(self) -> Found:
        # All there is to say of an array of one has been said of `a[0]`.
        arrays = [each for each in self._terms.arrays if not each.length.floor == each.length.ceiling == 1]
        within = {array: list(spans(array, self._terms.indices)) for array in arrays}
        for array in arrays:
            if array.fresh:
                yield from self._listed(array)
            members: dict[IntegerSlot, list[Span]] = {}
            for span in within[array]:
                self._deadline.check()
                part = Slice(array, span)
                # A slice that never has two elements is covered by `a[i]`.
                if part.cells.lengths.max() > bool(span.terms):
                    yield from self._of_one(part, members)
            yield from self._memberships(array, members)
        for first, second in combinations(arrays, 2):
            for span in within[first]:
                self._deadline.check()
                if span in within[second] and (span.end or first.length is second.length):
                    yield from self._of_two(Slice(first, span), Slice(second, span))

    def _is_known(self, claim: Hashable, span: Span) -> bool:
        return any(wider.covers(span, self._order) for wider in self._known.get(claim, ()))

    def _each(self, part: Slice, body: Node, ahead: int = 0) -> Iterator[Node]:
        """The claim that the body holds at each index, unless that is known."""
        reasons = [make(op, *body.args) for op in _FOLLOWS_FROM.get(body.op, [body.op])]
        if not any(self._is_known(reason, part.span) for reason in reasons):
            self._known.setdefault(body, []).append(part.span)
            yield for_all(self._k, part.start, part.end(-ahead), body)

    def _listed(self, array: ArraySlot) -> Iterator[Node]:
        """That the array is one of a few short ones."""
        cells = array.cells
        if not 0 < cells.lengths.max() <= _MOST_LISTED_ELEMENTS or cells.flat.min() == cells.flat.max():
            return
        seen = set()
        for start, length in zip(cells.starts.tolist(), cells.lengths.tolist(), strict=True):
            seen.add(tuple(cells.flat[start : start + length].tolist()))
            if len(seen) > _MOST_LISTED_ARRAYS:
                return
        yield any_of(
            all_of(
                [make("==", make("len", array.node), len(values))]
                + [make("==", make("index", array.node, index), value) for index, value in enumerate(values)]
            )
            for values in sorted(seen)
        )

    def _of_one(self, part: Slice, members: dict[IntegerSlot, list[Span]]) -> Found:
        cells, column = part.cells, part.array.column
        element = IntegerSlot(part.at(self._k), cells.flat, part.array.changes, part.fresh, column)
        element.floor, element.ceiling = column.low, column.high
        if part.fresh:
            for found in [*unary.values_taken(element, self._provable), *unary.patterns(element)]:
                if not isinstance(found, Guess):
                    yield from self._each(part, found)
                elif part.array.changes:
                    yield from map(Guess, self._each(part, found.formula))
            if not element.constant:
                yield from self._arrangement(part)
        filled = cells.lengths > 0
        lows, highs = cells.reduce(np.minimum), cells.reduce(np.maximum)
        terms = [term for term in self._terms.leaders if part.fresh or term.fresh]
        if len(lows) >= ENOUGH_ROWS:
            near = {
                term: term.values[filled] for term in self._outside(filled, lows, highs) if part.fresh or term.fresh
            }
            yield from self._against_integers(part, element, near, lows, highs)
        if filled.all() and cells.lengths.max() > 1:
            for term in terms:
                self._deadline.check()
                if (
                    part.array.node not in term.element_of
                    and (len(lows) >= ENOUGH_ROWS or not part.span.terms)
                    and gap(lows, term.values) is not None
                    and gap(term.values, highs) is not None
                    and not (element.constant and term.constant)
                    and cells.reduce(np.logical_or, cells.flat == cells.for_each(term.values)).all()
                ):
                    members.setdefault(term, []).append(part.span)
        if cells.lengths.max() > 1 and not element.constant:
            sums = cells.reduce(np.add, exact(cells.flat, magnitude(cells.flat) * int(cells.lengths.max())))
            for term in terms if has_points([sums], 4) else ():
                if np.array_equal(term.values[filled], sums) and not term.values[~filled].any():
                    yield make("==", term.node, make("sum", part.array.node, part.start, part.end()))

    def _outside(self, filled: Vector, lows: Vector, highs: Vector) -> list[IntegerSlot]:
        """The terms that, on a few rows, are never below a slice's elements or never above them."""
        rows = spread(len(filled), _SAMPLE_ROWS)
        sample, places = self._sample[:, filled[rows]], (np.cumsum(filled) - 1)[rows[filled[rows]]]
        passed = (sample >= highs[places]).all(axis=1) | (sample <= lows[places]).all(axis=1)
        return list(compress(self._terms.leaders, passed))

    @cached_property
    def _sample(self) -> Vector:
        return np.array([term.values[spread(len(term.values), _SAMPLE_ROWS)] for term in self._terms.leaders])

    def _against_integers(
        self, part: Slice, element: IntegerSlot, terms: dict[IntegerSlot, Vector], lows: Vector, highs: Vector
    ) -> Iterator[Node]:
        found = {}
        for term, values in terms.items():
            self._deadline.check()
            if op := _strongest(lows, values, highs):
                found[term] = op
        for term, op in found.items():
            if op == "==":
                follows = element.constant and term.constant and element.fresh and term.fresh
            else:
                upward, strict = op[0] == "<", int(len(op) == 1)
                ends = (element, term) if upward else (term, element)
                follows = gap_by_bounds(*ends) == strict or any(
                    nearer is not term
                    and how[0] in (op[0], "=")
                    and (step := self._order.gap(*((nearer, term) if upward else (term, nearer)))) is not None
                    and step + (len(how) == 1) >= strict
                    for nearer, how in found.items()
                )
            if not follows:
                yield from self._each(part, make(op, element.node, term.node))

    def _arrangement(self, part: Slice) -> Iterator[Node]:
        """Sorted, equal to its index, or free of duplicates."""
        cells, k = part.cells, self._k
        followed = np.flatnonzero(cells.indices[1:] > 0)
        if len(followed) < ENOUGH_ROWS:
            return
        if np.array_equal(cells.flat, cells.indices + cells.for_each(part.edges[0])):
            yield from self._each(part, make("==", part.at(k), k))
            return
        op = _strongest(cells.flat[followed], cells.flat[followed + 1])
        if op:
            yield from self._each(part, make(op, part.at(k), part.at(shifted(k, 1))), ahead=1)
        claim = ("no duplicates", part.array)
        enough = (cells.lengths > 1).sum() >= _ROWS_FOR_NO_DUPLICATES
        if op is None and enough and not self._is_known(claim, part.span) and _has_no_duplicates(cells):
            self._known.setdefault(claim, []).append(part.span)
            differ = make("!=", part.at(self._j), part.at(k))
            yield for_all(k, part.start, part.end(), for_all(self._j, part.start, k, differ))

    def _memberships(self, array: ArraySlot, members: dict[IntegerSlot, list[Span]]) -> Iterator[Node]:
        for term, places in members.items():
            stated: list[Span] = []
            for span in reversed(places):
                if not any(span.covers(narrower, self._order) for narrower in stated):
                    stated.append(span)
                    part = Slice(array, span)
                    yield for_some(self._k, part.start, part.end(), make("==", part.at(self._k), term.node))

    def _of_two(self, first: Slice, second: Slice) -> Iterator[Node]:
        left, right, k = first.cells.flat, second.cells.flat, self._k
        x, y = first.at(k), second.at(k)
        if not (first.fresh or second.fresh) or not len(left) or first.cells.lengths.max() <= bool(first.span.terms):
            return
        op = _strongest(left, right)
        if op == "==":
            yield from self._each(first, make(op, x, y))
            return
        if weights := relation([left, right], points=4):
            subject = int(abs(weights[1]) < abs(weights[0]))
            yield from self._each(first, equation(list(zip(weights, [x, y, None], strict=True)), subject))
        if len(left) < ENOUGH_ROWS:
            return
        if op and not (weights and weights[0] == -weights[1]):
            yield from self._each(first, make(op, x, y))
        if not weights and has_points([left, right], 5):
            for (a, smaller), (b, larger) in (((x, left), (y, right)), ((y, right), (x, left))):
                if is_square(smaller, larger):
                    yield from self._each(first, make("==", b, make("*", a, a)))
                elif magnitude(smaller) > 1 and larger.any() and divides(smaller, larger):
                    yield from self._each(first, make("==", make("%", b, a), 0))
        cells = second.cells
        if not first.span.terms and np.array_equal(
            left, right[cells.for_each(cells.starts + cells.lengths - 1) - cells.indices]
        ):
            yield for_all(k, num(0), first.end(), make("==", x, second.at(make("-", second.end(-1), k))))


def _has_no_duplicates(cells: Ragged) -> bool:
    by_value = np.argsort(cells.flat, kind="stable")
    values, rows = cells.flat[by_value], cells.for_each(np.arange(len(cells.lengths)))[by_value]
    return not ((values[1:] == values[:-1]) & (rows[1:] == rows[:-1])).any()
