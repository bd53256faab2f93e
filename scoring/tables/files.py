"""Table levels from a file of any kind."""

from itertools import islice
from pathlib import Path

from scoring.dialects import OPENING_LINES
from scoring.errors import Refusal
from scoring.level import SampledLevel
from scoring.tables.daikon.trace import declarations_beside, read_trace
from scoring.tables.delimited import read_csv
from scoring.tables.dig import is_dig, read_dig
from scoring.tables.lines import lines_of
from scoring.tables.recorded import is_listing, read_recorded, tables_of

_TRACE_SUFFIXES = (".dtrace", ".dtrace.gz")
TABLE_SUFFIXES = (".csv", ".tsv", ".tcs", ".csv.gz", *_TRACE_SUFFIXES)


def read_tables(path: Path) -> list[SampledLevel]:
    """One level for a CSV or DIG table or a recorded function, and one for each function of a Daikon trace."""
    name, suffix = _name_and_suffix(path)
    try:
        if suffix.lower() == ".decls":
            raise Refusal("this only declares a trace. Give the .dtrace file beside it.")
        if is_listing(path):
            levels = [read_recorded(path)]
        else:
            levels = read_trace(name, path) if suffix in _TRACE_SUFFIXES else [_read_table(name, path)]
    except Refusal as refusal:
        raise Refusal(refusal.cause, refusal.file or path.name, refusal.line) from None
    if usable := [level for level in levels if level.loops]:
        return usable
    reasons = " ".join(notice for level in levels[:1] for notice in level.notices[:3])
    raise Refusal(f"there are no rows of integers or integer arrays. {reasons}".strip(), path.name)


def files_read(path: Path) -> list[Path]:
    """The file, and for a trace its declarations, or for a listing its tables."""
    if is_listing(path):
        return [path, *tables_of(path).values()]
    name, suffix = _name_and_suffix(path)
    return [path, *(declarations_beside(path, name) if suffix in _TRACE_SUFFIXES else ())]


def _name_and_suffix(path: Path) -> tuple[str, str]:
    suffix = next((each for each in TABLE_SUFFIXES if path.name.lower().endswith(each)), path.suffix)
    return path.name[: len(path.name) - len(suffix)], suffix


def _read_table(name: str, path: Path) -> SampledLevel:
    opening = list(islice(lines_of(path), OPENING_LINES))
    return read_dig(name, lines_of(path)) if is_dig(opening) else read_csv(name, path, opening)
