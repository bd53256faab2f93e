"""One point's rows, gathered from any kind of table and made into a loop."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from types import NoneType

from scoring.assertions.scope import Column, Scope, State
from scoring.errors import Refusal
from scoring.level import Loop, Row, SampledLevel
from scoring.limits import LIMITS
from scoring.tables.cells import Address, Ambiguous, Cell, Decimal, Null, Scaled, Text
from scoring.tables.names import usable_names

_SHOWN_GROUPS, _GROUP_ROWS = 4, 9
_MOST_SHAPES = 10_000
_INTEGERS = (int, Address, Scaled)


@dataclass(frozen=True)
class _Example:
    line: int
    text: str

    def __str__(self) -> str:
        return repr(self.text.strip() if len(self.text) <= 40 else f"{self.text[:40]}...")


def check_row_count(count: int, line: int) -> None:
    if count > LIMITS.table_rows:
        raise Refusal(f"the table is past the limit of {LIMITS.table_rows:,} rows", line=line)


def check_column_count(count: int, line: int) -> None:
    if count > LIMITS.table_columns:
        raise Refusal(f"{count:,} columns are past the limit of {LIMITS.table_columns:,}", line=line)


class PointRows:
    def __init__(self, name: str, headers: Sequence[str], line: int, pointers: Collection[str] = ()) -> None:
        for header, copies in Counter(headers).items():
            if header and copies > 1:
                raise Refusal(f"{copies} columns are named {header!r}. Give each a name of its own.", line=line)
        self.name, self.headers, self.pointers = name, list(headers), pointers
        # Why a column is left out, by its header.
        self.left_out: dict[str, str] = {}
        self.rows: list[tuple[Cell, ...]] = []
        self._places: list[int] = []
        self._shapes: set[tuple[type, ...]] = set()
        # For each column, the first cell of each type.
        self._examples: list[dict[type, _Example]] = [{} for _ in headers]

    def add(self, cells: tuple[Cell, ...], texts: Sequence[str], place: int, line: int) -> None:
        self.rows.append(cells)
        self._places.append(place)
        shape = tuple(map(type, cells))
        if shape not in self._shapes:
            if len(self._shapes) < _MOST_SHAPES:
                self._shapes.add(shape)
            for examples, kind, text in zip(self._examples, shape, texts, strict=True):
                if kind not in examples:
                    examples[kind] = _Example(line, text)

    def loop(self, number: int, notices: list[str]) -> Loop | None:
        """None where no column can be used."""
        columns = {}
        for position, name in enumerate(usable_names(self.headers)):
            header = self.headers[position]
            if column := self._column(position, name, notices):
                columns[position] = column
                if name != header:
                    notices.append(f"Column {repr(header) if header else position + 1} is called {name} here.")
        notices.extend(f"Column {header!r} is left out: it holds {why}." for header, why in self.left_out.items())
        if not columns:
            return None
        states = self._states(columns)
        shown = _shown(len(states))
        order = [*shown, *(index for index in range(len(states)) if index not in shown)]
        rows = tuple(Row(states[index], 0, self._places[index]) for index in order)
        return Loop(number, self.name, None, Scope(tuple(columns.values()), place=self.name), rows, len(shown))

    def _column(self, position: int, name: str, notices: list[str]) -> Column | None:
        header, examples = self.headers[position], self._examples[position]
        kinds = examples.keys() - {NoneType}
        if why := self._why_left_out(position):
            if header or kinds:
                self.left_out[header or name] = why
            return None
        gaps = NoneType in examples
        if header in self.pointers or (Null in kinds and kinds <= {Null, Address}):
            return Column(name, "pointer", may_be_missing=gaps)
        if Scaled in kinds:
            notices.append(f"In column {header!r}, numbers such as {examples[Scaled]} are taken as exact, not rounded.")
        if Null in kinds:
            notices.append(f"In column {header!r}, null is read as a missing value. Write pointers in hexadecimal.")
        return Column(name, "array" if tuple in kinds else "integer", may_be_missing=gaps or Null in kinds)

    def _why_left_out(self, position: int) -> str | None:
        """A stray cell among integers is a mistake in the file, and is refused rather than costing its column."""
        examples = self._examples[position]
        kinds = examples.keys() - {NoneType}
        if not kinds:
            return "no values"
        if Text in kinds:
            counts: Counter[type] = Counter(type(row[position]) for row in self.rows)
            if counts[Text] < sum(counts[kind] for kind in (*_INTEGERS, tuple)):
                raise self._stray(position, Text, "is not an integer. Correct it, or empty it if it is missing.")
            return "text"
        if Decimal in kinds:
            return f"numbers that are not integers, such as {examples[Decimal]} on line {examples[Decimal].line}"
        if Ambiguous in kinds:
            fix = "Write integers as plain digits, or remove the column if it holds fractions."
            raise self._stray(position, Ambiguous, f"is ambiguous. {fix}")
        if tuple in kinds and (integers := [kind for kind in _INTEGERS if kind in kinds]):
            later = max(tuple, integers[0], key=lambda kind: examples[kind].line)
            raise self._stray(position, later, "mixes arrays with integers. Write an array of one as [5].")
        return None

    def _stray(self, position: int, kind: type, complaint: str) -> Refusal:
        example = self._examples[position][kind]
        return Refusal(f"{example} in column {self.headers[position]!r} {complaint}", line=example.line)

    def _states(self, columns: dict[int, Column]) -> Sequence[State]:
        marked = any(examples.keys() & {Null, Address, Scaled} for examples in self._examples)
        if len(columns) == len(self.headers) and not marked:
            return self.rows  # type: ignore[return-value]

        def plain(cell: Cell, column: Column) -> Cell:
            if type(cell) is Null:
                return 0 if column.kind == "pointer" else None
            return int(cell) if isinstance(cell, int) else cell

        return [tuple(plain(row[at], column) for at, column in columns.items()) for row in self.rows]  # type: ignore[misc]


def _shown(count: int) -> dict[int, None]:
    """A few stretches of neighbouring rows from all over the table, in order."""
    if count <= _SHOWN_GROUPS * _GROUP_ROWS:
        return dict.fromkeys(range(count))
    starts = (group * count // _SHOWN_GROUPS for group in range(_SHOWN_GROUPS))
    return dict.fromkeys(start + step for start in starts for step in range(_GROUP_ROWS))


def table_level(name: str, points: Sequence[PointRows], notices: Sequence[str] = ()) -> SampledLevel:
    """A level of the points that have rows and columns. It has no loops if none does."""
    loops: list[Loop] = []
    said = list(notices)
    for point in points:
        if point.rows and (loop := point.loop(len(loops) + 1, said)):
            loops.append(loop)
        elif len(points) > 1:
            said.append(f"Point {point.name} is left out: it has no {'integer columns' if point.rows else 'rows'}.")
    return SampledLevel(name, tuple(loops), inputs=((),), notices=tuple(dict.fromkeys(said)))
