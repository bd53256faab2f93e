"""C's integer operators and conversions, spelled out over unbounded integers.

Each term carries the range that it is known to lie in, so that `cast` and `fit` appear only where they can matter.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from scoring.assertions.operations import COMPARE, divide, remainder
from scoring.assertions.tree import COMPARISONS, CONDITIONS, FALSE, TRUE, Node, make, num, opposite, walk
from scoring.integers import TYPES, DataModel, IntegerType, Semantics, in_model

INT = TYPES["int"]

Range = tuple[int, int] | None

_PARTIAL = frozenset({"index", "sum", "count", "strlen", "total", "fit", "fact", "**"})


_FOLDS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "%": remainder,
    "&": operator.and_,
    "|": operator.or_,
    "xor": operator.xor,
    **COMPARE,
}


@dataclass(frozen=True)
class Typed:
    node: Node
    type: IntegerType
    # None where it is unbounded.
    range: Range

    @property
    def constant(self) -> int | None:
        return self.node.number if self.node.op == "int" else None

    def lies_in(self, low: int, high: int) -> bool:
        return self.range is not None and low <= self.range[0] and self.range[1] <= high

    def fits(self, target: IntegerType) -> bool:
        return self.lies_in(target.low, target.high)

    @property
    def never_negative(self) -> bool:
        return self.range is not None and self.range[0] >= 0


def constant(value: int, of: IntegerType = INT) -> Typed:
    return Typed(num(value), of, (value, value))


def truth(node: Node) -> Node:
    if node.op == "int":
        return TRUE if node.number else FALSE
    return node if node.op in CONDITIONS else make("!=", node, 0)


def negation(node: Node) -> Node:
    node = truth(node)
    if node.op in ("true", "false"):
        return FALSE if node == TRUE else TRUE
    return truth(opposite(node))


def flag(condition: Node) -> Typed:
    """A condition as C's 0 or 1."""
    return constant(int(condition == TRUE)) if condition.op in ("true", "false") else Typed(condition, INT, (0, 1))


def may_lack_value(root: Node) -> bool:
    def partial(node: Node) -> bool:
        if node.op in ("/", "%", "<<", ">>"):
            return node.args[1].op != "int" or node.args[1].number <= 0
        return node.op in _PARTIAL

    return any(map(partial, walk(root)))


def promoted(of: IntegerType) -> IntegerType:
    return INT if of.bits < INT.bits else of


def common_type(left: IntegerType, right: IntegerType) -> IntegerType:
    """The usual arithmetic conversions. `long` and `long long` hold the same values, so their ranks do not matter."""
    return max(promoted(left), promoted(right), key=lambda each: (each.bits, not each.signed))


