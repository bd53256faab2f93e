"""Recognises a restated assertion without comparing it with each earlier one.

Every unknown gets a fixed pseudo-random value, and terms are computed modulo a large prime. Two ways of writing one
polynomial then give one number, and two different polynomials practically never do.
"""

from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

from scoring.assertions.tree import Node, fold, walk

PRIME = 2**255 - 19


class _Formula(NamedTuple):
    """A relation with its number, or a run of one connective with the numbers of its parts."""

    op: str
    parts: frozenset[int]


class _Claim(NamedTuple):
    """A formula and its negation, so that FNot only swaps them."""

    asserted: _Formula
    denied: _Formula


def fingerprint(tree: Node, salt: str) -> int | None:
    """None if a value is missing from the text, since two lost values need not have been the same."""
    if any(node.op in ("const", "error") for node in walk(tree)):
        return None
    # Divisors count even where they cancel, because an assertion does not hold where it divides by zero.
    divisors: set[int] = set()

    def reduce(node: Node, args: Sequence[int | _Claim]) -> int | _Claim:
        if node.op in ("/", "%") and isinstance(args[1], int) and (node.args[1].op != "int" or not args[1]):
            divisors.add(args[1])
        return _reduced(node, args)

    claim = fold(tree, reduce)
    assert isinstance(claim, _Claim)
    return _number(salt, _identity(claim.asserted), *sorted(divisors))


def _number(*parts: object) -> int:
    return int.from_bytes(blake2b(ascii(parts).encode(), digest_size=31).digest())


def _identity(formula: _Formula) -> int:
    return _number(formula.op, *sorted(formula.parts))


def _relation(op: str, number: int = 0) -> _Formula:
    return _Formula(op, frozenset([number % PRIME]))


def _run(op: str, left: _Formula, right: _Formula) -> _Formula:
    if left == right:
        return left
    first, second = (side.parts if side.op == op else frozenset([_identity(side)]) for side in (left, right))
    return _Formula(op, first | second)


def _reduced(node: Node, args: Sequence[int | _Claim]) -> int | _Claim:
    claims = [arg for arg in args if isinstance(arg, _Claim)]
    if node.op == "!":
        return _Claim(claims[0].denied, claims[0].asserted)
    if claims:
        left, right = claims
        dual = "&&" if node.op == "||" else "||"
        return _Claim(_run(node.op, left.asserted, right.asserted), _run(dual, left.denied, right.denied))
    numbers = [arg for arg in args if isinstance(arg, int)]
    match node.op, *numbers:
        case ("int",):
            return node.number % PRIME
        case ("null",):
            return 0
        case ("+", int(a), int(b)):
            return (a + b) % PRIME
        case ("-", int(a), int(b)):
            return (a - b) % PRIME
        case ("*", int(a), int(b)):
            return a * b % PRIME
        case (">", int(a), int(b)):
            return _Claim(_relation("positive", a - b), _relation("positive", b - a + 1))
        case ("==" | "!=", int(a), int(b)):
            gap = min((a - b) % PRIME, (b - a) % PRIME)
            zero, nonzero = _relation("zero", gap), _relation("nonzero", gap)
            return _Claim(zero, nonzero) if node.op == "==" else _Claim(nonzero, zero)
    number = _number(node.op, node.value, *numbers)
    if node.op in ("valid", "true", "false"):
        return _Claim(_relation("is", number), _relation("is not", number))
    return number
