"""Text in either notation becomes a tree, as written. `fitting` then checks it against a loop."""

import re
from collections.abc import Iterable
from functools import lru_cache

from scoring.assertions import bounds
from scoring.assertions.notation.c_notation import parse_c
from scoring.assertions.notation.stormbound_notation import stormbound_tree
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


def parse(text: str, *, limited: bool = True, words: Iterable[str] = (), names: Iterable[str] = ()) -> Node:
    """Read either notation. Text that the engine printed itself may be read with `limited` off.

    `words` has the names of the file's definitions, and `names` those of the variables, which `2x` may multiply.
    """
    if limited:
        bounds.check_text(text)
    if not text.strip():
        raise InvalidAssertion("the assertion is empty.", fix="Write something like x >= 0.")
    reader = _remembered if len(text) < _LONGEST_REMEMBERED else _parse_either
    node = reader(text, frozenset(words), frozenset(names))
    if limited:
        bounds.check_tree(node)
    return node


def _parse_either(text: str, words: frozenset[str], names: frozenset[str]) -> Node:
    return stormbound_tree(text) if _STORMBOUND.match(text) else parse_c(text, words, names)


# A worker reads each text for its verdict, and again for its shape.
_LONGEST_REMEMBERED = 300
_remembered = lru_cache(maxsize=256)(_parse_either)
