"""The words of C and of its annotations, as they are written."""

import re
from collections.abc import Iterator

# The tokens that stand for the two ends of an annotation.
OPEN, CLOSE = "/*@", "@*/"

_OPERATORS = r"<<=|>>=|\.\.\.|->|\+\+|--|<<|>>|&&|\|\||\#\#|[-+*/%&|^<>=!]="
_SPLICE = r"\\[ \t]*(?:\r\n?|\n)"
C_WORD = re.compile(
    rf"""(?P<newline>\r\n?|\n) | (?P<space>[^\S\r\n]+) | (?P<splice>(?:{_SPLICE})++)
    | (?P<comment>/\*.*?\*(?:{_SPLICE})*+/|//(?:\\\r?\n|[^\r\n])*) | (?P<unclosed>/\*)
    | (?P<word>(?:u8|[LuU])?"(?:\\\r\n|\\.|[^"\\\r\n])*+"|(?:u8|[LuU])?'(?:\\.|[^'\\\r\n])*+'
      |\.?\d(?:[eEpP][-+]|[\w.]|'\w)*|[\w$]+|<[:%]|[:%]>|%:%:|%:|{_OPERATORS}|.)""",
    re.VERBOSE | re.DOTALL,
)
ACSL_WORD = re.compile(rf"//[^\r\n]*|'(?:\\\w+|\\?.)'|<==>|==>|\.\.|\*\*|\\?\w+|{_OPERATORS}|[^\s@]")
# `/*@{` and `/*@}` are Doxygen's.
ANNOTATION = re.compile(r"/[*/]@(?![{}])")


def comments_in(source: str) -> Iterator[tuple[int, int]]:
    """Where each comment that is no annotation starts and ends."""
    comments = (each for each in C_WORD.finditer(source) if each.lastgroup == "comment")
    return (each.span() for each in comments if not ANNOTATION.match(each.group()))


def written_words(source: str) -> Iterator[tuple[str, int, bool]]:
    """Each token before macros are expanded, with its offset and whether it is in an annotation."""
    for match in C_WORD.finditer(source):
        if match.lastgroup == "word":
            yield match.group(), match.start(), False
        elif match.lastgroup == "comment" and ANNOTATION.match(match.group()):
            inside = ACSL_WORD.finditer(source, match.start() + 3, match.end())
            yield from ((each.group(), each.start(), True) for each in inside)
