"""Text added to a file as it is saved, and the unified diff of that."""

import difflib
import re
from bisect import bisect_left
from collections.abc import Iterable

_MARK = "\ufeff"


def as_read(saved: str) -> str:
    """What the front end sees of a file: no byte order mark, and one kind of line end."""
    return re.sub(r"\r\n?", "\n", saved.removeprefix(_MARK))


def with_insertions(saved: str, insertions: Iterable[tuple[int, str]]) -> str:
    """The offsets are those of `as_read`. New lines end as the file's first line does."""
    mark, ending = saved.startswith(_MARK), re.search(r"\r\n?|\n", saved)
    pairs = [found.start() - mark - number for number, found in enumerate(re.finditer("\r\n", saved))]
    pieces, done = [], 0
    for offset, text in sorted(insertions, key=lambda each: each[0]):
        place = offset + mark + bisect_left(pairs, offset)
        pieces += [saved[done:place], text.replace("\n", ending[0] if ending else "\n")]
        done = place
    return "".join([*pieces, saved[done:]])


def unified_diff(path: str, before: str, after: str) -> str:
    """It has no `diff --git` line, with which git would take the path from a repository's top and not from here."""
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", each) for each in (before, after))
    lines = difflib.unified_diff(old, new, _quoted(f"a/{path}"), _quoted(f"b/{path}"))
    return "".join(each if each.endswith("\n") else f"{each}\n\\ No newline at end of file\n" for each in lines)


def _quoted(path: str) -> str:
    if re.fullmatch(r"[\w./+-]+", path, re.ASCII):
        return path
    written = path.encode(errors="surrogateescape")
    return '"' + "".join(chr(x) if 32 <= x < 127 and chr(x) not in '"\\' else f"\\{x:03o}" for x in written) + '"'
