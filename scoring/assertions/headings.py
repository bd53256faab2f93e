"""A scope's columns as players see them: a pointer is one value such as `s + 3`, and a grid has rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod

from scoring.assertions.addresses import NULL
from scoring.assertions.regions import Pointer, Region, Width
from scoring.assertions.scope import Scope, State, Value, at, earlier


def shown_value(value: Value) -> str:
    if isinstance(value, tuple):
        return f"[{' '.join(str(int(each)) for each in value)}]"
    return "" if value is None else str(int(value))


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
        return "array" if self.scope.column(self.name).kind == "array" else "integer"

    def text(self, state: State) -> str:
        if self.region and self.region.pointer:
            return self._pointer(self.region.pointer, state)
        value = state[self.scope.positions[self.columns[0]]]
        if self.region and isinstance(value, tuple):
            return _in_rows(value, self._widths(self.region.widths[1:], state))
        return shown_value(value)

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
        name = pointer.targets[selector - 1]
        region = self.scope.regions.get(name)
        is_array = region.is_array if region else self.scope.column(name).kind == "array"
        if region and len(region.widths) > len(pointer.widths) + 1:
            name += "[0]" * (len(region.widths) - len(pointer.widths) - 1)
        steps = offset // prod(self._widths(pointer.widths, state))
        shift = f" {'-' if steps < 0 else '+'} {abs(steps)}"
        if is_array or name.startswith("*"):
            return f"{name.removeprefix('*')}{shift}"
        return f"&{name}{shift * bool(steps)}"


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
