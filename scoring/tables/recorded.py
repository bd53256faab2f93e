"""The folder that an instrumented program fills: for each function, a listing of its source and a table a point."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from scoring.dialects import OPENING_LINES
from scoring.errors import Refusal, reading
from scoring.level import SampledLevel
from scoring.tables.cells import Address
from scoring.tables.delimited import csv_rows
from scoring.tables.gathering import PointRows, table_level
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
    notices: list[str] = []
    level = table_level(found.function, [_rows(name, path, notices) for name, (_, path) in points.items()], notices)
    loops = tuple(replace(loop, line=found.lines[points[loop.name][0]]) for loop in level.loops)
    return replace(level, loops=loops)


def _rows(name: str, path: Path, notices: list[str]) -> PointRows:
    """The recorder writes only addresses in hexadecimal, so such a column is a pointer even if it is never null."""
    try:
        point, said = csv_rows(path, list(islice(lines_of(path), OPENING_LINES)))
        # A stray cell shows only now, and its refusal must name this file.
        point.loop(1, [])
    except Refusal as refusal:
        if refusal.line or refusal.file:
            raise Refusal(refusal.cause, path.name, refusal.line) from None
        # No run gave it a value.
        return PointRows(name, [], 1)
    notices += [f"{path.name}: {each}" for each in said]
    point.name = name
    point.pointers = {
        header for place, header in enumerate(point.headers) if any(type(row[place]) is Address for row in point.rows)
    }
    return point
