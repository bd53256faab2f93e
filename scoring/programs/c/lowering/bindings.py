"""What a name in a C program can stand for, while it is being lowered."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pycparser import c_ast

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
STRUCTS = Unsupported.construct("structs and unions")
POINTERS = Unsupported.construct("pointers, other than to the start of an integer array,")
MATRICES = Unsupported.construct("arrays of more than one dimension")
VOID = Unsupported("this has type void, so it has no value")


@dataclass(frozen=True)
class ArrayType:
    element: IntegerType
    length: c_ast.Node | None
    is_pointer: bool = False


Type = IntegerType | ArrayType | Unsupported


@dataclass(frozen=True)
class Typedef:
    type: Type
    is_const: bool = False


@dataclass(frozen=True)
class Cell:
    """A source variable, and the program variable that holds it."""

    variable: str
    type: IntegerType
    # A `pointer` may be given memory from malloc. A `parameter` stands for an array that is someone else's.
    kind: Literal["integer", "array", "pointer", "parameter"] = "integer"
    # True for globals and static locals.
    lasting: bool = False
    # The length of an array whose length is a constant.
    length: int | None = None

    @property
    def is_array(self) -> bool:
        return self.kind != "integer"


# A term is an enumerator or a constant.
Binding = Cell | Typed | Typedef | Unsupported


def cells_among(names: Mapping[str, Binding]) -> dict[str, Cell]:
    return {name: each for name, each in names.items() if isinstance(each, Cell)}


def constants_in(names: Mapping[str, Binding]) -> dict[str, int]:
    return {name: each.node.number for name, each in names.items() if isinstance(each, Typed)}
