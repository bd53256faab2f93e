"""Streams a corpus from a folder tree, a zip of one, a text file or a CSV."""

import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from scoring.corpus.entries import CorpusEntry, bounded_lines, entry, kind_of
from scoring.corpus.sheets import sheet_entries
from scoring.errors import Refusal
from scoring.limits import LIMITS

LAYOUT = "function/<name ending in P, Q or I>/human/<number>/prop"
# A zip may unpack to this many times its own size, or to the allowance if that is more.
ZIP_RATIO = 100
ZIP_ALLOWANCE = 16 * 1024 * 1024
NOT_HUMAN = f"files named prop were left out, since their path is not {LAYOUT}"


def read_corpus(path: Path, left_out: Counter[str]) -> Iterator[CorpusEntry]:
    """Every assertion in order. What is passed over is counted in `left_out`, by the reason."""
    try:
        if path.is_dir():
            yield from _folder(path, left_out)
        elif path.suffix.lower() == ".zip":
            yield from _archive(path, left_out)
        elif path.suffix.lower() in (".xls", ".xlsx", ".xlsm", ".ods"):
            raise Refusal("a workbook cannot be read. Save the sheet as CSV.", str(path))
        else:
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                if path.suffix.lower() in (".csv", ".tsv"):
                    yield from sheet_entries(file, str(path))
                else:
                    yield from _lines(bounded_lines(file, LIMITS.assertion_bytes + 2))
    except OSError as error:
        raise Refusal(f"cannot be read: {error.strerror or error}.", str(error.filename or path)) from None


def _lines(lines: Iterator[str]) -> Iterator[CorpusEntry]:
    for number, line in enumerate(lines, 1):
        text = line.strip()
        if len(line) > LIMITS.assertion_bytes:
            yield entry(f"line {number}", line)
        elif text and not text.startswith(("#", "--")):
            # A spreadsheet saves a cell that has quotes inside quotes. No formula starts with one.
            if text[0] == '"' == text[-1]:
                text = text[1:-1].replace('""', '"')
            yield entry(f"line {number}", text)


def _folder(root: Path, left_out: Counter[str]) -> Iterator[CorpusEntry]:
    def refuse(error: OSError) -> None:
        raise error

    # The root may itself be a function, a point or its `human` folder.
    above = root.resolve().parts
    for folder, subfolders, files in os.walk(root, onerror=refuse):
        subfolders.sort(key=_in_counting_order)
        for path in (Path(folder, name) for name in sorted(files) if name.lower() == "prop"):
            inside = path.relative_to(root)
            point = _point((*above, *inside.parts), len(inside.parts))
            if point is None:
                left_out[NOT_HUMAN] += 1
                continue
            try:
                if not path.is_file():
                    raise OSError("it is not an ordinary file")
                with path.open("rb") as file:
                    yield _prop(inside.as_posix(), file.read(LIMITS.assertion_bytes + 6), point)
            except OSError as error:
                yield CorpusEntry(
                    inside.as_posix(), "", point, kind_of(point), f"cannot be read: {error.strerror or error}."
                )


def _archive(path: Path, left_out: Counter[str]) -> Iterator[CorpusEntry]:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise Refusal(f"this is not a zip that can be read: {error}.", str(path)) from None
    with archive:
        members = [each for each in archive.infolist() if _parts(each)[-1].lower() == "prop"]
        _check_archive(path, members)
        members.sort(key=lambda member: [_in_counting_order(part) for part in _parts(member)])
        for member in members:
            parts = _parts(member)
            place, point = "/".join(parts), _point(parts, len(parts))
            if point is None:
                left_out[NOT_HUMAN] += 1
                continue
            try:
                with archive.open(member) as file:
                    yield _prop(place, file.read(LIMITS.assertion_bytes + 6), point)
            except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
                yield CorpusEntry(place, "", point, kind_of(point), f"the zip is damaged here: {error}.")


def _check_archive(path: Path, members: Sequence[zipfile.ZipInfo]) -> None:
    if any(member.flag_bits & 1 for member in members):
        raise Refusal("the zip has a password. Unpack it, and audit the folder.", str(path))
    # Python unpacks the other methods without a bound on memory.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise Refusal("the zip is not packed with deflate. Unpack it, and audit the folder.", str(path))
    # No member is read past its stated size, nor far past an assertion's limit.
    unpacked = sum(min(member.file_size, LIMITS.assertion_bytes) for member in members)
    if unpacked > max(ZIP_ALLOWANCE, ZIP_RATIO * path.stat().st_size):
        cause = f"the zip unpacks past the limit of {ZIP_RATIO} times its size. Unpack it, and audit the folder."
        raise Refusal(cause, str(path))


def _parts(member: zipfile.ZipInfo) -> list[str]:
    return member.filename.replace("\\", "/").split("/")


def _point(parts: Sequence[str], inside: int) -> str | None:
    """The program point of a prop file, or None if no player wrote it. The last `inside` parts are in the corpus."""
    if len(parts) < 4 or parts[-3].lower() != "human":
        return None
    return "/".join(parts[-max(inside, 5) : -3])


def _prop(place: str, content: bytes, point: str) -> CorpusEntry:
    if len(content) > LIMITS.assertion_bytes + 5:
        # Cut short, it may end inside a character, or decode to fewer characters than the limit.
        return entry(place, content.decode("ascii", errors="replace"), point, kind_of(point))
    return entry(place, content.decode("utf-8-sig", errors="replace"), point, kind_of(point))


def _in_counting_order(name: str) -> tuple[int, str]:
    return len(name) if re.fullmatch("[0-9]+", name) else 0, name
