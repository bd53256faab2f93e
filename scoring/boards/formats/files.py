"""A board from a file of any of the formats, and a solution in the same terms."""

import bz2
import gzip
import json
import lzma
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from scoring.boards.formats.dimacs import read_dimacs, write_dimacs
from scoring.boards.formats.documents import parsed, read_document
from scoring.boards.formats.inference import read_inference, solution_of_inference
from scoring.boards.formats.paradox import is_paradox, read_layout, read_paradox, solution_of_paradox
from scoring.boards.formats.source import BoardSource
from scoring.boards.layout import evenly_scaled
from scoring.boards.problem import Bits
from scoring.errors import NOT_UTF8, Refusal, reading

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open, ".lzma": lzma.open, ".bz2": bz2.open}
_NAME = re.compile(r"(?is)(.*?)(\.cnf|\.wcnf|\.dimacs|\.json)?(\.gz|\.xz|\.lzma|\.bz2)?")
# A small compressed file can unpack to any size.
MOST_CHARACTERS = 256 * 1024 * 1024


def stem_of(path: Path) -> str:
    return _parts_of_name(path)[0]


def _parts_of_name(path: Path) -> tuple[str, str, str]:
    match = _NAME.fullmatch(path.name)
    assert match
    return match[1], (match[2] or "").lower(), (match[3] or "").lower()


def is_board_file(path: Path) -> bool:
    """Going by its name. Paradox keeps a level's drawing and its assignment in files beside it."""
    stem, kind, _ = _parts_of_name(path)
    companion = re.fullmatch(r"(.*)(Layout|Assignments)\b.*", stem)
    return bool(kind) and not (companion and path.with_name(f"{companion[1]}.json").exists())


def read_board(path: Path) -> BoardSource:
    """Raises Refusal."""
    try:
        return _read(path)
    except Refusal as refusal:
        raise Refusal(refusal.cause, refusal.file or str(path), refusal.line) from None


def _read(path: Path) -> BoardSource:
    stem, kind, _ = _parts_of_name(path)
    lines = _lines(path)
    if kind != ".json":
        blank, first = next(((number, line) for number, line in enumerate(lines) if line.strip()), (0, ""))
        lines = chain(["\n"] * blank, [first], lines)
        if not first.lstrip().startswith("{"):
            return read_dimacs(lines, needs_header=kind == ".cnf")
    document, constraints = read_document("".join(lines))
    if not is_paradox(constraints):
        return read_inference(document, constraints)
    source, drawing = read_paradox(document, constraints), path.with_name(f"{stem}Layout.json")
    if not drawing.is_file():
        return source
    try:
        layout = read_layout(parsed("".join(_lines(drawing))), source)
    except Refusal:
        layout = None
    if layout is None:
        return replace(source, notices=[f"{drawing.name} does not place every variable, so it is not used."])
    return replace(source, layout=evenly_scaled(layout))


def _lines(path: Path) -> Iterator[str]:
    packing, left = _parts_of_name(path)[2], MOST_CHARACTERS
    with reading(path):
        try:
            with _OPENERS.get(packing, open)(path, "rt", encoding="utf-8-sig") as file:
                for line in iter(partial(file.readline, MOST_CHARACTERS + 1), ""):
                    if (left := left - len(line)) < 0:
                        raise Refusal(f"this is past the limit of {MOST_CHARACTERS >> 20} MiB of text")
                    if "\0" in line:
                        raise Refusal(NOT_UTF8)
                    yield line
        except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
            if getattr(error, "errno", None):
                raise
            raise Refusal(f"this is not a complete {packing} file") from None


def written_solution(source: BoardSource, values: Bits, optimal: bool) -> str:
    if source.format == "dimacs":
        return write_dimacs(source, values, optimal)
    solution = (solution_of_paradox if source.format == "paradox" else solution_of_inference)(source, values)
    return json.dumps(solution | {"cost": source.problem.tab(values).cost, "optimal": optimal}, indent=2) + "\n"
