"""The declarations of Daikon's trace format, version 2."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from scoring.errors import Refusal

_INTEGER_TYPES = frozenset({"int", "boolean", "long", "short", "byte", "char"})
_MOST_LINES_A_RECORD = 200_000

# The number of its first line, and its lines.
Record = tuple[int, list[str]]


@dataclass
class DeclaredVariable:
    name: str
    representation: str = ""
    # A constant's value is in the declaration, and not in the samples.
    constant: str | None = None

    @property
    def is_pointer(self) -> bool:
        return self.representation == "hashcode"

    @property
    def is_array(self) -> bool:
        return self.representation.endswith("[]")

    @property
    def why_left_out(self) -> str | None:
        element = self.representation.removesuffix("[]")
        if element in _INTEGER_TYPES or self.is_pointer:
            return None
        return {"double": "numbers that are not integers", "hashcode": "arrays of pointers"}.get(element, "text")


@dataclass
class Declaration:
    name: str
    line: int = field(compare=False)
    variables: list[DeclaredVariable]


def records(lines: Iterable[str]) -> Iterator[Record]:
    """The runs of lines between empty ones, less comments."""
    start, record = 0, list[str]()
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if not line:
            if record:
                yield start, record
                record = []
        elif record or not line.startswith(("#", "//")):
            if not record:
                start = number
            elif len(record) >= _MOST_LINES_A_RECORD:
                raise Refusal(f"a record is past the limit of {_MOST_LINES_A_RECORD:,} lines", line=start)
            record.append(line)
    if record:
        yield start, record


def is_heading(record: Record) -> bool:
    """Whether it only describes the file. One that describes a file of another version is refused."""
    line, lines = record
    versions = [each.split()[-1] for each in lines if each.startswith("decl-version")] if len(lines) < 10 else []
    if lines[0] in ("DECLARE", "VarComparability") or set(versions) - {"2.0"}:
        raise Refusal(
            "only version 2 of Daikon's format is read. Record the trace with a current front end.", line=line
        )
    return lines[0].startswith(("decl-version", "input-language", "var-comparability", "ListImplementors"))


def declaration(record: Record) -> Declaration:
    start, lines = record
    variables: list[DeclaredVariable] = []
    for line in lines[1:]:
        word, *rest = line.split(maxsplit=1)
        value = "".join(rest)
        if word == "variable":
            variables.append(DeclaredVariable(value))
        elif word == "rep-type" and variables:
            variables[-1].representation = value
        elif word == "constant" and variables:
            variables[-1].constant = value
    for variable in variables:
        if not variable.representation:
            raise Refusal(f"variable {variable.name[:40]!r} has no rep-type", line=start)
    return Declaration(lines[0].removeprefix("ppt").strip(), start, variables)


def length_header(name: str) -> str:
    """The column for the length of an array whose elements are left out. Daikon's facts speak of it."""
    return f"{header_of(name)}_length"


def unescaped(name: str) -> str:
    return re.sub(r"\\([_\\])", lambda escape: " " if escape[1] == "_" else "\\", name)


def header_of(name: str) -> str:
    """An array is `a[..]` in a trace, `a[]` in Daikon's output, and `a` to a player."""
    return unescaped(name).replace("[..]", "").replace("[]", "")
