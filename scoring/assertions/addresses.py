"""A pointer's value: which array it is in, and where. Programs and assertions both compute with these."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Generic, TypeVar

from scoring.assertions.operations import COMPARE
from scoring.assertions.tree import FALSE, TRUE, Node, all_of, any_of, make, num, opposite

T = TypeVar("T")
U = TypeVar("U")

ZERO, ONE = num(0), num(1)
NO_VALUE = make("/", 1, 0)
# A selector numbers its pointer's arrays from 1. These are its other values.
NULL, INVALID = 0, -1


@dataclass(frozen=True)
class PointerValue(Generic[T]):
    # Each array that it may be in, with the condition under which it is. The conditions exclude each other.
    cases: tuple[tuple[Node, T], ...] = ()
    # In integers or structs from the start of the array, even where the array has rows.
    offset: Node = ZERO
    null: Node = FALSE
    # The least value that a selector needs for it: 1, `NULL` or `INVALID`.
    lowest: int = 1
    # The first offset and the width of the row or field that it has to stay in.
    span: tuple[Node, Node] | None = None
    # That the rows around that one were indexed within their bounds.
    guard: Node = TRUE

    @property
    def targets(self) -> list[T]:
        return [target for _, target in self.cases]

    @property
    def size(self) -> int:
        return sum(each.size for each in (self.offset, self.null, self.guard, *(when for when, _ in self.cases)))

    @property
    def is_in_an_array(self) -> Node:
        return TRUE if self.lowest == 1 else one_of(when for when, _ in self.cases)

    @property
    def within_span(self) -> Node:
        if self.span is None:
            return self.guard
        position = ZERO if self.offset == self.span[0] else minus(self.offset, self.span[0])
        return every(self.guard, compare("<=", ZERO, position), compare("<", position, self.span[1]))

    def moved(self, by: Node) -> "PointerValue[T]":
        return replace(self, offset=plus(self.offset, by))

    def into_row(self, width: Node) -> "PointerValue[T]":
        """The address of the first element of the row that is here."""
        return replace(self, span=(self.offset, width), guard=self.within_span)

    def mapped(self, change: Callable[[T], U]) -> "PointerValue[U]":
        cases = tuple((when, change(target)) for when, target in self.cases)
        return PointerValue(cases, self.offset, self.null, self.lowest, self.span, self.guard)

    def pick(self, value_in: Callable[[T], Node]) -> Node:
        """A value that depends on the array. A pointer that is in none has no such value."""
        values = [(when, value_in(target)) for when, target in self.cases]
        last = values.pop()[1] if values and self.lowest == 1 else NO_VALUE
        return first_that_holds(values, last)

    def element(self, holder: Node, is_array: bool) -> Node:
        """What it points to, if that is in this array or integer."""
        if is_array:
            return make("index", holder, chosen(self.within_span, self.offset, num(-1)))
        return chosen(every(self.within_span, compare("==", self.offset, ZERO)), holder, NO_VALUE)


def start_of(target: T) -> PointerValue[T]:
    return PointerValue(((TRUE, target),))


def selected(targets: Sequence[T], selector: Node | None, lowest: int, offset: Node) -> PointerValue[T]:
    """A pointer variable's value. A selector past either end counts as that end, so no invariant has to bound it."""

    def is_at(number: int) -> Node:
        if selector is None or lowest >= len(targets):
            return TRUE
        return make("<=" if number == lowest else ">=" if number == len(targets) else "==", selector, number)

    cases = tuple((is_at(number), target) for number, target in enumerate(targets, 1))
    return PointerValue(cases, offset, is_at(NULL) if lowest <= NULL else FALSE, lowest)


def either(condition: Node, then: PointerValue[T], otherwise: PointerValue[T]) -> PointerValue[T]:
    """`condition ? then : otherwise`. Both have a span, or neither has."""
    one, other = ({target: when for when, target in each.cases} for each in (then, otherwise))
    cases = tuple((chosen(condition, one.get(each, FALSE), other.get(each, FALSE)), each) for each in one | other)
    span = None
    if then.span and otherwise.span:
        span = chosen(condition, then.span[0], otherwise.span[0]), chosen(condition, then.span[1], otherwise.span[1])
    return PointerValue(
        cases,
        chosen(condition, then.offset, otherwise.offset),
        chosen(condition, then.null, otherwise.null),
        min(then.lowest, otherwise.lowest),
        span,
        chosen(condition, then.guard, otherwise.guard),
    )


def in_one_array(left: PointerValue[T], right: PointerValue[T], same: Callable[[T, T], bool]) -> Node:
    return one_of(every(here, there) for here, one in left.cases for there, other in right.cases if same(one, other))


def equal(left: PointerValue[T], right: PointerValue[T], same: Callable[[T, T], bool]) -> Node:
    together = every(in_one_array(left, right, same), compare("==", left.offset, right.offset))
    return one_of([every(left.null, right.null), together])


def plus(left: Node, right: Node) -> Node:
    if ZERO in (left, right):
        return right if left == ZERO else left
    if left.op == right.op == "int":
        return num(left.number + right.number)
    if right.op == "neg" or (right.op == "int" and right.number < 0):
        return make("-", left, right.args[0] if right.args else -right.number)
    return make("+", left, right)


def minus(left: Node, right: Node) -> Node:
    if left == right and left.op == "var":
        return ZERO
    if left.op == "+" and left.args[0] == right:
        return left.args[1]
    return plus(left, num(-right.number)) if right.op == "int" else make("-", left, right)


def negated(number: Node) -> Node:
    return num(-number.number) if number.op == "int" else make("neg", number)


def times(*factors: Node) -> Node:
    def multiplied(left: Node, right: Node) -> Node:
        if left.op == right.op == "int":
            return num(left.number * right.number)
        return left if right == ONE or left == ZERO else right if left == ONE else make("*", left, right)

    return reduce(multiplied, factors, ONE)


def divided(left: Node, right: Node) -> Node:
    return left if right == ONE else make("/", left, right)


def compare(op: str, left: Node, right: Node) -> Node:
    if left.op == right.op == "int":
        return TRUE if COMPARE[op](left.number, right.number) else FALSE
    return make(op, left, right)


def every(*conditions: Node) -> Node:
    return FALSE if FALSE in conditions else all_of(dict.fromkeys(each for each in conditions if each != TRUE))


def one_of(conditions: Iterable[Node]) -> Node:
    kept = [each for each in conditions if each != FALSE]
    return TRUE if TRUE in kept else any_of(kept)


def denied(condition: Node) -> Node:
    return FALSE if condition == TRUE else TRUE if condition == FALSE else opposite(condition)


def first_that_holds(cases: Sequence[tuple[Node, Node]], otherwise: Node) -> Node:
    return reduce(lambda rest, case: chosen(case[0], case[1], rest), reversed(cases), otherwise)


def chosen(condition: Node, then: Node, otherwise: Node) -> Node:
    if condition == TRUE or (then == otherwise and not then.args):
        return then
    if condition == FALSE:
        return otherwise
    if otherwise == FALSE:
        return every(condition, then)
    if then == FALSE:
        return every(denied(condition), otherwise)
    return make("?:", condition, then, otherwise)
