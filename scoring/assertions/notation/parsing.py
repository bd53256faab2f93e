"""Text in either notation becomes a tree, as written. `fitting` then checks it against a loop.

Before the formula, a move may say where it is aimed and what kind it is, as in `2: decreases n - i`.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Literal

from scoring.assertions import bounds
from scoring.assertions.notation.c_notation import parse_c
from scoring.assertions.notation.stormbound_notation import stormbound_tree
from scoring.assertions.scope import Scope
from scoring.assertions.tree import Node
from scoring.errors import InvalidAssertion

# No C expression starts with one of these words and an operand, and none has a string in it.
_STORMBOUND = re.compile(
    r"""[\s(]*+(?:F(?:True|False)[\s);]*$
               |F(?:Eq|Gt|Neq|Valid|Not|And|Or)\s*(?:\(|(?:F(?:True|False|Eq|Gt|Neq|Valid|Not)|Const|Null|Error)\b)
               |[a-z][\w\s()-]*["“”„]
               |F[a-z]+[\s(]+Const\b)""",
    re.IGNORECASE | re.VERBOSE,
)

Kind = Literal["invariant", "decreases", "diverges"]
_KINDS: dict[str, Kind] = {"decreases": "decreases", "variant": "decreases", "diverges": "diverges"}
_KIND = re.compile(
    r"\s*+(?:/[/*]@\s*+)?(?:loop\s++(variant)\b(?:\s*+\w++\s*+:(?!:))?|(decreases|diverges)\b)(?:\s*+:(?!:))?",
    re.IGNORECASE,
)


def parse(text: str, *, limited: bool = True, words: Iterable[str] = ()) -> Node:
    """Read either notation. Text that the engine printed itself may be read with `limited` off.

    `words` has the names of the file's definitions.
    """
    if limited:
        bounds.check_text(text)
    if not text.strip():
        raise InvalidAssertion("the assertion is empty.", fix="Write something like x >= 0.")
    node = (_remembered if len(text) < _LONGEST_REMEMBERED else _parse_either)(text, frozenset(words))
    if limited:
        bounds.check_tree(node)
    return node


def aimed(line: str, default: int = 1) -> tuple[int, str]:
    """`2: b == a*y` as its loop and its text."""
    aim = re.match(r"\s*(\d{1,6})\s*:(?!:)", line)
    return (int(aim[1]), line[aim.end() :].strip()) if aim else (default, line.strip())


def kind_of(text: str, scope: Scope) -> tuple[Kind, int]:
    """What kind of move it is, and where its formula starts. `decreases > 0` is an invariant of a column so named."""
    opening = _KIND.match(text)
    if opening is None:
        return "invariant", 0
    word = (opening[1] or opening[2]).lower()
    if any(re.match(rf"{word}\b", name, re.IGNORECASE) for name in (*scope.positions, *scope.constants)):
        with suppress(InvalidAssertion):
            parse(text, words=scope.definitions)
            return "invariant", 0
    return _KINDS[word], opening.end()


def _parse_either(text: str, words: frozenset[str]) -> Node:
    return stormbound_tree(text) if _STORMBOUND.match(text) else parse_c(text, words)


# A worker reads each text for its verdict, and again for its shape.
_LONGEST_REMEMBERED = 300
_remembered = lru_cache(maxsize=256)(_parse_either)
