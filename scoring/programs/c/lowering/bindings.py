"""What a name in a C program can stand for, while it is being lowered."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pycparser import c_ast

from scoring.assertions.tree import Node, num
from scoring.integers import IntegerType
from scoring.programs.c.arithmetic import Typed

TABLE_HINT = "A table level can serve instead: `instrument` writes a copy of the file that records one."


@dataclass(frozen=True)
class Unsupported:
    """A type or a name that is refused only if the entry comes to use it."""

    cause: str

    @staticmethod
    def construct(plural: str) -> "Unsupported":
        return Unsupported(f"{plural} are not supported. {TABLE_HINT}")


FLOATS = Unsupported.construct("floating-point numbers")
UNIONS = Unsupported.construct("unions")
LINKED = Unsupported.construct("linked structures")
POINTER_ARRAYS = Unsupported.construct("arrays of pointers")
NUMBERS_AS_POINTERS = Unsupported.construct("pointers that are made from numbers")
INPUT_POINTERS = Unsupported.construct("pointers that come from a function with no body")
ADDRESSES = Unsupported.construct("addresses used as numbers, as in the alignment tests of word-at-a-time code,")
PUNNING = Unsupported.construct("pointers that read memory as another type, as in word-at-a-time copying,")
# Never shown: lowering starts again, with pointers that are more than names for arrays.
NOT_YET = Unsupported("this needs pointers or structs")
VOID = Unsupported("this has type void, so it has no value")


@dataclass(frozen=True)
class Incomplete(Unsupported):
    """A struct whose fields may be declared later, or a pointer to one."""

    tag: str = ""
    stars: int = 0


@dataclass(frozen=True)
class ArrayType:
    """An array, or a pointer."""

    element: "Type"
    length: c_ast.Node | None
    is_pointer: bool = False
    # The value of the length, once it has been measured.
    count: Node | None = None


@dataclass(frozen=True)
class StructType:
    fields: tuple[tuple[str, "Type"], ...]

    def field(self, name: str) -> "Type":
        return dict(self.fields)[name]


Type = IntegerType | ArrayType | StructType | Unsupported


def innermost(of: Type) -> tuple[Type, tuple[Node, ...]]:
    """What an array of arrays is made of, and its dimensions. A length that is not known counts as 0."""
    widths: list[Node] = []
    while isinstance(of, ArrayType) and not of.is_pointer:
        widths.append(of.count or num(0))
        of = of.element
    return of, tuple(widths)


def as_parameter(of: Type) -> Type:
    return ArrayType(of.element, None, is_pointer=True) if isinstance(of, ArrayType) else of


def integers_of(of: Type) -> IntegerType | None:
    """The elements of an array of integers, or what a pointer to them points to."""
    return of.element if isinstance(of, ArrayType) and isinstance(of.element, IntegerType) else None


@dataclass(frozen=True)
class Typedef:
    type: Type
    is_const: bool = False


@dataclass(frozen=True)
class Cell:
    """A source variable, and the program variable that holds it."""

    variable: str
    type: IntegerType
    # A `pointer` may be given memory from malloc. A `parameter` stands for an array that is someone else's. Once
    # the plan is general, there are none of either.
    kind: Literal["integer", "array", "pointer", "parameter"] = "integer"
    # True for globals and static locals.
    lasting: bool = False
    # The length of an array whose length is a constant.
    length: int | None = None

    @property
    def is_array(self) -> bool:
        return self.kind != "integer"


@dataclass(frozen=True)
class Compound:
    """A source variable that is more than a `Cell`. `storage` says how one is kept."""


# A term is an enumerator or a constant.
Binding = Cell | Compound | Typed | Typedef | Unsupported


def cells_among(names: Mapping[str, Binding]) -> dict[str, Cell]:
    return {name: each for name, each in names.items() if isinstance(each, Cell)}


def constants_in(names: Mapping[str, Binding]) -> dict[str, int]:
    return {name: each.node.number for name, each in names.items() if isinstance(each, Typed)}
