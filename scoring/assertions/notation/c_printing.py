"""Prints a tree in the C notation, with only the brackets that it needs to parse back to the same tree."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from scoring.assertions.definitions import applied
from scoring.assertions.notation.c_notation import WORDS
from scoring.assertions.notation.parsing import parse
from scoring.assertions.paths import path_name
from scoring.assertions.regions import difference_in
from scoring.assertions.scope import at, earlier
from scoring.assertions.tree import COMPARISONS, CONDITIONS, QUANTIFIERS, Node, fold, is_test, make, num, var, walk
from scoring.errors import InvalidAssertion


class Binding(IntEnum):
    """How tightly a printed piece holds together, loosest first."""

    QUANTIFIER = auto()
    CHOICE = auto()
    IFF = auto()
    IMPLIES = auto()
    OR = auto()
    AND = auto()
    BIT_OR = auto()
    BIT_XOR = auto()
    BIT_AND = auto()
    COMPARISON = auto()
    SHIFT = auto()
    SUM = auto()
    PRODUCT = auto()
    PREFIX = auto()
    ATOM = auto()


class Piece(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM
    # For `*p`, how `p` is written before `->`.
    pointer: str | None = None

    def at_least(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


INFIX = {
    **{"<==>": Binding.IFF, "==>": Binding.IMPLIES, "||": Binding.OR, "&&": Binding.AND},
    **{"|": Binding.BIT_OR, "^": Binding.BIT_XOR, "&": Binding.BIT_AND},
    **dict.fromkeys(COMPARISONS, Binding.COMPARISON),
    **dict.fromkeys(("<<", ">>"), Binding.SHIFT),
    **dict.fromkeys("+-", Binding.SUM),
    **dict.fromkeys("*/%", Binding.PRODUCT),
}
LEAVES = {"true": "true", "false": "false", "null": "NULL", "const": "\\const", "error": "\\error"}
PLAIN_NAME = re.compile(r"(?!(?i:assert|__VERIFIER_assert|FTrue|FFalse)\Z)[A-Za-z_][A-Za-z0-9_]*")


def to_c(node: Node) -> str:
    return fold(node, c_piece).text


def c_piece(node: Node, args: Sequence[Piece]) -> Piece:
    op = node.op
    if op == "var":
        return _variable(node.name)
    if op in INFIX:
        return infix(op, *args)
    if op in LEAVES:
        return Piece(LEAVES[op])
    if op in QUANTIFIERS:
        opening, body = f"\\{op} integer {node.name}", args[0].text
        if node.args[0].op == op:
            return Piece(f"{opening},{body.removeprefix(opening.removesuffix(f' {node.name}'))}", Binding.QUANTIFIER)
        return Piece(f"{opening}; {body}", Binding.QUANTIFIER)
    match op:
        case "int":
            return Piece(str(node.value), Binding.PREFIX if node.number < 0 else Binding.ATOM)
        case "neg":
            # Bare digits after the sign would read as a negative number, and a second sign as a decrement.
            joins = node.args[0].op in ("int", "neg")
            return Piece(f"-({args[0].text})" if joins else f"-{args[0].at_least(Binding.PREFIX)}", Binding.PREFIX)
        case "!" | "~":
            return Piece(op + args[0].at_least(Binding.PREFIX), Binding.PREFIX)
        case "cast" | "fit":
            return Piece(f"({node.name}){args[0].at_least(Binding.PREFIX)}", Binding.PREFIX)
        case "deref":
            # After a number or a condition, the parser takes `->` for a mistyped implication.
            mistakable = node.args[0].op == "int" or node.args[0].op in CONDITIONS
            pointer = None if mistakable else args[0].at_least(Binding.ATOM)
            return Piece(f"*{args[0].at_least(Binding.PREFIX)}", Binding.PREFIX, pointer)
        case "address":
            return Piece(f"&{args[0].at_least(Binding.ATOM)}", Binding.PREFIX)
        case "view":
            return Piece(f"({node.name} *){args[0].at_least(Binding.PREFIX)}", Binding.PREFIX)
        case "strlen" if len(args) == 2:
            return call(op, args[:1] if node.args[1] == num(0) else [infix("+", *args)])
        case "field":
            name = node.name if PLAIN_NAME.fullmatch(node.name) else _in_backticks(node.name)
            if args[0].pointer and node.args[0].op == "deref":
                return Piece(f"{args[0].pointer}->{name}")
            return Piece(f"{args[0].at_least(Binding.ATOM)}.{name}")
        case "index":
            return Piece(f"{args[0].at_least(Binding.ATOM)}[{args[1].text}]")
        case "?:":
            condition, then = args[0].at_least(Binding.IFF), args[1].at_least(Binding.IFF)
            return Piece(f"{condition} ? {then} : {args[2].at_least(Binding.CHOICE)}", Binding.CHOICE)
        case "at":
            return Piece(at(args[0].text, node.name))
        case "apply":
            name, labels = applied(node)
            return call(f"{name}{{{', '.join(labels)}}}" if labels else name, args)
        case "call":
            return call(node.function.name, [_operand(*each) for each in operands_of(node, args)])
        case "total":
            return call("count" if is_test(node.args[2]) else "sum", [Piece(node.name), *args])
        case "count" if is_test(node.args[3]):
            # A bare condition would be read as the thing to count.
            return call(op, [*args[:3], Piece(f"({args[3].text}) ? 1 : 0")])
        case "valid" if len(args) == 3:
            return Piece(f"\\valid({args[0].at_least(Binding.SUM)} + ({args[1].text} .. {args[2].text}))")
    return call({"**": "pow", "valid": "\\valid"}.get(op, op), args)


def operands_of(node: Node, args: Sequence[Piece]) -> Iterator[tuple[Sequence[Piece], Piece]]:
    """For each parameter of a `call`, its arrays if it is a pointer, and its number or offset."""
    rest = iter(args)
    return (([next(rest) for _ in range(count)], next(rest)) for count in node.function.states)


def _operand(arrays: Sequence[Piece], number: Piece) -> Piece:
    if not arrays:
        return number
    pointers = [each if number.text == "0" else infix("+", each, number) for each in arrays]
    return call("states", pointers) if pointers[1:] else pointers[0]


def call(function: str, args: Sequence[Piece]) -> Piece:
    return Piece(f"{function}({', '.join(arg.text for arg in args)})")


def infix(op: str, left: Piece, right: Piece) -> Piece:
    binding = INFIX[op]
    left_needs, right_needs = int(binding), binding + 1
    if op == "==>":
        left_needs, right_needs = right_needs, left_needs
    elif op in COMPARISONS:
        # Unbracketed, two comparisons would be a chain.
        left_needs = right_needs
    elif op in ("&", "|", "^"):
        # Unbracketed, a comparison beside a bit operator is refused as ambiguous.
        left_needs = Binding.SHIFT if left.binding == Binding.COMPARISON else left_needs
        right_needs = Binding.SHIFT if right.binding == Binding.COMPARISON else right_needs
    return Piece(f"{left.at_least(left_needs)} {op} {right.at_least(right_needs)}", binding)


@lru_cache(maxsize=1024)
def as_path(name: str) -> Node | None:
    """The written tree that fits to the column of this name, such as `p->f`, if there is one."""
    if len(name) > 500:
        return None
    try:
        node = parse(name)
    except InvalidAssertion:
        return None
    # An element is left out, because it would fit to the array of that name where there is one.
    if any(part.op == "index" for part in walk(node)):
        return None
    inner = path_name(node.args[0]) if node.op == "at" else None
    return node if name in (path_name(node), f"\\at({inner}, {node.value})") else None


def as_difference(name: str) -> Node | None:
    """`p - s`, for the column that holds the offset of `p` in `s`, or an earlier value of that."""
    now, label = earlier(name) or (name, None)
    if not (sides := difference_in(now)):
        return None
    difference = make("-", *map(var, sides))
    return make("at", difference, value=label) if label else difference


def _variable(name: str) -> Piece:
    if PLAIN_NAME.fullmatch(name) and name not in WORDS:
        return Piece(name)
    if difference := as_difference(name):
        return fold(difference, c_piece)
    path = None if name.isascii() and name.isidentifier() else as_path(name)
    if path is None:
        return Piece(_in_backticks(name))
    return Piece(name, Binding.PREFIX if path.op == "deref" else Binding.ATOM)


def _in_backticks(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
