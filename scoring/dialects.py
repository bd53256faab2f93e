"""CSV as people and spreadsheets save it. Tables and corpora each find their own header, and read rows through this."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence

SEPARATORS = ",;\t|"
# The header and the first row must be among this many lines.
OPENING_LINES = 100


def rows_of(
    lines: Iterable[str], separator: str, *, comment: str = "#", strict: bool = False
) -> Iterator[tuple[int, int, list[str] | csv.Error]]:
    """Each row that is neither empty nor a comment: its first and last line, and its cells or why it has none."""
    if separator == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    while True:
        first = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield first, reader.line_num, error
            continue
        text = "".join(cells).strip()
        if text and not (text[0] in "#`" and _is_comment(cells, comment)):
            yield first, reader.line_num, cells


def _is_comment(cells: Sequence[str], mark: str) -> bool:
    """Not a spreadsheet's error, such as #DIV/0!, nor the header of a column of row numbers."""
    first = cells[0].strip()
    if re.fullmatch(r"#N/A|#[A-Z/0]+[!?]", first) or (re.fullmatch("#+", first) and any(cells[1:])):
        return False
    return f"{first} ".startswith((mark, "```"))


def trimmed(cells: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in cells]
