"""Picks the assertions out of a model's reply, which may be prose, Markdown or annotated C."""

import re
from collections.abc import Iterator

from scoring.assertions.aiming import aimed

_BULLET = re.compile(r"^\s*(?:[-*+•>]\s+|\d{1,3}[.)]\s+|#+\s+)*")
# Bold text, and not a power.
_BOLD = re.compile(r"(?<![\w)\]])\*\*(?=\S)(.+?)(?<=\S)\*\*(?![\w(])")
_LOOP = re.compile(r"(?i)(?://|/\*)?\s*(?:(?:invariants? )?(?:for|of|at) )?loop (\d{1,6})\b[^:=<>]*(?::|$)")
_CLAUSE = re.compile(r"(?i)\bloop\s+invariant\b(?!:)((?:\\(?:forall|exists|let|lambda)\b[^;`]*;|[^;`])*+);")
_CLAIM = re.compile(r"[<>=≤≥≠]|\w\(|\bF[A-Z]|^(?:\d+: *)?(?:decreases|diverges|loop variant) \S")


def assertions_in(reply: str) -> list[str]:
    """Each as `judge --file` reads it. A heading such as "Loop 2:" aims the lines below it."""
    found, loop = [], 1
    for place, block in enumerate(re.split(r"(?m)^[ \t]*(?:```|~~~)[\w+-]*[ \t\r]*$", reply)):
        # In code that has annotations, the rest is the program.
        annotated = place % 2 == 1 and "{" in block and _CLAUSE.search(block)
        for line in _lines(block):
            line = _BOLD.sub(r"\1", _BULLET.sub("", line)).strip()
            if heading := _LOOP.match(line):
                loop, line = int(heading[1]), line[heading.end() :]
            target, line = aimed(line, loop)
            clauses = [each[1] for each in _CLAUSE.finditer(line)]
            for text in clauses or ([] if annotated else _claims(line)):
                found.append("{}: {}".format(*aimed(text, target)))
    return list(dict.fromkeys(found))


def _lines(block: str) -> list[str]:
    """A `loop invariant` that goes on over several lines becomes one."""

    def joined(clause: re.Match[str]) -> str:
        goes_on = _CLAIM.search(clause[1]) and clause[0].lower().count("invariant") == 1
        return re.sub(r"\s*\n\s*@?\s*", " ", clause[0]) if goes_on else clause[0]

    return _CLAUSE.sub(joined, block).splitlines()


def _claims(line: str) -> Iterator[str]:
    """The line's code spans, or else the line, unless it is plain prose."""
    for text in re.findall(r"`+([^`]+)`+", line) or [re.sub(r"^//(?!@).*|\s//\s+[A-Za-z]+\s+[A-Za-z].*", "", line)]:
        if _CLAIM.search(text) and not text.endswith(":"):
            yield text.rstrip(".,")
