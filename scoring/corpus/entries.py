"""One assertion of a corpus, before it is parsed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

from scoring.assertions.bounds import too_long
from scoring.errors import NOT_UTF8
from scoring.limits import LIMITS

KINDS = {"P": "preconditions", "Q": "postconditions", "I": "loop invariants", "": "kind not given"}


@dataclass(frozen=True, slots=True)
class CorpusEntry:
    # A line of the file, or a path inside the folder.
    place: str
    text: str
    point: str = ""
    kind: str = ""
    # Why the text could not be had, if it could not.
    problem: str = ""


def entry(place: str, text: str, point: str = "", kind: str = "") -> CorpusEntry:
    """For text decoded with `errors="replace"`, so that one bad byte costs one assertion and not the corpus."""
    if len(text) > LIMITS.assertion_bytes + len("\r\n"):
        return CorpusEntry(place, text[:200], point, kind, str(too_long()))
    if "\ufffd" in text or "\0" in text:
        return CorpusEntry(place, text[:200], point, kind, NOT_UTF8)
    return CorpusEntry(place, text.strip(), point, kind)


def kind_of(point: str) -> str:
    """StormBound ends a program point's name in P, Q or I, sometimes with brackets after it."""
    letter = point.rstrip("() ")[-1:].upper()
    return letter if letter in KINDS else ""


def bounded_lines(file: TextIO, longest: int) -> Iterator[str]:
    """The file's lines. One that is longer than `longest` is cut just past that, and the rest is never held."""
    while line := file.readline(longest + 1):
        rest = line
        while len(rest) > longest and not rest.endswith("\n"):
            rest = file.readline(longest + 1)
        yield line
