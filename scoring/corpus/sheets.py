"""Finds the assertion column of a CSV, whatever its separator and whatever stands above the header."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TextIO

from scoring.corpus.entries import CorpusEntry, bounded_lines, entry, kind_of
from scoring.dialects import OPENING_LINES, SEPARATORS, rows_of, trimmed
from scoring.errors import NOT_UTF8, Refusal
from scoring.limits import LIMITS

HEADINGS = {
    "assertion": ("assertion", "assertions", "stormbound", "prop", "formula", "invariant", "expression", "text"),
    "function": ("function", "function name"),
    "point": ("point", "program point"),
    "kind": ("kind", "type"),
}
KIND_WORDS = {"P": r"p|pre(.?conditions?)?", "Q": r"q|post(.?conditions?)?", "I": r"i|inv|(loop.?)?invariants?"}
FORMULA = re.compile(r"[\s(]*F(True\b|False\b|(Eq|Gt|Neq|Valid|Not|And|Or)\s*[(\"“]|(Not|And|Or)\s+F)", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    separator: str
    # The position of each column that the audit uses.
    columns: dict[str, int]
    header: list[str] = field(default_factory=list)
    lines_above_rows: int = 0


def sheet_entries(file: TextIO, name: str) -> Iterator[CorpusEntry]:
    # Quoting can double an assertion's length, and a row has other cells.
    longest = 4 * LIMITS.assertion_bytes
    lines = bounded_lines(file, longest)
    opening = list(islice(lines, OPENING_LINES))
    if not opening:
        return
    layout = _layout(opening, name)
    above = layout.lines_above_rows
    # With no space after it, # starts a row's number.
    for first, last, row in rows_of(chain(opening[above:], lines), layout.separator, comment="# ", strict=True):
        place = f"line {above + first}" if first == last else f"lines {above + first} to {above + last}"
        if isinstance(row, csv.Error):
            yield CorpusEntry(place, "", problem=_cause(row))
        elif trimmed(row) != trimmed(layout.header):
            yield _entry(place, row, layout)


def _cause(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a cell is past the limit of {LIMITS.assertion_bytes:,} bytes for an assertion."
    return 'the quotes of this row do not pair up. Inside a quoted cell, write each " twice.'


def _entry(place: str, row: Sequence[str], layout: Layout) -> CorpusEntry:
    cells = {use: row[position].strip() for use, position in layout.columns.items() if position < len(row)}
    point = "/".join(part for part in (cells.get("function"), cells.get("point")) if part)
    written = cells.get("kind", "").rstrip("()")
    kind = next((kind for kind, words in KIND_WORDS.items() if re.fullmatch(words, written, re.IGNORECASE)), "")
    if "kind" not in layout.columns:
        kind = kind_of(cells.get("point", ""))
    if not cells.get("assertion"):
        return CorpusEntry(place, "", point, kind, "this row has no assertion.")
    return entry(place, cells["assertion"], point, kind)


def _layout(opening: Sequence[str], name: str) -> Layout:
    """A title can look like a header, so the best is the one above an assertion, then the widest, then the lowest."""
    readings: list[tuple[tuple[int, ...], Layout]] = []
    merit: tuple[int, ...]
    for separator in SEPARATORS:
        rows = [_cells(line, separator) for line in opening]
        first = next((number for number, row in enumerate(rows) if any(map(FORMULA.match, row))), len(rows))
        formulas = [place for row in rows[first : first + 1] for place, cell in enumerate(row) if FORMULA.match(cell)]
        for number, row in enumerate(rows[:first]):
            columns = _columns(row)
            if "assertion" not in columns and len(formulas) == 1 and _heads(row, formulas[0], columns):
                columns["assertion"] = formulas[0]
            if "assertion" in columns:
                merit = (columns["assertion"] in formulas, 1, len(columns), sum(map(bool, row)), number)
                readings.append((merit, Layout(separator, columns, row, number + 1)))
        if len(formulas) == 1:
            # A wrong separator leaves the neighbouring cells stuck to the assertion.
            merit = (True, 0, -len(rows[first][formulas[0]]))
            readings.append((merit, Layout(separator, {"assertion": formulas[0]})))
    if readings:
        return max(readings, key=lambda reading: reading[0])[1]
    if any("\ufffd" in line or "\0" in line for line in opening):
        raise Refusal(NOT_UTF8, name)
    raise Refusal(f'no column in the first {OPENING_LINES} lines is headed "assertion". Add that heading.', name)


def _cells(line: str, separator: str) -> list[str]:
    """A line by itself, so that a title's stray quote hides nothing. A header may be written as a comment."""
    return next((row for *_, row in rows_of([line], separator, comment="```") if isinstance(row, list)), [])


def _columns(row: Sequence[str]) -> dict[str, int]:
    headings = [" ".join(re.split(r"[\s_-]+", cell.strip().lower())) for cell in row]
    found = {use: [headings.index(name) for name in names if name in headings] for use, names in HEADINGS.items()}
    return {use: positions[0] for use, positions in found.items() if positions}


def _heads(row: Sequence[str], position: int, others: dict[str, int]) -> bool:
    """Whether this row is a header that has some other name for the assertions."""
    heading = row[position].strip() if position < len(row) else ""
    return bool(re.fullmatch(r"[\w .-]+", heading)) and (bool(others) or "assertion" in heading.lower())
