"""A scope's columns as players see them: a pointer is one value such as `s + 3`, and a grid has rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod

from scoring.assertions.addresses import INVALID, NULL
from scoring.assertions.regions import Pointer, Region, Width
from scoring.assertions.scope import Scope, State, Value, at, earlier
from scoring.integers import TYPES


def shown_value(value: Value) -> str:
    if isinstance(value, tuple):
        return f"[{' '.join(str(int(each)) for each in value)}]"
    return "" if value is None else str(int(value))


def heading_of(column: str) -> str:
    """The name under which a part of a pointer or of a grid is shown."""
    now, label = earlier(column) or (column, None)
    whole = re.fullmatch(r"(?:offset|base|flat)\((.+?)(?:, .*)?\)", now)
    return column if not whole else at(whole[1], label) if label else whole[1]


def values_in(shown: Mapping[str, str], scope: Scope) -> dict[str, Value]:
    """The columns of a row that was shown, as far as it has them."""
    values: dict[str, Value] = {}
    headings = [each for each in headings_of(scope) if each.name in shown and each.columns]
    # A pointer to a row needs the row's width, which is a column too.
    for each in sorted(headings, key=lambda each: each.kind == "pointer"):
        text = shown[each.name]
        if each.region and each.region.pointer:
            state = tuple(values.get(column.name) for column in scope.columns)
            values |= each.columns_of_pointer(each.region.pointer, text, state)
        elif text.startswith("["):
            values[each.columns[0]] = tuple(map(int, re.findall(r"-?\d+", text)))
        else:
            values[each.columns[0]] = int(text) if text else None
    return values


@dataclass(frozen=True)
class Heading:
    scope: Scope
    name: str
    # Those that its value is made from.
    columns: tuple[str, ...]
    # The pointer or the grid that it shows.
    region: Region | None = None
    label: str | None = None
    is_earlier: bool = False

    @property
    def kind(self) -> str:
        if self.region:
            return "pointer" if self.region.pointer else "grid"
        column = self.scope.column(self.name)
        is_text = column.high in (TYPES["char"].high, TYPES["unsigned char"].high)
        return "integer" if column.kind != "array" else "text" if is_text else "array"

    def text(self, state: State) -> str:
        if self.region and self.region.pointer:
            return self._pointer(self.region.pointer, state)
        value = state[self.scope.positions[self.columns[0]]]
        if self.region and isinstance(value, tuple):
            return _in_rows(value, self._widths(self.region.widths[1:], state))
        return shown_value(value)

    @property
    def targets(self) -> dict[str, list[str]]:
        """For a pointer, what its text may start with, and the headings that show the memory there."""
        pointer = self.region and self.region.pointer
        return {self._start(pointer, each): self._columns_in(each) for each in pointer.targets} if pointer else {}

    def columns_of_pointer(self, pointer: Pointer, text: str, state: State) -> dict[str, int]:
        """The inverse of `text`."""
        start, *shift = text.split()
        selector = (
            {"NULL": NULL, "unset": INVALID}.get(start)
            if start not in self.targets
            else [*self.targets].index(start) + 1
        )
        offset = int("".join(shift) or 0) * prod(self._widths(pointer.widths, state))
        values = [value or 0 for column, value in ((pointer.selector, selector), (pointer.offset, offset)) if column]
        return dict(zip(self.columns, values, strict=True))

    def _number(self, column: str, state: State) -> int:
        value = state[self.scope.positions[column]]
        assert isinstance(value, int)
        return value

    def _widths(self, widths: Sequence[Width], state: State) -> list[int]:
        return [max(1, each if isinstance(each, int) else self._number(each, state)) for each in widths]

    def _pointer(self, pointer: Pointer, state: State) -> str:
        selector, offset = (
            self._number(at(column, self.label) if self.label else column, state) if column else usual
            for column, usual in ((pointer.selector, max(pointer.lowest, len(pointer.targets))), (pointer.offset, 0))
        )
        selector = max(pointer.lowest, min(selector, len(pointer.targets)))
        if selector <= NULL:
            return "NULL" if selector == NULL else "unset"
        start, steps = (
            self._start(pointer, pointer.targets[selector - 1]),
            offset // prod(self._widths(pointer.widths, state)),
        )
        return start if start.startswith("&") and not steps else f"{start} {'-' if steps < 0 else '+'} {abs(steps)}"

    def _start(self, pointer: Pointer, name: str) -> str:
        """How a pointer to the start of this target is written."""
        region = self.scope.regions.get(name)
        if region.is_array if region else self.scope.column(name).kind == "array":
            return name + "[0]" * (len(region.widths) - len(pointer.widths) - 1 if region else 0)
        return name[1:] if name.startswith("*") else f"&{name}"

    def _columns_in(self, name: str) -> list[str]:
        region = self.scope.regions.get(name)
        if region and region.fields:
            return [each for inner in region.fields.values() for each in self._columns_in(inner)]
        return [name]


@lru_cache(maxsize=64)
def headings_of(scope: Scope) -> tuple[Heading, ...]:
    owners: dict[str, str] = {}
    without_columns = []
    for name, region in scope.regions.items():
        if region.pointer:
            owners |= dict.fromkeys(_columns_of(region), name)
            # One that stands for a single thing adds nothing to that thing's own columns.
            if not _columns_of(region) and region.pointer.targets != (f"*{name}",):
                without_columns.append(Heading(scope, name, (), region))
        elif region.column and region.column != name:
            owners[region.column] = name
    found: dict[str, Heading] = {}
    for column in scope.columns:
        now, label = (column.earlier and earlier(column.name)) or (column.name, None)
        heading = Heading(scope, column.name, (column.name,), is_earlier=column.earlier)
        if owner := owners.get(now):
            region = scope.regions[owner]
            parts = tuple(at(each, label) if label else each for each in _columns_of(region))
            if set(parts) <= scope.positions.keys():
                heading = Heading(scope, at(owner, label) if label else owner, parts, region, label, column.earlier)
        found.setdefault(heading.name, heading)
    return tuple(sorted([*found.values(), *without_columns], key=lambda each: each.is_earlier))


def _columns_of(region: Region) -> list[str]:
    parts = (region.pointer.selector, region.pointer.offset) if region.pointer else (region.column,)
    return [each for each in parts if each]


def _in_rows(values: tuple[int, ...], widths: Sequence[int]) -> str:
    if not widths:
        return shown_value(values)
    size = prod(widths)
    return f"[{' '.join(_in_rows(values[start : start + size], widths[1:]) for start in range(0, len(values), size))}]"
