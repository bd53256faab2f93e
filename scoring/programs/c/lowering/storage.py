"""Where a C object is kept: in integer and array variables of the program."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from scoring.assertions.addresses import ONE, PointerValue, times
from scoring.assertions.tree import Node
from scoring.programs.c.arithmetic import Typed
from scoring.programs.c.lowering.bindings import Cell, Compound, StructType, Type, Unsupported, innermost

# Names an object alike in every pass of lowering.
Key = Hashable


@dataclass
class Habits:
    """What a declaration's pointer ever does, in any call of its function. Its loops then have the same columns."""

    # As for a `PointerValue`.
    lowest: int = 1
    chooses: bool = False
    moves: bool = False
    # Whether it may point into one field of an array of structs.
    is_confined: bool = False
    is_pointed_to: bool = False


@dataclass(eq=False)
class Slot:
    """A pointer variable. One that is always at the start of one array needs no variable of the program at all."""

    name: str
    habits: Habits
    # For its selector, its offset, and the start and the width of its span.
    variables: tuple[str, ...]
    targets: list["Storage"] = field(default_factory=list)

    @property
    def selector(self) -> str | None:
        return self.variables[0] if self.habits.chooses or self.habits.lowest < 1 else None

    @property
    def offset(self) -> str | None:
        return self.variables[1] if self.habits.moves else None

    @property
    def span(self) -> tuple[str, ...]:
        return self.variables[2:] if self.habits.is_confined else ()


@dataclass(eq=False)
class Struct:
    """One struct, or an array of them, in which each field is an array."""

    type: StructType
    is_array: bool
    fields: dict[str, "Storage"] = field(default_factory=dict)
    refused: dict[str, Unsupported] = field(default_factory=dict)


Storage = Cell | Slot | Struct


@dataclass(frozen=True)
class Stored(Compound):
    """A variable that is a pointer, a struct, or an array of structs or of arrays."""

    storage: Storage
    type: Type


@dataclass(frozen=True)
class Origin:
    """Where an object comes from, which says how long it lives and what may be done to it."""

    key: Key
    name: str
    kind: Literal["variable", "stack", "heap", "literal", "input"]
    # How many blocks are open around it, or 0 if it outlasts them all.
    depth: int = 0
    # Whether nothing has yet said what its elements are, as for a `void *`.
    is_untyped: bool = False

    @property
    def is_lasting(self) -> bool:
        """Whether there is one of it for the whole run."""
        return self.kind in ("literal", "input") or (self.kind == "variable" and not self.depth)


@dataclass(frozen=True)
class TypedPointer:
    at: PointerValue[Storage]
    to: Type


@dataclass(frozen=True)
class Located:
    """What can be read or assigned to. It is also the value of a struct."""

    at: PointerValue[Storage]
    type: Type
    # Whether it is all of a variable, rather than a row or a field within an array.
    is_whole: bool = False


Operand = Typed | TypedPointer | Located


def is_many(storage: Storage) -> bool:
    return not isinstance(storage, Slot) and storage.is_array


def parts_of(storage: Storage) -> Iterator[Storage]:
    yield storage
    for inner in storage.fields.values() if isinstance(storage, Struct) else ():
        yield from parts_of(inner)


def leaves_of(storage: Storage, path: str = "", scale: Node = ONE) -> Iterator[tuple[str, Cell | Slot, Node]]:
    """Each integer, array or pointer in it: its path, and how many of it there are in each of the outermost."""
    if not isinstance(storage, Struct):
        yield path, storage, scale
        return
    for name, inner in storage.fields.items():
        yield from leaves_of(inner, f"{path}.{name}", times(scale, *innermost(storage.type.field(name))[1]))
