import io
from datetime import datetime, timedelta, timezone
from decimal import Decimal

import pytest
from openpyxl.utils.escape import unescape

from scoring import spreadsheet
from tests.support.staff import sheet_rows


def read_back(columns, *rows):
    file = io.BytesIO()
    with spreadsheet.Workbook(columns) as book:
        for row in rows:
            book.add(row)
        book.save(file, "table")
    return sheet_rows(file.getvalue())


def test_text_comes_back_as_it_was_and_is_never_a_formula_a_link_or_a_number():
    texts = ["=1+1", "{=A1}", "-x <= 0", "@a", " b ", "Zoë 李", "007", "1e5", "#N/A", "https://a.test/", "a\r\n\x01b"]
    texts += ["_x0041_", "<r></r></is></c><c><f>1</f></c><c><is><r></r>"]
    assert [unescape(row["=text"]) for row in read_back(["=text"], *zip(texts))] == texts


@pytest.mark.parametrize(
    ("text", "parts"), [("x" * 32_767, 1), ("x" * 32_767 + "=1", 2), ("😀" * 33_000, 3)], ids=["full", "over", "wide"]
)
def test_a_text_too_long_for_a_cell_goes_on_in_the_next_columns(text, parts):
    short, long = read_back(["text", "n"], ["short", 1], [text, 2])
    assert list(long) == ["text", *(f"text ({part})" for part in range(2, parts + 1)), "n"]
    assert (short["text"], short["n"], long.pop("n"), "".join(long.values())) == ("short", 1, 2, text)
    assert all(len(part.encode("utf-16-le")) <= 2 * 32_767 for part in long.values())


def test_values_keep_their_types_and_their_digits():
    noon = datetime(2026, 3, 2, 13, tzinfo=timezone(timedelta(hours=1)))
    (row,) = read_back("abcdefg", [-3, 10**17 + 1, Decimal("0.36"), True, None, noon, {"é": 1}])
    assert list(row.values()) == [-3, "100000000000000001", 0.36, True, None, datetime(2026, 3, 2, 12), '{"é": 1}']


@pytest.mark.parametrize("count", [0, 2, 5])
def test_rows_too_many_for_a_sheet_go_on_in_the_next(monkeypatch, count):
    monkeypatch.setattr(spreadsheet, "SHEET_ROWS", 3)
    assert [row["n"] for row in read_back(["n"], *zip(range(count)))] == list(range(count))
