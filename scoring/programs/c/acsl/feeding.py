"""Gives a Lark parser words that the preprocessor has already found."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput


class Word(NamedTuple):
    text: str
    # Its place in the text.
    place: int
    # The terminals that it may be, besides itself. It is the first that can stand there.
    kinds: Sequence[str]


class Stumble(Exception):
    """The parser stopped at this word, or at the end if there is none."""

    def __init__(self, word: Word | None) -> None:
        super().__init__(word)
        self.word = word


@cache
def _parser(grammar: str, builder: type[Transformer]) -> tuple[Lark, dict[str, str]]:
    parser = Lark.open(grammar, rel_to=__file__, parser="lalr", lexer="basic", transformer=builder())
    return parser, {each.pattern.value: each.name for each in parser.terminals}


def parsed(grammar: str, builder: type[Transformer], words: Iterable[Word]) -> Any:
    parser, signs = _parser(grammar, builder)
    state, word = parser.parse_interactive(""), None
    try:
        for word in words:
            wanted = state.choices()
            kind = next((each for each in (*word.kinds, signs.get(word.text)) if each in wanted), None)
            if kind is None:
                raise Stumble(word)
            state.feed_token(Token(kind, word.text, word.place))
        word = None
        return state.feed_token(Token("$END", ""))
    except UnexpectedInput:
        raise Stumble(word) from None
