"""Which file an `#include` means, and which files may be opened at all.

The search knows files only by their paths from the C file's folder. So it finds the same headers on disk, among an
upload's files, and among those that a level stores.
"""

import os
import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from scoring.errors import Refusal, reading
from scoring.limits import LIMITS
from scoring.programs.c.headers import is_standard
from scoring.programs.c.sources import SourceFile, Sources
from scoring.programs.options import ReadOptions

MAX_DEPTH = 50
# All that a file includes, counted each time, may be this many times the limit of one file.
HEADER_ROOM = 8

# The text at a path from the C file's folder, or None.
Opener = Callable[[str], str | None]


def no_headers(_path: str) -> None:
    return None


def read_c(path: Path) -> str:
    with reading(path):
        # The exact limit is on the text, but a file many times over the limit is not worth reading.
        if path.stat().st_size > 4 * LIMITS.source_bytes:
            raise Refusal(f"a C file may be at most {LIMITS.source_bytes // 1024} KiB", path.name)
        return path.read_text(encoding="utf-8-sig")


def on_disk(path: Path, options: ReadOptions) -> tuple[ReadOptions, Opener]:
    """For a command: the options with their paths from the file's folder, and what opens the files that it may."""
    home = Path(os.path.realpath(path.parent))
    folders = [Path(os.path.realpath(each)) for each in options.include_folders]
    for given, folder in zip(options.include_folders, folders, strict=True):
        if not folder.is_dir():
            raise Refusal("-I needs a folder, and this is none", given)
    contracts = os.path.relpath(os.path.realpath(options.contracts), home) if options.contracts else None

    def opened(relative: str) -> str | None:
        if relative == contracts:
            return read_c(Path(options.contracts or ""))
        real = Path(os.path.realpath(home / relative))
        allowed = any(real.is_relative_to(each) for each in (home, *folders))
        # Unlike Path's, this does not raise for a name that is too long.
        return read_c(real) if allowed and os.path.isfile(real) else None  # noqa: PTH113

    relative = tuple(os.path.relpath(each, home) for each in folders)
    return replace(options, include_folders=relative, contracts=contracts), opened


def among(files: Mapping[str, str]) -> Opener:
    """For an upload. A browser sends names without their folders, so `"lib/list.h"` may mean `list.h`."""
    return lambda path: files.get(path, None if is_standard(path) else files.get(posixpath.basename(path)))


@dataclass(frozen=True)
class Include:
    # With its brackets or quotes.
    header: str
    # Where the directive starts and ends.
    start: int
    end: int
    # None where it is built in, or was not found.
    file: SourceFile | None

    @property
    def is_missing(self) -> bool:
        return self.file is None and not is_standard(self.header[1:-1])


@dataclass
class HeaderSearch:
    sources: Sources
    folders: tuple[str, ...]
    opener: Opener
    # The files that are being read, outermost first.
    stack: list[SourceFile] = field(default_factory=list)
    # How much has been read, counting a file each time.
    size: int = 0
    _known: dict[str, SourceFile | None] = field(default_factory=dict)

    def find(self, header: str, *, onward: bool = False) -> SourceFile | None:
        """`onward` is for `#include_next`, which passes over the files that are being read."""
        name = header[1:-1]
        found = filter(None, (self.at(path, name) for path in self._candidates(name, quoted=header[0] == '"')))
        return next((each for each in found if not (onward and each in self.stack)), None)

    def at(self, path: str, name: str) -> SourceFile | None:
        if path not in self._known:
            text = self.opener(path)
            self._known[path] = None if text is None else self.sources.add(path, name, text)
        return self._known[path]

    def enter(self, file: SourceFile, line: int) -> None:
        self.size += 100 + file.end - file.start
        if len(self.stack) > MAX_DEPTH:
            raise Refusal(f"headers include each other past the limit of {MAX_DEPTH} levels", line=line)
        if self.size > HEADER_ROOM * LIMITS.source_bytes:
            raise Refusal(f"the headers pass the limit of {HEADER_ROOM * LIMITS.source_bytes:,} bytes", line=line)
        self.stack.append(file)

    def _candidates(self, name: str, *, quoted: bool) -> Iterator[str]:
        if name.isprintable():
            for folder in (*([posixpath.dirname(self.stack[-1].path)] if quoted else []), *self.folders):
                yield posixpath.normpath(posixpath.join(folder, name))
