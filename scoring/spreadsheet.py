"""Tables for a spreadsheet, as CSV cells or as a workbook. Users' text never runs as a formula in either."""

import json
import pickle
import tempfile
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice
from typing import IO, Any

# Some spreadsheets also take the full-width signs.
FORMULA_SIGNS = tuple("=+-@＝＋－＠")
# Excel's limits. It measures text in units of UTF-16, and keeps 15 digits of a number.
CELL_UNITS = 32_767
SHEET_ROWS = 1_048_576
EXACT_BELOW = 10**15
WIDEST_COLUMN = 50


def safe_cell(value: object) -> str:
    """The cell's text, behind an apostrophe where a spreadsheet would evaluate it. Numbers stay numbers."""
    text = "" if value is None else str(value)
    if isinstance(value, int | float):
        return text
    runs = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(FORMULA_SIGNS)
    return f"'{text}" if runs else text


class Workbook:
    """A table on its way to an .xlsx file. A context manager.

    A text that is too long for a cell of `text` goes on in `text (2)`, `text (3)` and so on, and rows that are too
    many for a sheet go on in the next. The rows wait in a temporary file, since the headings depend on all of them.
    """

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns, self._count = columns, 0
        self._spans, self._widths = [1] * len(columns), [len(name) for name in columns]

    def __enter__(self) -> "Workbook":
        self._rows = tempfile.TemporaryFile()
        return self

    def __exit__(self, *_: object) -> None:
        self._rows.close()

    def add(self, row: Sequence[Any]) -> None:
        cells = [_cells(value) for value in row]
        for place, parts in enumerate(cells):
            self._spans[place] = max(self._spans[place], len(parts))
            self._widths[place] = max(self._widths[place], len(str(parts[0])) if parts else 0)
        pickle.dump(cells, self._rows)
        self._count += 1

    def save(self, file: IO[bytes], name: str) -> None:
        # Most of those who import this module write no workbook.
        import xlsxwriter

        self._rows.seek(0)
        rows = (pickle.load(self._rows) for _ in range(self._count))
        with tempfile.TemporaryDirectory() as scratch:
            book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
            for number, _ in enumerate(range(0, self._count or 1, SHEET_ROWS - 1), 1):
                self._fill(book, _numbered(name, number), islice(rows, SHEET_ROWS - 1))
            book.close()

    def _fill(self, book: Any, name: str, rows: Iterator[list[list[Any]]]) -> None:
        sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
        # A cell in the format of text stays text when someone edits it.
        text, moment, money = (book.add_format({"num_format": each}) for each in ("@", "yyyy-mm-dd hh:mm:ss", "0.00"))
        starts = [sum(self._spans[:place]) for place in range(len(self._columns))]
        for heading, start, span, width in zip(self._columns, starts, self._spans, self._widths, strict=True):
            sheet.set_column(start, start + span - 1, min(width, WIDEST_COLUMN) + 2)
            for part in range(span):
                sheet.write_string(0, start + part, _numbered(heading, part + 1), bold)
        sheet.freeze_panes(1, 0)
        for line, cells in enumerate(rows, 1):
            for start, parts in zip(starts, cells, strict=True):
                for place, value in enumerate(parts, start):
                    if isinstance(value, str):
                        sheet.write_string(line, place, value, text)
                    else:
                        sheet.write(line, place, value, {datetime: moment, Decimal: money}.get(type(value)))


def _numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name} ({number})"


def _cells(value: Any) -> list[Any]:
    """What stands for a value: no cell, one, or the parts of a long text."""
    if value is None:
        return []
    if isinstance(value, datetime):
        return [value.astimezone(UTC).replace(tzinfo=None)]
    if isinstance(value, int | float | Decimal) and -EXACT_BELOW < value < EXACT_BELOW:
        return [value]
    if isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False)
    text = " ".join(value) if isinstance(value, list) else str(value)
    # A file's name that is not UTF-8 has lone surrogates.
    return list(_parts(text.encode(errors="backslashreplace").decode()))


def _parts(text: str) -> Iterator[str]:
    while text:
        # Half of a pair of units is left for the next part.
        part = text[:CELL_UNITS].encode("utf-16-le")[: 2 * CELL_UNITS].decode("utf-16-le", "ignore")
        yield part
        text = text[len(part) :]
