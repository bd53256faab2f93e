"""ACSL annotations, cut into clauses by acsl/annotation.lark. A clause is read where its variables are known."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

from lark import Token, Transformer, v_args

from scoring.programs.c.acsl.feeding import Stumble, Word, parsed
from scoring.programs.c.brackets import closing_bracket
from scoring.programs.c.preprocessing import SourceToken

# The clauses of a contract that say nothing of the goal, where the function has a body.
UNCHECKED = ("assigns", "terminates", "decreases", "allocates", "frees")
CONTRACT = ("requires", "ensures", "exits", "behavior", "assumes", "complete", "disjoint", *UNCHECKED)
DEFINITIONS, LEMMAS = ("predicate", "logic", "inductive"), ("lemma", "axiom")
# A patch gives this name to what it adds to a contract about memory. That is for Frama-C: here it is known already.
PATCHED = "loopwright"

_KINDS = {
    **dict.fromkeys(("\\forall", "\\exists", "\\lambda", "∀", "∃"), ("BINDER",)),
    **dict.fromkeys(("behavior", "behaviour"), ("BEHAVIOR", "WORD")),
    **dict.fromkeys(";:,.{}", ()),
    **{"\\let": ("LET",), "inductive": ("INDUCTIVE", "WORD"), "for": ("_FOR", "WORD")},
    "axiomatic": ("_AXIOMATIC", "WORD"),
}


@dataclass(frozen=True)
class Clause:
    # Such as `requires` or `loop invariant`.
    keyword: str
    # With macros expanded, and without its names.
    words: tuple[str, ...]
    # As written, on one line.
    text: str
    line: int
    # Where its keyword is in the source.
    offset: int
    # The behaviour that it is part of, or those that it names.
    behaviors: tuple[str, ...] = ()
    # `check` for one that is never assumed, and `admit` for one that is never checked.
    manner: str = ""
    # A definition, as the file lays it out.
    source: str = ""

    @property
    def is_logic(self) -> bool:
        """A logic type is too, so it is refused only where it is used."""
        return self.keyword in (*DEFINITIONS, *LEMMAS) or (self.keyword == "type" and "invariant" not in self.words)

    @property
    def defines(self) -> str:
        """The name that a definition gives, and else nothing."""
        head = takewhile(lambda word: word not in ("(", "{", "=", "reads"), self.words)
        return "".join(list(head)[-1:]) if self.keyword in DEFINITIONS else ""


@dataclass(frozen=True)
class Annotation:
    clauses: tuple[Clause, ...]
    # Where the comment starts and ends in the source.
    start: int
    end: int
    # False where its last clause lacks the closing `;`.
    closed: bool
    # True where it comes after its loop's condition, as CBMC has it.
    trails: bool = False

    @property
    def is_for_loop(self) -> bool:
        return all(each.keyword.partition(" ")[0] == "loop" for each in self.clauses)

    @property
    def is_logic(self) -> bool:
        return bool(self.clauses) and all(each.is_logic for each in self.clauses)

    @property
    def is_contract(self) -> bool:
        return bool(self.clauses) and self.clauses[0].keyword in CONTRACT

    @property
    def is_ghost(self) -> bool:
        return bool(self.clauses) and self.clauses[0].keyword == "ghost"


class _Span(NamedTuple):
    """A clause's first and last tokens, and the behaviours that a `for` restricts it to."""

    first: int
    last: int
    behaviors: tuple[str, ...] = ()


@v_args(inline=True)
class _Spans(Transformer):
    def start(self, *spans: _Span) -> tuple[_Span, ...]:
        return spans

    def clause(self, *words: Token) -> _Span:
        return _Span(words[0].start_pos or 0, words[-1].start_pos or 0)

    inductive = behavior = clause

    def restricted(self, *parts: Token | _Span) -> _Span:
        span = parts[-1]
        assert isinstance(span, _Span)
        return span._replace(behaviors=tuple(map(str, parts[:-1])))


def read_annotation(tokens: Sequence[SourceToken], source: str) -> Annotation:
    """`tokens` includes the two that mark the comment's ends."""
    closing = tokens[-1].end - 2 * (source[tokens[0].offset + 1] == "*")
    clauses, behavior = [], tuple[str, ...]()
    for first, last, behaviors in _spans(tokens):
        if [each.text for each in tokens[first + 1 : first + 3]] == [PATCHED, ":"]:
            continue
        after = tokens[last + 1]
        clause = _clause(tokens[first : last + 1], source, closing if after is tokens[-1] else after.offset)
        if clause.keyword in ("complete", "disjoint"):
            behavior, behaviors = (), tuple(word for word in clause.words[1:] if word != ",")
            clause = replace(clause, words=())
        elif clause.keyword in ("behavior", "behaviour"):
            behavior, clause = clause.words[:1], replace(clause, keyword="behavior", words=())
        clauses.append(replace(clause, behaviors=behaviors or behavior))
    return Annotation(tuple(clauses), tokens[0].offset, tokens[-1].end, tokens[-2].text == ";")


def _spans(tokens: Sequence[SourceToken]) -> Sequence[_Span]:
    """An annotation that does not divide is one clause, which is refused if it is ever used."""
    whole = [_Span(1, len(tokens) - 2)]
    if tokens[1].text == "ghost":
        return whole
    try:
        return parsed("annotation.lark", _Spans, _words([each.text for each in tokens[:-1]]))
    except Stumble:
        return whole


def _words(texts: Sequence[str]) -> Iterator[Word]:
    for place, text in enumerate(texts[1:], 1):
        starts_cases = text == "{" and list(texts[place + 1 : place + 2]) == ["case"]
        yield Word(text, place, ("CASES",) if starts_cases else _KINDS.get(text, ("WORD", "_WORD")))
    yield Word(";", len(texts), ())


def _clause(tokens: Sequence[SourceToken], source: str, end: int) -> Clause:
    words, manner = [each.text for each in tokens], ""
    if words[0] in ("check", "admit") and _is_qualified(words[1:]):
        manner, tokens, words = words[0], tokens[1:], words[1:]
    first, start = tokens[0], 2 if words[0] == "loop" and words[1:] else 1
    keyword = " ".join(words[:start])
    # A clause may be given names, as in `requires positive: n > 0`.
    while keyword not in (*LEMMAS, "ghost") and words[start + 2 :] and words[start + 1] == ":":
        if not words[start].isidentifier():
            break
        start += 2
    text = " ".join(re.sub(r"//.*|@", " ", source[tokens[start].offset : end]).split()) if words[start:] else ""
    if text.startswith("(") and text.endswith(")") and closing_bracket(words, start) == len(words) - 1:
        text = text[1:-1].strip()
    laid_out = _laid_out(source, first.offset, end) if keyword in DEFINITIONS else ""
    return Clause(keyword, tuple(words[start:]), text, first.line, first.offset, manner=manner, source=laid_out)


def _is_qualified(words: Sequence[str]) -> bool:
    """Whether a clause of another kind follows `check` or `admit`, where a variable of that name might."""
    if words[:2] == ["loop", "invariant"]:
        return True
    return (
        len(words) > 1
        and words[0] in ("requires", "ensures", "lemma")
        and re.match(r"[\w\\(]|!$", words[1]) is not None
    )


def _laid_out(source: str, start: int, end: int) -> str:
    line = source[max(0, start - 200) : start].rpartition("\n")[2]
    text = re.sub(r"[^\t]", " ", line) + source[start:end].replace("\r", "").replace("\0", " ").replace("@", " ")
    return textwrap.dedent(text).strip() + ";"
