"""Which bracket closes which."""

from collections.abc import Sequence

from scoring.errors import Refusal
from scoring.programs.c.preprocessing import SourceToken

MAX_BRACKETS = 100
_PAIRS = {"(": ")", "[": "]", "{": "}"}


def partners_of(tokens: Sequence[SourceToken]) -> dict[int, int]:
    """For each bracket, the one that matches it."""
    partners: dict[int, int] = {}
    opened: list[int] = []
    for place, token in enumerate(tokens):
        if token.text in _PAIRS:
            opened.append(place)
            if len(opened) > MAX_BRACKETS:
                raise Refusal(f"brackets are nested past the limit of {MAX_BRACKETS} levels", line=token.line)
        elif token.text in (")", "]", "}"):
            if token.text == "}" and opened and tokens[opened[-1]].text != "{":
                break
            if not opened or _PAIRS[tokens[opened[-1]].text] != token.text:
                raise Refusal(f'this "{token.text}" matches no opening bracket', line=token.line)
            partners[place] = opened.pop()
            partners[partners[place]] = place
    if opened:
        raise Refusal(f'this "{tokens[opened[-1]].text}" is never closed', line=tokens[opened[-1]].line)
    return partners


def closing_bracket(words: Sequence[str], opening: int) -> int | None:
    depth = 0
    for place in range(opening, len(words)) if list(words[opening : opening + 1]) == ["("] else ():
        depth += (words[place] == "(") - (words[place] == ")")
        if not depth:
            return place
    return None
