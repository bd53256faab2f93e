"""CBMC's loop contracts, such as `while (c) __CPROVER_loop_invariant(p) { ... }`, as the file's own annotations."""

from collections.abc import Iterator, Sequence

from scoring.programs.c.annotations import Annotation, Clause
from scoring.programs.c.brackets import closing_bracket
from scoring.programs.c.preprocessing import SourceToken

CBMC_CLAUSES = {
    "__CPROVER_loop_invariant": "loop invariant",
    "__CPROVER_decreases": "loop variant",
    "__CPROVER_assigns": "loop assigns",
}
_SPELLINGS = {"__CPROVER_forall": "( \\forall", "__CPROVER_exists": "( \\exists", "{": "", "}": ")"}
_RANGES = {"__CPROVER_object_whole": "[ .. ]", "__CPROVER_object_from": "[ 0 .. ]"}


def without_cbmc_contracts(
    tokens: Sequence[SourceToken], source: str
) -> tuple[Sequence[SourceToken], list[Annotation]]:
    words = [each.text for each in tokens]
    if CBMC_CLAUSES.keys().isdisjoint(words):
        return tokens, []
    kept, found, depth, place = list[SourceToken](), [], 0, 0
    while place < len(tokens):
        depth += (words[place] == "{") - (words[place] == "}")
        end = closing_bracket(words, place + 1) if depth and words[place] in CBMC_CLAUSES else None
        if end is None:
            kept.append(tokens[place])
        else:
            found.append(_annotation(tokens[place : end + 1], source))
        place = (end or place) + 1
    return kept, found


def _annotation(tokens: Sequence[SourceToken], source: str) -> Annotation:
    name, opening, *inside, closing = tokens
    words = tuple(_as_acsl([each.text for each in inside]))
    text = " ".join(words if closing.from_macro else source[opening.end : closing.offset].split())
    clause = Clause(CBMC_CLAUSES[name.text], words, text, name.line, name.offset)
    return Annotation((clause,), name.offset, name.offset if closing.from_macro else closing.end, True, trails=True)


def _as_acsl(words: Sequence[str]) -> Iterator[str]:
    """C's lexer has cut `==>` in two."""
    after: dict[int | None, str] = {}
    for place, word in enumerate(words):
        if word in _RANGES:
            after[closing_bracket(words, place + 1)] = _RANGES[word]
        elif word == "==" and ">" in words[place + 1 : place + 2]:
            yield "==>"
        elif not (word == ">" and place and words[place - 1] == "=="):
            yield from _SPELLINGS[word].split() if word in _SPELLINGS else [word]
        yield from after.get(place, "").split()
