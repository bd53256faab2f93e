"""Supplies the sign of a product that is written as in algebra: `2x`, `2(x + 1)`, `n(n + 1)`, `(a + b)(a - b)`."""

import re
from collections.abc import Iterator
from contextvars import ContextVar

from lark import Token
from lark.lark import PostLex

from scoring.assertions.notation.calls import is_function
from scoring.assertions.notation.mistakes import quoted
from scoring.errors import InvalidAssertion

Vocabulary = ContextVar[frozenset[str]]
_COEFFICIENT = re.compile(r"([1-9][0-9]*)([A-Za-z]\w*)")


class Unwritten(Token):
    """The sign that was left out."""

    __slots__ = ()


class Signs(PostLex):
    """`names` holds the variables of the text in hand, and `words` the file's definitions, which are never factors.

    The lexer is contextual, so this may not read a token ahead.
    """

    always_accept = ("LPAR",)

    def __init__(self, literal: re.Pattern[str], names: Vocabulary, words: Vocabulary) -> None:
        self._literal, self._names, self._words = literal, names, words

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        # A name that has stood alone is a variable too, as a quantifier's is.
        words = self._words.get()
        known, last = set(self._names.get() - words), Token("", "")
        for token in stream:
            if token.type != "LPAR" and last.type == "NAME" and last not in words:
                known.add(str(last))
            if token.type == "LPAR" and last.end_pos == token.start_pos and _is_factor(last, known):
                yield Unwritten.new_borrow_pos("STAR", "*", token)
            pieces = self._split(token, known) if token.type == "NUMBER" else [token]
            yield from pieces
            last = pieces[-1]

    def _split(self, number: Token, known: set[str]) -> list[Token]:
        found, start = _COEFFICIENT.fullmatch(number), number.start_pos or 0
        if not found or not (found[2] in known or (known and is_function(found[2]))):
            return [number]
        if self._literal.fullmatch(number) or re.fullmatch(r"[eE][0-9]+", found[2]):
            cause = f"{quoted(number)} is ambiguous: in C it is one number, and here {found[2]} is a variable."
            raise InvalidAssertion(cause, start + 1, len(number), f"To multiply, write {found[1]}*{found[2]}.")
        name = Token("NAME", found[2], start + found.start(2), end_pos=number.end_pos)
        return [Token("NUMBER", found[1], start), Unwritten.new_borrow_pos("STAR", "*", name), name]


def _is_factor(token: Token, known: set[str]) -> bool:
    return token.type in ("NUMBER", "RPAR") or (token.type == "NAME" and token in known and not is_function(token))
