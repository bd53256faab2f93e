"""A C file and its headers as one text, so that an offset or a line says which file it is in too.

The file comes first, and keeps its own offsets and lines. Each header follows once, under a heading.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass

from scoring.programs.form import heading


class HeaderLine(int):
    """A line of the whole text that is in a header. A message that holds it names the header, and its own line."""

    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.number} of {self.file}"


@dataclass(frozen=True)
class SourceFile:
    # From the C file's folder. Empty for the C file itself.
    path: str
    # As messages name it.
    name: str
    # Where it starts and ends in the whole text, and the line that it starts on.
    start: int
    end: int
    line: int


class Sources:
    def __init__(self, source: str) -> None:
        self.text = ""
        self.files: list[SourceFile] = []
        self._line_starts = [0]
        # Each token of a header asks for its line.
        self._latest = HeaderLine(0)
        self._append("", "", source)

    @property
    def main(self) -> SourceFile:
        return self.files[0]

    @property
    def headers(self) -> dict[str, str]:
        """The text of each, by its path."""
        return {each.path: self.text[each.start : each.end] for each in self.files[1:]}

    def add(self, path: str, name: str, text: str) -> SourceFile:
        self._extend(f"\n{heading(name)}\n")
        return self._append(path, name, text)

    def file_at(self, offset: int) -> SourceFile:
        """An offset less its file's `start` is the offset within that file."""
        return self.files[bisect_right(self.files, offset, key=lambda each: each.start) - 1]

    def line_at(self, offset: int) -> int:
        line = bisect_right(self._line_starts, offset)
        if offset <= self.main.end:
            return line
        if line != self._latest:
            file, self._latest = self.file_at(offset), HeaderLine(line)
            self._latest.file, self._latest.number = file.name, line - file.line + 1
        return self._latest

    def _append(self, path: str, name: str, text: str) -> SourceFile:
        self.files.append(SourceFile(path, name, len(self.text), len(self.text) + len(text), len(self._line_starts)))
        self._extend(text)
        return self.files[-1]

    def _extend(self, text: str) -> None:
        self._line_starts += [len(self.text) + match.end() for match in re.finditer(r"\r\n?|\n", text)]
        self.text += text
