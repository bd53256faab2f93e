"""How many bytes a type takes, as gcc lays it out."""

from scoring.assertions.tree import Node
from scoring.errors import Refusal
from scoring.integers import IntegerType
from scoring.programs.c.arithmetic import Arithmetic, Typed, constant, size_of
from scoring.programs.c.lowering.bindings import ArrayType, StructType, Type, innermost


def bytes_of(of: Type, arithmetic: Arithmetic, line: int) -> Typed:
    """The type's lengths must have been measured."""
    element, widths = innermost(of)
    total = constant(element_size(element, arithmetic, line), arithmetic.size)
    for width in reversed(widths):
        total = arithmetic.binary("*", _as_size(width, arithmetic), total)
    return total


def element_size(of: Type, arithmetic: Arithmetic, line: int) -> int:
    return _size_and_alignment(of, arithmetic, line)[0]


def offset_of(struct: StructType, field: str, arithmetic: Arithmetic, line: int) -> int:
    end = 0
    for name, inner in struct.fields:
        size, alignment = _size_and_alignment(inner, arithmetic, line)
        end += -end % alignment
        if name == field:
            break
        end += size
    return end


def _as_size(count: Node, arithmetic: Arithmetic) -> Typed:
    size = arithmetic.size
    return constant(count.number, size) if count.op == "int" else Typed(count, size, (0, size.high // 8))


def _size_and_alignment(of: Type, arithmetic: Arithmetic, line: int) -> tuple[int, int]:
    word = size_of(arithmetic.size)
    if isinstance(of, IntegerType):
        return size_of(of), min(size_of(of), word)
    if isinstance(of, ArrayType):
        if of.is_pointer:
            return word, word
        size, alignment = _size_and_alignment(of.element, arithmetic, line)
        return size * (of.count.number if of.count else 0), alignment
    if not isinstance(of, StructType):
        raise Refusal(of.cause, line=line)
    end, widest = 0, 1
    for _, inner in of.fields:
        size, alignment = _size_and_alignment(inner, arithmetic, line)
        end, widest = end + -end % alignment + size, max(widest, alignment)
    return end + -end % widest, widest
