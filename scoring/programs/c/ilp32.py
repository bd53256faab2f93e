"""C for a machine whose `long` has 32 bits, respelled so that it means the same at the sizes of `scoring.integers`."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from scoring.programs.c.literals import integer_literal

_SPECIFIERS = re.compile(
    r"(__)?(long|int|signed|unsigned|double|const|volatile|inline)(__)?"
    r"|static|extern|typedef|register|auto|_Atomic|_Thread_local|_Complex"
)
_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|0[0-7]*|[1-9][0-9]*)([uU]?)[lL]?([uU]?)")


def respelled(words: Sequence[str]) -> Iterator[str]:
    """A word for each word, which is empty where it must go."""
    for specifies, group in groupby(words, lambda word: bool(_SPECIFIERS.fullmatch(word))):
        run = list(group)
        if not specifies:
            yield from map(_literal, run)
        elif run.count("long") == 1 and "double" not in run:
            yield from (("" if "int" in run else "int") if word == "long" else word for word in run)
        else:
            yield from run


def _literal(word: str) -> str:
    if not (parts := _INTEGER.fullmatch(word)):
        return word
    bare = "".join(parts.groups())
    typed = integer_literal(bare)
    return f"{bare}LL" if typed and typed.type.bits > 32 else bare