def size_of(of: IntegerType) -> int:
    return max(1, of.bits // 8)


def _wrapped(term: Typed, target: IntegerType) -> Typed:
    if term.constant is not None:
        return constant(target.wrap(term.constant), target)
    if term.fits(target):
        return Typed(term.node, target, term.range)

    def bare(node: Node) -> Node:
        return node.args[0] if node.op == "cast" and TYPES[node.name].bits >= target.bits else node

    # Wrapping once at the end gives the same result as wrapping the operands too.
    node = bare(term.node)
    if node.op in ("+", "-", "*", "neg"):
        node = Node(node.op, tuple(map(bare, node.args)))
    return Typed(make("cast", node, value=target.name), target, (target.low, target.high))


def _range_of(op: str, left: Typed, right: Typed) -> Range:
    if op == "%" and right.range:
        most = max(1, *map(abs, right.range)) - 1
        return (0 if left.never_negative else -most, most)
    if op == "&" and (tops := [each.range[1] for each in (left, right) if each.range and each.never_negative]):
        return (0, min(tops))
    if left.range is None or right.range is None:
        return None
    if op in ("+", "-", "*") or (op == "/" and (right.range[0] > 0 or right.range[1] < 0)):
        corners = [_FOLDS[op](a, b) for a in left.range for b in right.range]
        return (min(corners), max(corners))
    if op == "/":
        most = max(map(abs, left.range))
        return (0 if left.never_negative and right.never_negative else -most, most)
    bits = max((~end if end < 0 else end).bit_length() for end in (*left.range, *right.range))
    return (0 if left.never_negative and right.never_negative else -(1 << bits), (1 << bits) - 1)


class Arithmetic:
    def __init__(self, integers: Semantics, data_model: DataModel = "LP64") -> None:
        self.integers, self.data_model = integers, data_model
        # `size_t` and `ptrdiff_t`. A pointer is as wide as they are.
        self.size, self.difference = self.named("unsigned long"), self.named("long")
        # Whether `math` has left a conversion to a narrower type unbounded.
        self.has_unwrapped = False

    def named(self, name: str) -> IntegerType:
        """A type that Loopwright names itself. The `long` of a file's own text has been respelled already."""
        return in_model(name, self.data_model)

    def stored(self, node: Node, of: IntegerType) -> Typed:
        """A variable or an element, of which only the type is known."""
        return Typed(node, of, (of.low, of.high) if of.is_bounded(self.integers) else None)

    def convert(self, term: Typed, target: IntegerType, *, explicit: bool = False) -> Typed:
        if target.bits == 1:
            tested = term if term.fits(target) else flag(truth(term.node))
            return Typed(tested.node, target, tested.range)
        narrowing = target.bits < term.type.bits
        if not target.is_bounded(self.integers) and term.type.signed and not (explicit and narrowing):
            self.has_unwrapped |= narrowing and not term.fits(target)
            return Typed(term.node, target, term.range)
        return _wrapped(term, target)

    def result(self, exact: Typed) -> Typed:
        """What an operation gives, from its result over unbounded integers."""
        if exact.fits(exact.type) or not exact.type.is_bounded(self.integers):
            return exact
        if exact.type.signed and self.integers == "checked":
            return self.stored(make("fit", exact.node, value=exact.type.name), exact.type)
        return _wrapped(exact, exact.type)

    def unary(self, op: str, term: Typed) -> Typed:
        term = self.convert(term, promoted(term.type))
        if op == "+":
            return term
        if op == "~":
            return self.binary("-", constant(-1 if term.type.signed else term.type.high, term.type), term)
        if term.constant is not None:
            return self.result(constant(-term.constant, term.type))
        return self.result(Typed(make("neg", term.node), term.type, term.range and (-term.range[1], -term.range[0])))

    def binary(self, op: str, left: Typed, right: Typed) -> Typed:
        if op in ("<<", ">>"):
            return self._shift(op, self.convert(left, promoted(left.type)), right)
        op = "xor" if op == "^" else op
        common = common_type(left.type, right.type)
        left, right = self.convert(left, common), self.convert(right, common)
        if left.constant is not None and right.constant is not None and (right.constant or op not in ("/", "%")):
            value = int(_FOLDS[op](left.constant, right.constant))
            return constant(value) if op in COMPARISONS else self.result(constant(value, common))
        if op in COMPARISONS:
            return flag(make(op, left.node, right.node))
        if (op, right.constant) in (("+", 0), ("-", 0), ("*", 1), ("/", 1)):
            return left
        if op == "&" and left.never_negative and (mask := right.constant or 0) > 0 and not mask & (mask + 1):
            return Typed(make("%", left.node, mask + 1), common, (0, mask))
        return self.result(Typed(make(op, left.node, right.node), common, _range_of(op, left, right)))

    def _shift(self, op: str, left: Typed, count: Typed) -> Typed:
        width, steps = left.type.bits, count.constant
        if op == "<<" and self.integers == "checked" and not left.never_negative:
            widest = "unsigned long" if self.data_model == "LP64" else "unsigned long long"
            left = Typed(make("fit", left.node, value=widest), left.type, (0, left.type.high))
        if steps is not None and 0 <= steps < width:
            if op == "<<":
                return self.binary("*", left, constant(1 << steps, left.type)) if steps < width - 1 else self._top(left)
            if left.constant is not None:
                return constant(left.constant >> steps, left.type)
            span = left.range and (left.range[0] >> steps, left.range[1] >> steps)
            return Typed(make(">>", left.node, steps), left.type, span)
        # A negative shift has no value, which is what a shift past the width needs too.
        by = count.node if count.lies_in(0, width - 1) else make("?:", make("<", count.node, width), count.node, -1)
        reach = width if op == "<<" else 0
        span = left.range and (min(0, left.range[0] << reach), max(0, left.range[1] << reach))
        return self.result(Typed(make(op, left.node, by), left.type, span))

    def _top(self, left: Typed) -> Typed:
        """A shift into the top bit, whose factor a signed type cannot hold."""
        factor = constant(1 << left.type.bits - 1)
        if left.constant is not None:
            return self.result(constant(left.constant * factor.node.number, left.type))
        return self.result(Typed(make("*", left.node, factor.node), left.type, _range_of("*", left, factor)))

    def choice(self, condition: Node, then: Typed, otherwise: Typed) -> Typed:
        common = common_type(then.type, otherwise.type)
        then, otherwise = self.convert(then, common), self.convert(otherwise, common)
        if condition.op in ("true", "false"):
            return then if condition == TRUE else otherwise
        ends = then.range and otherwise.range and (*then.range, *otherwise.range)
        return Typed(make("?:", condition, then.node, otherwise.node), common, (min(ends), max(ends)) if ends else None)
