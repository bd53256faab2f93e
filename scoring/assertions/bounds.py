"""The limits on an assertion's size, each refused by name before it can cost time."""

import re

from scoring.assertions.tree import Node
from scoring.errors import InvalidAssertion
from scoring.limits import LIMITS

SPLIT_IT = "Split it into smaller assertions."
# Each level multiplies the work of evaluating and of translating.
DEEPEST_SUMS = 4


def check_text(text: str) -> None:
    # A character takes at most four bytes, so most texts need no encoding.
    if len(text) * 4 > LIMITS.assertion_bytes and (
        len(text) > LIMITS.assertion_bytes or len(text.encode(errors="replace")) > LIMITS.assertion_bytes
    ):
        raise too_long()
    if len(text) <= LIMITS.assertion_depth:
        return
    depth = 0
    for bracket in re.finditer(r"[][()]", text):
        depth += 1 if bracket[0] in "([" else -1
        if depth > LIMITS.assertion_depth:
            raise _too_deep(bracket.end())


def check_tree(node: Node) -> None:
    if node.depth > LIMITS.assertion_depth:
        raise _too_deep(1)
    # A chain names its middle terms twice, so nested chains double in size at each level.
    if node.size > LIMITS.assertion_bytes:
        cause = f"written out in full, the assertion is past the limit of {LIMITS.assertion_bytes:,} bytes."
        raise InvalidAssertion(cause, fix=SPLIT_IT)


def whole_number(digits: str, base: int, span: tuple[int, int]) -> int:
    """The value of a literal. Its length is checked first, since converting long ones takes quadratic time."""
    digits = digits.lstrip("0") or "0"
    if len(digits) <= (LIMITS.number_bits // 3 + 1 if base == 10 else LIMITS.number_bits):
        value = int(digits, base)
        if value.bit_length() <= LIMITS.number_bits:
            return value
    raise InvalidAssertion(f"this number is past the limit of {LIMITS.number_bits:,} bits.", *span)


def too_long() -> InvalidAssertion:
    return InvalidAssertion(f"the assertion is past the limit of {LIMITS.assertion_bytes:,} bytes.", fix=SPLIT_IT)


def _too_deep(column: int) -> InvalidAssertion:
    cause = f"the assertion is nested past the limit of {LIMITS.assertion_depth:,} levels."
    return InvalidAssertion(cause, column, fix=SPLIT_IT)
