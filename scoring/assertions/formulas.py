"""Formulas written the way a person would write them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count
from math import gcd

from scoring.assertions.scope import Scope
from scoring.assertions.tree import Node, any_of, make, num, product, split, var

# A coefficient, and what it multiplies: None for the constant.
Part = tuple[int, Node | None]


def shifted(term: Node, by: int) -> Node:
    if term.op == "int":
        return num(term.number + by)
    if by and term.op in ("+", "-") and term.args[1] == num(-by if term.op == "+" else by):
        return term.args[0]
    return make("+" if by > 0 else "-", term, abs(by)) if by else term


def total(parts: Iterable[Part]) -> Node:
    """A sum, led by a positive part where it has one."""
    remaining = [part for part in parts if part[0]]
    if not remaining:
        return num(0)
    weight, term = remaining.pop(next((place for place, part in enumerate(remaining) if part[0] > 0), 0))
    result = _scaled(weight, term)
    for weight, term in remaining:
        result = make("+" if weight > 0 else "-", result, _scaled(abs(weight), term))
    return result


def _scaled(weight: int, term: Node | None) -> Node:
    if term is None:
        return num(weight)
    if weight == 1:
        return term
    first, *others = split(term, "*")
    factors = [make("neg", first), *others] if weight == -1 else [num(weight), first, *others]
    return product(factors)


def equation(parts: Sequence[Part], subject: int | None = None) -> Node:
    """That the parts add up to zero: solved for the part at `subject`, or else with no minus on either side."""
    divisor = gcd(*(weight for weight, _ in parts))
    if parts[subject or 0][0] < 0:
        divisor = -divisor
    parts = [(weight // divisor, term) for weight, term in parts]
    if subject is None:
        left = {place for place, (weight, term) in enumerate(parts) if weight > 0 and term is not None}
    else:
        left = {subject}
    return make(
        "==",
        total(part for place, part in enumerate(parts) if place in left),
        total((-weight, term) for place, (weight, term) in enumerate(parts) if place not in left),
    )


def congruence(term: Node, remainder: int, modulus: int) -> Node:
    """Written with a subtraction, because C's `%` gives a negative number a negative remainder."""
    return make("==", make("%", shifted(term, -(remainder % modulus)), modulus), 0)


def one_of(term: Node, values: Collection[int]) -> Node:
    return any_of(make("==", term, value) for value in sorted(values))


def for_all(index: Node, low: Node, high: Node, body: Node) -> Node:
    return make("forall", make("==>", _within(index, low, high), body), value=index.name)


def same_elements(left: Node, right: Node, index: Node) -> Node:
    equal = make("==", make("index", left, index), make("index", right, index))
    return make(
        "&&", make("==", make("len", left), make("len", right)), for_all(index, num(0), make("len", left), equal)
    )


def for_some(index: Node, low: Node, high: Node, body: Node) -> Node:
    return make("exists", make("&&", _within(index, low, high), body), value=index.name)


def _within(index: Node, low: Node, high: Node) -> Node:
    return make("&&", make("<=", low, index), make("<", index, high))


def spare_variables(scope: Scope) -> Iterator[Node]:
    """Endless variables for quantifiers, which share no name with a column or a constant."""
    names = chain("kjt", (f"k{number}" for number in count(1)))
    return (var(name) for name in names if name not in scope.positions and name not in scope.constants)
