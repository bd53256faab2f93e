"""The folder that an instrumented program fills: for each function, a listing of its source and a table a point."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from scoring.errors import Refusal, reading
from scoring.level import SampledLevel
from scoring.tables.cells import Cells
from scoring.tables.gathering import PointRows, check_column_count, check_row_count, table_level
from scoring.tables.lines import lines_of

LISTING_SUFFIX = ".listing.json"
_POINT = re.compile(r"loop\d+|entry|exit")


@dataclass(frozen=True)
class RecordedFunction:
    file: str
    function: str
    source: str
    # By point, its line in `source`. The loops come first.
    lines: dict[str, int]


def table_name(stem: str, point: str) -> str:
    return f"{stem}.{point}.csv"


def is_listing(path: Path) -> bool:
    return path.name.endswith(LISTING_SUFFIX)


def read_listing(path: Path) -> RecordedFunction:
    with reading(path):
        text = path.read_text(encoding="utf-8-sig")
    try:
        found = RecordedFunction(**json.loads(text))
        texts_fit = all(isinstance(each, str) for each in (found.file, found.function, found.source))
        if texts_fit and all(_POINT.fullmatch(point) and type(line) is int for point, line in found.lines.items()):
            return found
    except (ValueError, TypeError, AttributeError):
        pass
    raise Refusal("this is not a listing that an instrumented program wrote", path.name)


def tables_of(listing: Path) -> dict[str, Path]:
    """By point. One that no run has reached has no table."""
    stem = listing.name.removesuffix(LISTING_SUFFIX)
    paths = {point: listing.with_name(table_name(stem, point)) for point in read_listing(listing).lines}
    return {point: path for point, path in paths.items() if path.is_file()}


def by_function(files: Iterable[Path]) -> list[Path]:
    """The files, less the tables that a listing among them stands for, and the listings of a function's older texts."""
    files = list(files)
    latest: dict[tuple[Path, str, str], Path] = {}
    covered: set[Path] = set()
    for path in filter(is_listing, files):
        try:
            found, tables = read_listing(path), tables_of(path)
        except Refusal:
            continue
        covered |= {path, *tables.values()}
        key = path.parent, found.file, found.function
        latest[key] = max(latest.get(key, path), path, key=lambda each: each.stat().st_mtime_ns)
    left_out = covered - set(latest.values())
    return [each for each in files if each not in left_out]


def read_recorded(listing: Path) -> SampledLevel:
    found = read_listing(listing)
    points = {re.sub(r"(?<=loop)", " ", point): (point, path) for point, path in tables_of(listing).items()}
    level = table_level(found.function, [_rows(name, path) for name, (_, path) in points.items()])
    loops = tuple(replace(loop, line=found.lines[points[loop.name][0]]) for loop in level.loops)
    return replace(level, loops=loops)


def _rows(name: str, path: Path) -> PointRows:
    """Processes that start a table at once may each write its header."""
    with reading(path):
        lines = [(number, text.strip().split(",")) for number, text in enumerate(lines_of(path), 1) if text.strip()]
    headers = lines[0][1] if lines else []
    check_column_count(len(headers), 1)
    check_row_count(len(lines) - 1, len(lines))
    rows = [(number, texts) for number, texts in islice(lines, 1, None) if texts != headers]
    for number, texts in rows:
        if len(texts) != len(headers):
            raise Refusal(f"the header has {len(headers)} columns, but this row has {len(texts)}", path.name, number)
    pointers = {
        header for place, header in enumerate(headers) if any(texts[place][:2] in ("0x", "nu") for _, texts in rows)
    }
    point, read = PointRows(name, headers, 1, pointers), Cells().__getitem__
    for place, (number, texts) in enumerate(rows):
        point.add(tuple(map(read, texts)), texts, place, number)
    return point
