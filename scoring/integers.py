"""C's integer types, with the sizes that gcc gives them on x86-64, and the other data model in their terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

Semantics = Literal["math", "wrap", "checked"]
SEMANTICS: tuple[Semantics, ...] = get_args(Semantics)
DataModel = Literal["LP64", "ILP32"]
DATA_MODELS: tuple[DataModel, ...] = get_args(DataModel)


@dataclass(frozen=True)
class IntegerType:
    name: str
    bits: int
    signed: bool

    @property
    def low(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def high(self) -> int:
        return self.low + (1 << self.bits) - 1

    def is_bounded(self, integers: Semantics) -> bool:
        """Whether its values stay in range. No arithmetic is done in a type narrower than `int`, so none overflows."""
        return integers != "math" or not self.signed or self.bits < TYPES["int"].bits

    def wrap(self, value: int) -> int:
        """The value that converting to this type gives."""
        if self.bits == 1:
            return int(value != 0)
        return (value - self.low) % (1 << self.bits) + self.low


TYPES = {
    each.name: each
    for each in (
        IntegerType("_Bool", 1, False),
        IntegerType("char", 8, True),
        IntegerType("unsigned char", 8, False),
        IntegerType("short", 16, True),
        IntegerType("unsigned short", 16, False),
        IntegerType("int", 32, True),
        IntegerType("unsigned int", 32, False),
        IntegerType("long", 64, True),
        IntegerType("unsigned long", 64, False),
        IntegerType("long long", 64, True),
        IntegerType("unsigned long long", 64, False),
    )
}


def type_named(words: Sequence[str]) -> IntegerType | None:
    """The type that C's words, such as `long unsigned int`, spell."""
    size = " ".join(word for word in words if word not in ("signed", "unsigned", "int")) or "int"
    return TYPES.get(f"unsigned {size}" if "unsigned" in words else size)


def in_model(name: str, data_model: DataModel) -> IntegerType:
    """The type that a key of `TYPES` means in a data model.

    Under ILP32, `long` holds just what `int` does, so it is `int`. No type's name then has two meanings in one process.
    """
    return TYPES[{"long": "int", "unsigned long": "unsigned int"}.get(name, name) if data_model == "ILP32" else name]
