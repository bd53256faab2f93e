"""Table levels from a file of any of the three kinds."""

from itertools import chain, islice
from pathlib import Path

from scoring.errors import Refusal
from scoring.level import Level
from scoring.tables.delimited import read_csv
from scoring.tables.dig import is_dig, read_dig
from scoring.tables.lines import lines_of

TABLE_SUFFIXES = (".csv", ".tsv", ".tcs", ".csv.gz")

_OPENING_LINES = 100


def read_tables(path: Path) -> list[Level]:
    """One level for a CSV or DIG table, and one for each function of a Daikon trace."""
    suffix = next((each for each in TABLE_SUFFIXES if path.name.lower().endswith(each)), path.suffix)
    name = path.name[: len(path.name) - len(suffix)]
    try:
        lines = lines_of(path)
        opening = list(islice(lines, _OPENING_LINES))
        lines = chain(opening, lines)
        levels = [read_dig(name, lines) if is_dig(opening) else read_csv(name, opening, lines)]
    except Refusal as refusal:
        raise Refusal(refusal.cause, refusal.file or path.name, refusal.line) from None
    if usable := [level for level in levels if level.loops]:
        return usable
    reasons = " ".join(notice for level in levels[:1] for notice in level.notices[:3])
    raise Refusal(f"there are no rows of integers or integer arrays. {reasons}".strip(), path.name)
