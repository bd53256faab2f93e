"""Expressions multiplied out, so that `2*(x + 1)` and `x + x + 2` match the same recognizer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm

from scoring.assertions import tree
from scoring.assertions.formulas import total
from scoring.assertions.tree import Node, fold, free_names, make

# Variables, and whatever else is not a sum or a product, in a fixed order.
Factors = tuple[Node, ...]

_MOST_PRODUCTS = 2_000
_LONGEST_SHIFT = 64


class TooManyTerms(Exception):
    """Multiplying out would take too long."""


@dataclass(frozen=True)
class Expansion:
    """A polynomial with rational coefficients."""

    terms: Mapping[Factors, Fraction]

    @staticmethod
    def of(terms: Iterable[tuple[Factors, Fraction]]) -> "Expansion":
        collected: dict[Factors, Fraction] = {}
        for factors, weight in terms:
            collected[factors] = collected.get(factors, 0) + weight
        return Expansion({factors: weight for factors, weight in collected.items() if weight})

    @staticmethod
    def number(value: int | Fraction) -> "Expansion":
        return Expansion.of([((), Fraction(value))])

    @staticmethod
    def atom(node: Node) -> "Expansion":
        return Expansion({(node,): Fraction(1)})

    def __add__(self, other: "Expansion") -> "Expansion":
        return Expansion.of([*self.terms.items(), *other.terms.items()])

    def __sub__(self, other: "Expansion") -> "Expansion":
        return self + other.scaled(-1)

    def __mul__(self, other: "Expansion") -> "Expansion":
        if len(self.terms) * len(other.terms) > _MOST_PRODUCTS:
            raise TooManyTerms
        return Expansion.of(
            (tuple(sorted(left + right, key=_order)), a * b)
            for left, a in self.terms.items()
            for right, b in other.terms.items()
        )

    def scaled(self, by: int | Fraction) -> "Expansion":
        return Expansion.of((factors, weight * by) for factors, weight in self.terms.items())

    @property
    def constant(self) -> Fraction | None:
        return None if any(self.terms) else self.terms.get((), Fraction(0))

    @property
    def names(self) -> frozenset[str]:
        return frozenset[str]().union(*(free_names(factor) for factors in self.terms for factor in factors))

    @property
    def denominator(self) -> int:
        return lcm(*(weight.denominator for weight in self.terms.values()))

    @property
    def node(self) -> Node:
        """Written with the highest degree first."""
        ordered = sorted(self.terms, key=lambda factors: (-len(factors), [_order(factor) for factor in factors]))
        whole = total((int(self.terms[factors] * self.denominator), product(factors)) for factors in ordered)
        return whole if self.denominator == 1 else make("/", whole, self.denominator)


def product(factors: Factors) -> Node | None:
    return tree.product(factors) if factors else None


def _order(atom: Node) -> str:
    return atom.name if atom.op == "var" else repr(atom)


def without_offset(remainder: Node) -> Node:
    """`(y + 1) % 2` as `y % 2`."""
    dividend, divisor = remainder.args
    if dividend.op in ("+", "-") and dividend.args[1].op == "int":
        return make("%", dividend.args[0], divisor)
    return remainder


def expand(node: Node, known: Mapping[Node, Expansion] | None = None, *, whole_division: bool = True) -> Expansion:
    """Multiply out, with each atom in `known` replaced. C's conversions are taken to change nothing.

    `e / 2` becomes `(e - e % 2) / 2`, or without `whole_division`, exactly half of `e`.
    """

    def atom(node: Node) -> Expansion:
        return (known or {}).get(node) or Expansion.atom(node)

    def remainder(dividend: Expansion, divisor: Fraction) -> Expansion:
        """Knowing `y % 2` settles `(y - 1) % 2` as well."""
        node = make("%", dividend.node, Expansion.number(divisor).node)
        base = without_offset(node)
        settled = atom(base).constant
        if base is node or settled is None:
            return atom(node)
        return Expansion.number((settled + dividend.terms.get((), 0)) % divisor)

    def combine(node: Node, args: Sequence[Expansion]) -> Expansion:
        op = node.op
        right = args[1].constant if len(args) == 2 else None
        if op in ("<<", ">>") and right is not None and 0 <= right <= _LONGEST_SHIFT:
            op, right = "*" if op == "<<" else "/", Fraction(2 ** int(right))
            args = [args[0], Expansion.number(right)]
        if op == "&" and right == 1:
            op, right = "%", Fraction(2)
        match op:
            case "int":
                return Expansion.number(node.number)
            case "cast" | "fit":
                return args[0]
            case "neg":
                return args[0].scaled(-1)
            case "+":
                return args[0] + args[1]
            case "-":
                return args[0] - args[1]
            case "*":
                return args[0] * args[1]
            case "%" if right:
                return remainder(args[0], right)
            case "/" if right:
                rest = remainder(args[0], right) if whole_division else Expansion.number(0)
                return (args[0] - rest).scaled(1 / right)
        return atom(Node(op, tuple(arg.node for arg in args), node.value))

    return fold(node, combine)
