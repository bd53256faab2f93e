"""What an assertion at one loop, or at a function's entry or exit, may speak of."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from scoring.assertions.definitions import Definitions
from scoring.assertions.regions import Region
from scoring.integers import DataModel

# An integer, an array, or a table's missing value.
Value = int | tuple[int, ...] | None
# One value a column, in the scope's order.
State = tuple[Value, ...]
Point = Literal["loop", "entry", "exit"]


@dataclass(frozen=True)
class Column:
    """One value of a row. Its name is what a player types: `n`, `dctx->magic`, `orig(n)`, `\\at(n, Pre)`.

    A table's pointer is an integer that is 0 when null. Where a trace has both an array `a` and its pointer, the
    pointer's column is `address(a)`. A program's pointer is integer columns, as the scope's `regions` say.
    """

    name: str
    kind: Literal["integer", "array", "pointer"] = "integer"
    # The range that its type holds it to (for an array, each element). None where it is unbounded.
    low: int | None = None
    high: int | None = None
    # False where the loop cannot write to it.
    changes: bool = True
    # True for the `\\at` columns, which players may name but are not shown.
    earlier: bool = False
    may_be_missing: bool = False


def at(name: str, label: str) -> str:
    """The name of the column that holds a variable's earlier value."""
    return f"\\at({name}, {label})"


def earlier(column: str) -> tuple[str, str] | None:
    """The variable and the label, where a column's name is that of an earlier value. A trace's `orig` is `Pre`."""
    found = re.fullmatch(r"\\at\((.*), (\w+)\)|orig\((.*)\)", column)
    return (found[1] or found[3], found[2] or "Pre") if found else None


@dataclass(frozen=True)
class Scope:
    columns: tuple[Column, ...]
    # The file's own macros, enumerators and constants.
    constants: Mapping[str, int] = field(default_factory=dict)
    # How error messages name this place.
    place: str = "loop 1"
    # It says what a cast to `long` means.
    data_model: DataModel = field(default="LP64", kw_only=True)
    # A program's pointers, structs and grids, and what they point into, by name.
    regions: Mapping[str, Region] = field(default_factory=dict, kw_only=True)
    # For arrays that may be one and the same, a number for the memory that each is, in each call of the function.
    identities: Mapping[str, tuple[int, ...]] = field(default_factory=dict, kw_only=True)
    # The file's own predicates and logic functions.
    definitions: Definitions = field(default_factory=dict, kw_only=True)
    # Where there are some, the C type of each variable or of its elements, which chooses among those of one name.
    types: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    point: Point = field(default="loop", kw_only=True)
    # For an entry or an exit: its function, and whether that may be called again before it has returned.
    function: str = field(default="", kw_only=True)
    is_recursive: bool = field(default=False, kw_only=True)

    @property
    def comes_round(self) -> bool:
        """Whether a run could come here for ever, so that termination needs a measure here."""
        return self.point == "loop" or (self.point == "entry" and self.is_recursive)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        # A scope is part of the key of every compiled assertion.
        return hash(self.columns)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column.name: position for position, column in enumerate(self.columns)}

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset({*self.positions, *self.constants, *self.regions})

    def column(self, name: str) -> Column:
        return self.columns[self.positions[name]]
