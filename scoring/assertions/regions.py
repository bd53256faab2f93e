"""How a program's pointers, structs and grids are laid out over a scope's columns, which are integers and arrays."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

# A number, or the column that has it.
Width = int | str


@dataclass(frozen=True)
class Pointer:
    # The regions that it may point into.
    targets: tuple[str, ...]
    # The column of its offset. None where that is always 0.
    offset: str | None = None
    # The column that says which target it is in. None where there is no choice.
    selector: str | None = None
    # The selector's least value: 1, or 0 if it may be null, or -1 if it may have no value yet.
    lowest: int = 1
    # The dimensions of the row that it points to.
    widths: tuple[Width, ...] = ()
    # The integer type that it reads, where that is not the type of the elements.
    view: str = ""


@dataclass(frozen=True)
class Region:
    """A variable, a field or a piece of memory. A plain integer or array is just a column, and needs no region."""

    # Where its integers are. Those of a grid are laid end to end.
    column: str = ""
    # For a struct, the region of each field. In an array of structs, each field is an array.
    fields: Mapping[str, str] = field(default_factory=dict)
    pointer: Pointer | None = None
    # Its dimensions, outermost first. A length that only its columns know is 0.
    widths: tuple[Width, ...] = ()
    # Whether it is an array, or is within one.
    is_array: bool = False


def region_from(stored: Mapping[str, Any]) -> Region:
    """The inverse of `asdict`, by way of JSON."""

    def with_tuples(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: tuple(each) if isinstance(each, list) else each for name, each in values.items()}

    return Region(**with_tuples({**stored, "pointer": stored["pointer"] and Pointer(**with_tuples(stored["pointer"]))}))


def offset_column(pointer: str, array: str | None = None) -> str:
    """Given an array, it is the column that `pointer - array` means, and it prints in that way."""
    return f"offset({pointer}, {array})" if array else f"offset({pointer})"


def difference_in(column: str) -> tuple[str, str] | None:
    found = re.fullmatch(r"offset\((.+), (.+)\)", column)
    return (found[1], found[2]) if found else None


def field_name(struct: str, name: str) -> str:
    """The path to a field, as `paths` spells it."""
    if struct.startswith("*"):
        return f"({struct[1:]})->{name}" if struct.startswith("**") else f"{struct[1:]}->{name}"
    return f"{struct}.{name}"
