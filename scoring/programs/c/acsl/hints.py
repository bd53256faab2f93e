"""A file and its headers without the annotations that give its proof away."""

import re
from collections.abc import Iterator, Sequence

from scoring.programs.c.acsl.cbmc import CBMC_CLAUSES
from scoring.programs.c.annotations import Annotation
from scoring.programs.c.brackets import closing_bracket
from scoring.programs.c.lexing import C_WORD, written_words
from scoring.programs.c.syntax import Function, Unit

Span = tuple[int, int]

_FOR_LOOP = re.compile(r"/[*/]@(?:[\s@]|//[^\r\n]*+)*+(?:for\b[\w\s,]*+:\s*+)?(?:(?:check|admit)\s++)?loop\s")


def without_hints(unit: Unit) -> tuple[str, dict[str, str]]:
    """The file's text and each header's. Every line keeps its number."""
    spans = [*_for_loops(unit.source), *((each.start, each.end) for each in unit.annotations if each.is_for_loop)]
    spans += [(each.start, each.end) for each in _in_bodies(unit)]
    main, *headers = unit.sources.files
    return _without(unit.source, spans, (main.start, main.end)), {
        each.path: _without(unit.source, spans, (each.start, each.end)) for each in headers
    }


def _for_loops(source: str) -> Iterator[Span]:
    """By the text alone, since one may be switched off by an `#if` or a macro."""
    yield from (each.span() for each in C_WORD.finditer(source) if _FOR_LOOP.match(each.group()))
    found = [(word, offset) for word, offset, in_annotation in written_words(source) if not in_annotation]
    words = [word for word, _ in found]
    for place, word in enumerate(words):
        is_declared = place > 0 and words[place - 1] in ("define", "void")
        if word in CBMC_CLAUSES and not is_declared and (end := closing_bracket(words, place + 1)):
            yield found[place][1], found[end][1] + 1


def _in_bodies(unit: Unit) -> list[Annotation]:
    """Where a function has a postcondition, that is its goal, and what is asserted on the way is a hint.

    Its ghost code goes too, unless something that stays may speak of it.
    """
    inner = [each for each in unit.annotations if not (each.is_for_loop or each.is_logic)]
    hints, ghosts = list[Annotation](), list[list[Annotation]]()
    for function in (each for each in unit.functions.values() if each.definition):
        own = [each for each in inner if unit.is_within(function.name, each.start)]
        hints += filter(_only_asserts, own) if _has_postcondition(function) else ()
        ghosts.append([each for each in own if each.is_ghost])
    gone = {each.start for each in (*hints, *(each for group in ghosts for each in group))}
    needed = unit.ghosts.names & _words(
        [each for each in unit.annotations if not (each.start in gone or each.is_for_loop)]
    )
    while staying := [group for group in ghosts if needed & _words(group)]:
        ghosts = [group for group in ghosts if group not in staying]
        needed |= unit.ghosts.names & _words([each for group in staying for each in group])
    return [*hints, *(each for group in ghosts for each in group)]


def _has_postcondition(function: Function) -> bool:
    return any(clause.keyword == "ensures" for annotation, _ in function.contracts for clause in annotation.clauses)


def _only_asserts(annotation: Annotation) -> bool:
    return annotation.is_contract or all(each.keyword in ("assert", "check") for each in annotation.clauses)


def _words(annotations: Sequence[Annotation]) -> set[str]:
    return {word for each in annotations for clause in each.clauses for word in clause.words}


def _without(text: str, spans: Sequence[Span], file: Span) -> str:
    pieces, done = [], file[0]
    for start, end in sorted(each for each in spans if file[0] <= each[0] < min(each[1], file[1])):
        if start >= done:
            ends = re.sub(r"[^\r\n]+", "", text[start:end])
            before = text[done:start]
            is_last = ends or text[end : end + 1] in ("\r", "\n")
            pieces += [before.rstrip(" \t") if is_last else f"{before} ", ends]
            done = end
    return "".join([*pieces, text[done : file[1]]])
