"""ACSL annotations, cut into clauses. What a clause says is read later, where its variables are known."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scoring.programs.c.preprocessing import SourceToken

_BINDERS = frozenset({"\\forall", "\\exists", "\\let", "\\lambda", "∀", "∃"})
# What may follow a quantifier's variables.
BINDER_ENDS = (";", ":", ".")
# Operators that bind less tightly than `&&`.
_LOOSE = _BINDERS | {"||", "==>", "<==>", "?", "or", "implies", "iff", "forall", "for", "exists", *"⇒⟹→⇔⟺↔∨"}

# The clauses of a contract that are read and not checked.
UNCHECKED = ("assigns", "terminates", "decreases", "exits", "allocates", "frees")

Words = Sequence[str]


@dataclass(frozen=True)
class Clause:
    keyword: str
    # With macros expanded.
    words: tuple[str, ...]
    # As written.
    text: str
    line: int
    # Where its keyword is in the source.
    offset: int


@dataclass(frozen=True)
class Annotation:
    clauses: tuple[Clause, ...]
    # Where the comment starts and ends in the source.
    start: int
    end: int
    # False where its last clause lacks the closing `;`.
    closed: bool

    @property
    def is_for_loop(self) -> bool:
        return all(each.keyword == "loop" for each in self.clauses)


@dataclass(frozen=True)
class ArrayRange:
    """The memory that `\\valid` or `\\separated` names: `array + (first .. last)`."""

    array: str
    first: Words
    last: Words


def read_annotation(tokens: Sequence[SourceToken], source: str) -> Annotation:
    """`tokens` includes the two that mark the comment's ends."""
    clauses, start, binders = [], 1, list[str]()
    for place, token in enumerate(tokens[1:], 1):
        if token.text in _BINDERS:
            binders.append(token.text)
        elif binders and token.text in ((";",) if binders[-1] == "\\let" else BINDER_ENDS):
            binders.pop()
        elif token.text == ";" or place == len(tokens) - 1:
            if place > start:
                end = token.offset if token.text == ";" else token.end - 2 * (source[tokens[0].offset + 1] == "*")
                clauses.append(_clause(tokens[start:place], source, end))
            start = place + 1
    return Annotation(tuple(clauses), tokens[0].offset, tokens[-1].end, tokens[-2].text == ";")


def _clause(tokens: Sequence[SourceToken], source: str, end: int) -> Clause:
    keyword, *rest = tokens
    if keyword.text in ("check", "admit") and [each.text for each in rest[:2]] == ["loop", "invariant"]:
        keyword, *rest = rest
    rest = rest[len(rest) - len(without_names([each.text for each in rest])) :]
    text = " ".join(re.sub(r"//.*|@", " ", source[rest[0].offset : end]).split()) if rest else ""
    words = [each.text for each in rest]
    if text.startswith("(") and text.endswith(")") and len(unwrapped(words)) < len(words):
        text = text[1:-1].strip()
    return Clause(keyword.text, tuple(words), text, keyword.line, keyword.offset)


def without_names(words: Words) -> Words:
    """A clause may be given names, as in `requires positive: n > 0`."""
    while len(words) > 2 and words[1] == ":" and words[0].isidentifier():
        words = words[2:]
    return words


def _outer(words: Words) -> Iterator[tuple[int, str]]:
    """The words outside all brackets, and the outermost closing brackets, with their places."""
    depth = 0
    for place, word in enumerate(words):
        depth += (word in ("(", "[")) - (word in (")", "]"))
        if not depth:
            yield place, word


def unwrapped(words: Words) -> Words:
    while words and words[0] == "(" and next(_outer(words), None) == (len(words) - 1, ")"):
        words = words[1:-1]
    return words


def split_at(words: Words, separator: str) -> list[Words]:
    cuts = [place for place, word in _outer(words) if word == separator]
    return [words[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(words)], strict=True)]


def conjuncts(words: Words) -> list[Words]:
    """The operands of the outer `&&`. A quantifier takes in all that follows it."""
    words = unwrapped(words)
    loose = next(((place, word) for place, word in _outer(words) if word.lower() in _LOOSE), None)
    if loose is None:
        parts = split_at(words, "&&")
    elif loose[1] in _BINDERS:
        *parts, last = split_at(words[: loose[0]], "&&")
        parts.append([*last, *words[loose[0] :]])
    else:
        return [words]
    return [words] if len(parts) == 1 else [each for part in parts for each in conjuncts(part)]


def cells_in(words: Words, *predicates: str) -> list[ArrayRange] | None:
    """The arguments, if these words are exactly one use of such a predicate on plain ranges."""
    if len(words) < 4 or words[0] not in predicates or len(unwrapped(words[1:])) == len(words) - 1:
        return None
    found = []
    for argument in split_at(unwrapped(words[1:]), ","):
        match list(unwrapped(argument)):
            case [array]:
                found.append(ArrayRange(array, ["0"], ["0"]))
                continue
            case [array, "+", *offsets] | ["&", array, "[", *offsets, "]"]:
                ends = split_at(unwrapped(offsets), "..")
                if len(ends) <= 2 and all(ends):
                    found.append(ArrayRange(array, ends[0], ends[-1]))
                    continue
        return None
    return found
