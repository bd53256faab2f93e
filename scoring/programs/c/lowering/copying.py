"""The functions of string.h and wchar.h that write. Each changes a whole range of an array in one step."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from scoring.assertions.addresses import ONE, ZERO, compare, denied, in_one_array, minus, one_of, plus, start_of, times
from scoring.assertions.tree import Node
from scoring.integers import TYPES
from scoring.programs.c.arithmetic import constant, size_of
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.bindings import ArrayType, Cell, Type
from scoring.programs.c.lowering.draft import Mark, jump_unless
from scoring.programs.c.lowering.heap import Heap
from scoring.programs.c.lowering.pointers import NULL_POINTER
from scoring.programs.c.lowering.storage import Located, Slot, Storage, TypedPointer, leaves_of
from scoring.programs.c.lowering.strings import HERE, At, Strings
from scoring.programs.form import Assign, Fill

# Given an integer or array of the destination, its path there, its scale, and an offset from where the writing starts.
Source = Callable[[Cell, str, Node, Node], Node]


@dataclass
class Copying(Strings):
    """Counts are in elements, which for memcpy, memmove and memset may be any integers or structs."""

    heap: Heap

    def memmove(self, to: At, source: At, count: Node) -> TypedPointer:
        self.need_room(source, count)

        def copied(cell: Cell, path: str, scale: Node, offset: Node) -> Node:
            part: At = source.mapped(lambda each: next(leaf for at, leaf, _ in leaves_of(each) if at == path))
            return self.at(replace(part, span=None), plus(times(source.offset, scale), offset), cell.type)

        if any(isinstance(leaf, Slot) for each in (*to.targets, *source.targets) for _, leaf, _ in leaves_of(each)):
            raise self.draft.refusal(bindings.Unsupported.construct("copies of pointers as bytes"), self.node)
        self._write(to, count, copied)
        return TypedPointer(to, bindings.VOID)

    def memcpy(self, to: At, source: At, count: Node) -> TypedPointer:
        if self.draft.arithmetic.integers == "checked":
            ends = (compare("<=", plus(a.offset, count), b.offset) for a, b in ((to, source), (source, to)))
            apart = one_of([denied(in_one_array(to, source, lambda a, b: a == b)), *ends])
            self.draft.need(apart, "no copy between ranges that overlap", self.node)
        return self.memmove(to, source, count)

    def mempcpy(self, to: At, source: At, count: Node) -> TypedPointer:
        return replace(self.memcpy(to, source, count), at=to.moved(count))

    def memset(self, to: At, byte: Node, count: Node) -> TypedPointer:
        arithmetic = self.draft.arithmetic

        def repeated(cell: Cell, *_: object) -> Node:
            value = constant(byte.number) if byte.op == "int" else arithmetic.stored(byte, self.character)
            if cell.type.bits > self.character.bits:
                widest, ones = TYPES["unsigned long long"], int("01" * size_of(cell.type), 16)
                value = arithmetic.convert(value, TYPES["unsigned char"])
                value = arithmetic.binary("*", arithmetic.convert(value, widest), constant(ones, widest))
            return arithmetic.convert(value, cell.type, explicit=True).node

        self._write(to, count, repeated, clears=byte == ZERO)
        return TypedPointer(to, bindings.VOID)

    def bzero(self, to: At, count: Node) -> None:
        self.memset(to, ZERO, count)

    def stpcpy(self, to: At, source: At) -> TypedPointer:
        length = self.length(source)
        self.memcpy(to, source, plus(length, ONE))
        return self.pointer(to, plus(to.offset, length))

    def strcpy(self, to: At, source: At) -> TypedPointer:
        return replace(self.stpcpy(to, source), at=to)

    def stpncpy(self, to: At, source: At, count: Node) -> TypedPointer:
        length = self.strnlen(source, count).node
        self.memcpy(to, source, length)
        self.bzero(to.moved(length), minus(count, length))
        return self.pointer(to, plus(to.offset, length))

    def strncpy(self, to: At, source: At, count: Node) -> TypedPointer:
        return replace(self.stpncpy(to, source, count), at=to)

    def strcat(self, to: At, source: At) -> TypedPointer:
        return replace(self.stpcpy(to.moved(self.length(to)), source), at=to)

    def strncat(self, to: At, source: At, most: Node) -> TypedPointer:
        self._put(to.moved(self.length(to)), source, self.strnlen(source, most).node)
        return self.pointer(to, to.offset)

    def strdup(self, source: At, most: Node | None = None) -> TypedPointer:
        length = self.length(source) if most is None else self.strnlen(source, most).node
        to = start_of(self.heap.new(self.node, ArrayType(self.character, None, count=plus(length, ONE)), zeroed=True))
        self.memmove(to, source, length)
        return self.pointer(to, ZERO)

    strndup = strdup

    def _put(self, to: At, source: At, length: Node) -> None:
        self.memcpy(to, source, length)
        self.bzero(to.moved(length), ONE)

    def _write(self, to: At, count: Node, value: Source, clears: bool = False) -> None:
        self.need_room(to, count)
        line, past = self.draft.line(self.node), self.draft.label()
        # Nothing at all may be written even at the end of a single object, or to a literal.
        self.draft.emit(*jump_unless(line, compare(">", count, ZERO), past))
        for target in self.access.each_target(to, self.node):
            for path, leaf, scale in leaves_of(target):
                start = times(to.offset, scale)
                if isinstance(leaf, Slot):
                    if not clears:
                        raise self.draft.refusal(bindings.NUMBERS_AS_POINTERS, self.node)
                    self.access.store(
                        Located(start_of(leaf), ArrayType(bindings.VOID, None, True)), NULL_POINTER, self.node
                    )
                elif leaf.is_array:
                    each = value(leaf, path, scale, minus(HERE, start))
                    self.draft.emit(Fill(line, leaf.variable, start, plus(start, times(count, scale)), each))
                else:
                    self.draft.emit(Assign(line, leaf.variable, value(leaf, path, scale, ZERO)))
        self.draft.emit(Mark(past))


def element_of(storage: Storage) -> Type:
    """The type of one element of it."""
    if isinstance(storage, Slot):
        return ArrayType(bindings.VOID, None, is_pointer=True)
    return storage.type
