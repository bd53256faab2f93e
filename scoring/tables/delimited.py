"""CSV tables: where the header is, and the rows below it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from scoring.dialects import SEPARATORS, rows_of, trimmed
from scoring.errors import Refusal
from scoring.level import SampledLevel
from scoring.limits import LIMITS
from scoring.tables.cells import Cells, Text, read_cell
from scoring.tables.gathering import PointRows, check_column_count, check_row_count, table_level
from scoring.tables.lines import lines_of

_ROW_STARTS = frozenset("0123456789[")
_SUMMARY = re.compile(r"\s*(grand |sub)?(totals?|sum|average|mean)\s*:?\s*", re.IGNORECASE)

# The line on which it ends, and its cells.
Record = tuple[int, list[str]]


@dataclass(frozen=True)
class _Layout:
    separator: str
    line: int
    headers: list[str]
    # How many values were found in rows as wide as the header.
    fit: int


def records(lines: Iterable[str], separator: str, notices: list[str]) -> Iterator[Record]:
    """An array stays one cell, though it holds the separator."""
    noticed = False
    for first, last, cells in rows_of(lines, separator):
        if isinstance(cells, csv.Error):
            raise Refusal(f"this is not a readable table: {cells}", line=first)
        if first != last and not noticed:
            noticed = True
            notices.append(f"Lines {first} to {last} are read as one row, since a quote opens on line {first}.")
        yield last, _rejoined(cells) if "[" in "".join(cells) else cells


def _rejoined(cells: Sequence[str]) -> list[str]:
    groups: list[list[str]] = []
    is_open = False
    for cell in cells:
        if is_open:
            groups[-1].append(cell)
        else:
            groups.append([cell])
        is_open = (is_open or cell.lstrip().startswith("[")) and "]" not in cell
    return [" ".join(group) for group in groups]


def read_csv(name: str, path: Path, opening: Sequence[str]) -> SampledLevel:
    point, notices = csv_rows(path, opening)
    return table_level(name, [point], notices)


def csv_rows(path: Path, opening: Sequence[str]) -> tuple[PointRows, list[str]]:
    """With notices. The separator and the header are worked out from `opening`, the file's first lines."""
    layouts = [layout for separator in f"{SEPARATORS} " if (layout := _layout(opening, separator))]
    if not layouts:
        raise Refusal("there is no header with rows of integers below it. Start with a line of names, such as: n,i,sum")
    layout = max(layouts, key=lambda each: each.fit)
    headers, width = layout.headers, len(layout.headers)
    named = max(place for place, header in enumerate(headers) if header) + 1
    check_column_count(named, layout.line)
    # Counting is many times faster than reading, so a table that is far too long is refused without the wait.
    starts = (
        number for number, text in enumerate(lines_of(path), 1) if number > layout.line and text[0] in _ROW_STARTS
    )
    for line in islice(starts, LIMITS.table_rows, None):
        check_row_count(LIMITS.table_rows + 1, line)
    point, read, notices = PointRows("table", headers, layout.line), Cells().__getitem__, list[str]()
    for line, texts in records(lines_of(path), layout.separator, notices):
        if line < layout.line:
            notices.append(f"Line {line}, above the header, is skipped.")
        elif texts[0].strip() != headers[0] or trimmed(texts) != headers:
            if len(texts) != width:
                if len(texts) < named or "".join(texts[width:]).strip():
                    raise Refusal(f"the header has {named} columns, but this row has {len(texts)}", line=line)
                texts = (texts + [""] * width)[:width]
            try:
                cells = tuple(map(read, texts))
            except Refusal as refusal:
                raise Refusal(refusal.cause, line=line) from None
            if type(cells[0]) is Text and _SUMMARY.fullmatch(texts[0]):
                raise Refusal(f"the row {texts[0].strip()!r} is a summary, not a state. Remove it.", line=line)
            if cells[0] is not None or any(cell is not None for cell in cells):
                point.add(cells, texts, len(point.rows), line)
            check_row_count(len(point.rows), line)
    return point, notices


def _layout(opening: Sequence[str], separator: str) -> _Layout | None:
    """The header is the fullest line of words above the first row of values that fits under one."""
    found = []
    try:
        for line, cells in records(opening, separator, []):
            found.append((line, trimmed(cells), sum(map(_is_value, cells))))
    except Refusal:
        # The opening may be cut short. A real fault is met again, and refused, when the rows are read.
        pass
    titles = [(line, cells) for line, cells, values in found if not values]
    layouts = []
    for start, (first, _, values) in enumerate(found):
        if values and start and not found[start - 1][2]:
            line, headers = max((title for title in titles if title[0] < first), key=_likeness_to_a_header)
            fit = sum(count for _, cells, count in found[start:] if abs(len(cells) - len(headers)) <= (cells[-1] == ""))
            above = sum(count for _, _, count in found[:start])
            if fit >= above:
                layouts.append(_Layout(separator, line, headers, fit))
    return max(layouts, key=lambda each: (sum(map(bool, each.headers)), each.fit), default=None)


def _likeness_to_a_header(record: Record) -> tuple[int, int]:
    cells = record[1]
    return sum(map(bool, cells)), sum(bool(cell) and " " not in cell for cell in cells)


def _is_value(text: str) -> bool:
    try:
        cell = read_cell(text)
    except Refusal:
        return True
    return cell is not None and not isinstance(cell, Text)
