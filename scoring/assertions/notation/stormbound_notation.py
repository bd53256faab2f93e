"""Reads StormBound's notation."""

import re
from contextlib import suppress
from functools import cache
from typing import cast

from lark import Lark, Token, Transformer, UnexpectedInput

from scoring.assertions import bounds
from scoring.assertions.notation.mistakes import stormbound_mistake
from scoring.assertions.tree import Node, walk
from scoring.limits import LIMITS

# A tree's operators, parents first, left to right: all that is left when names and values are dropped.
Skeleton = tuple[str, ...]

# StormBound's constructors, by the operator that each stands for.
CONSTRUCTORS = {
    **{"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "%": "Mod"},
    **{"deref": "Deref", "sizeof": "SizeOf", "index": "ArrayIx", "field": "GetField"},
    **{"var": "Var", "const": "Const", "null": "Null", "error": "Error"},
    **{"!": "FNot", "&&": "FAnd", "||": "FOr", "==": "FEq", ">": "FGt", "!=": "FNeq", "valid": "FValid"},
    **{"true": "FTrue", "false": "FFalse"},
}
_OPERATORS = {name.lower(): op for op, name in CONSTRUCTORS.items()}


def parse_stormbound(text: str) -> Node:
    """Read StormBound's notation only, so that a stray word in a corpus is not taken for a variable."""
    bounds.check_text(text)
    node = stormbound_tree(text)
    bounds.check_tree(node)
    return node


def stormbound_skeleton(text: str) -> Skeleton:
    """`skeleton(parse_stormbound(text))`, in about half the time, since no tree is built."""
    # A text this short is within every limit. A longer one, or a wrong one, takes the way that explains its refusal.
    if len(text) < min(LIMITS.assertion_depth, LIMITS.number_bits // 4, LIMITS.assertion_bytes // 4):
        with suppress(UnexpectedInput):
            # Each space costs the lexer a turn, and one before a bracket separates nothing.
            return cast(Skeleton, _stormbound_parser(_StormBoundSkeleton).parse(text.replace(" (", "(")))
    return skeleton(parse_stormbound(text))


def skeleton(root: Node) -> Skeleton:
    return tuple(node.op for node in walk(root))


def stormbound_tree(text: str) -> Node:
    try:
        return cast(Node, _stormbound_parser(_StormBoundTree).parse(text))
    except UnexpectedInput as error:
        raise stormbound_mistake(text, error, CONSTRUCTORS.values()) from None


@cache
def _stormbound_parser(builder: type[Transformer]) -> Lark:
    return Lark.open("stormbound.lark", rel_to=__file__, parser="lalr", transformer=builder())


class _StormBoundTree(Transformer):
    """A node's span is its own word, since the brackets around it are optional."""

    def constructed(self, parts: list) -> Node:
        word = parts[0]
        return Node(_OPERATORS[word.lower()], tuple(parts[1:]), None, (word.start_pos + 1, len(word)))

    def variable(self, parts: list) -> Node:
        text = parts[0]
        return Node("var", (), _unquoted(text), (text.start_pos + 1, len(text)))

    def field(self, parts: list) -> Node:
        struct, text = parts
        return Node("field", (struct,), _unquoted(text), (text.start_pos + 1, len(text)))

    def constant(self, parts: list) -> Node:
        literal = parts[1]
        span = (literal.start_pos + 1, len(literal))
        if literal.isdigit():
            return Node("int", (), bounds.whole_number(literal, 10, span), span)
        value = bounds.whole_number(re.sub(r"\D", "", literal), 10, span)
        return Node("int", (), -value if re.search("[-−–]", literal) else value, span)


class _StormBoundSkeleton(Transformer):
    def constructed(self, parts: list) -> Skeleton:
        return sum(parts[1:], (_OPERATORS[parts[0].lower()],))

    def variable(self, parts: list) -> Skeleton:
        return ("var",)

    def field(self, parts: list) -> Skeleton:
        return ("field", *parts[0])

    def constant(self, parts: list) -> Skeleton:
        return ("int",)


def _unquoted(text: Token) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if "\\" in text else text[1:-1]
