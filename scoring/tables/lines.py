"""A table's lines, one at a time, so that a file past a limit is refused before it fills the memory."""

import gzip
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from scoring.errors import NOT_UTF8, Refusal

LONGEST_LINE = 16 * 1024 * 1024
# A small gzip file can unpack to a thousand times its size.
MOST_UNPACKED = 256 * 1024 * 1024


def lines_of(path: Path, *, raw_strings: bool = False) -> Iterator[str]:
    """With `raw_strings`, quotes may hold any bytes, as when Kvasir copies a C string or character."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        if opener is gzip.open:
            _check_unpacked_size(path)
        with opener(path, "rt", encoding="utf-8-sig", errors="replace" if raw_strings else "strict") as file:
            for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), ""), 1):
                if len(line) > LONGEST_LINE:
                    raise Refusal(f"this line is past the limit of {LONGEST_LINE >> 20} MiB", path.name, number)
                if "\0" in line and not (raw_strings and '"' in line):
                    raise Refusal(NOT_UTF8, path.name, number)
                yield line.replace("\0", "\ufffd")
    except UnicodeDecodeError:
        raise Refusal(NOT_UTF8, path.name) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Refusal("this is not a complete gzip file", path.name) from None
    except OSError as error:
        raise Refusal(f"cannot be read: {error.strerror}", path.name) from None


def _check_unpacked_size(path: Path) -> None:
    with gzip.open(path) as file:
        file.seek(MOST_UNPACKED)
        if file.read(1):
            raise Refusal(f"it unpacks past the limit of {MOST_UNPACKED >> 20} MiB for a gzip file", path.name)
