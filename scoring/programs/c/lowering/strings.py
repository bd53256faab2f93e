"""The functions of string.h and wchar.h that only read. Each is one search, so none adds a loop to the level."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pycparser import c_ast

from scoring.assertions.addresses import NO_VALUE, NULL, ONE, ZERO, PointerValue, chosen, compare, every, minus, plus
from scoring.assertions.formulas import for_all, for_some
from scoring.assertions.tree import Node, make, var
from scoring.integers import TYPES, IntegerType
from scoring.programs.c.arithmetic import INT, Typed
from scoring.programs.c.lowering.access import OUTSIDE, Access
from scoring.programs.c.lowering.bindings import Cell
from scoring.programs.c.lowering.characters import C_LOCALE, in_case
from scoring.programs.c.lowering.draft import Draft
from scoring.programs.c.lowering.storage import Storage, TypedPointer
from scoring.programs.form import POSITION, Find

At = PointerValue[Storage]

HERE = var(POSITION)
DIFFERENCE = "strcmp and the like are taken to give the difference of the first bytes that differ, as glibc does."
UNTERMINATED = "no string without its terminating 0"


@dataclass
class Strings:
    """One call. Its pointers are to characters, and its arguments are safe from what it writes."""

    draft: Draft
    access: Access
    node: c_ast.Node
    # `char`, or `int` for the wide functions.
    character: IntegerType

    def at(self, string: At, offset: Node, of: IntegerType | None = None) -> Node:
        """The character at this offset in the pointer's array."""
        return self.access.element(replace(string, offset=offset), of or self.character)

    def beside(self, string: At, leader: At, of: IntegerType | None = None) -> Node:
        """The character that is as far from `string` as the search is from `leader`."""
        return self.at(string, plus(string.offset, minus(HERE, leader.offset)), of)

    def end(self, string: At) -> Node:
        return plus(*string.span) if string.span else self.access.pointers.end(string)

    def need_room(self, memory: At, count: Node) -> None:
        first = memory.span[0] if memory.span else ZERO
        inside = every(compare("<=", first, memory.offset), compare("<=", plus(memory.offset, count), self.end(memory)))
        if self.draft.arithmetic.integers != "checked":
            inside = chosen(compare("==", count, ZERO), every(), every(memory.is_in_an_array, inside))
        self.draft.need(every(memory.guard, compare("<=", ZERO, count), inside), OUTSIDE, self.node)

    def length(self, string: At) -> Node:
        def measured(cell: Storage) -> Node:
            assert isinstance(cell, Cell)
            if cell.is_array:
                return make("strlen", var(cell.variable), string.offset)
            return chosen(make("==", self.at(string, string.offset), 0), ZERO, NO_VALUE)

        length = self.access.memory.pinned(self.size(string.pick(measured)), self.node).node
        if string.span:
            self.draft.need(
                every(string.within_span, make("<", plus(string.offset, length), self.end(string))),
                UNTERMINATED,
                self.node,
            )
        return length

    def size(self, count: Node) -> Typed:
        arithmetic = self.draft.arithmetic
        return Typed(count, arithmetic.size, (0, arithmetic.difference.high))

    def find(self, start: Node, stop: Node, condition: Node) -> Node:
        found = self.draft.temporary(self.draft.arithmetic.difference)
        self.draft.emit(Find(self.draft.line(self.node), found, start, stop, condition))
        return var(found)

    def scan(self, string: At, count: Node | None, condition: Node) -> Node:
        """The offset of the first character that meets the condition. With no count, one must before the array ends."""
        return self.find(
            string.offset, plus(self.end(string), ONE) if count is None else plus(string.offset, count), condition
        )

    def pointer(self, string: At, offset: Node, is_found: Node | None = None) -> TypedPointer:
        found = replace(string, offset=offset)
        if is_found is not None:
            held = self.access.memory.pinned(Typed(is_found, INT, (0, 1)), self.node).node
            found = self.access.pointers.either(make("!=", held, 0), found, PointerValue(null=every(), lowest=NULL))
        return TypedPointer(found, self.character)

    def strlen(self, string: At) -> Typed:
        return self.size(self.length(string))

    def strnlen(self, string: At, most: Node) -> Typed:
        return self.size(minus(self.scan(string, most, make("==", self.at(string, HERE), 0)), string.offset))

    def memchr(self, memory: At, wanted: Node, count: Node) -> TypedPointer:
        found = self.scan(memory, count, make("==", self.at(memory, HERE), wanted))
        return self.pointer(memory, found, make("<", found, plus(memory.offset, count)))

    def memrchr(self, memory: At, wanted: Node, count: Node) -> TypedPointer:
        last = plus(memory.offset, minus(count, ONE))
        back = self.find(ZERO, count, make("==", self.at(memory, minus(last, HERE)), wanted))
        return self.pointer(memory, minus(last, back), make("<", back, count))

    def strchrnul(self, string: At, wanted: Node) -> TypedPointer:
        here = self.at(string, HERE)
        return self.pointer(string, self.scan(string, None, make("||", make("==", here, wanted), make("==", here, 0))))

    def strchr(self, string: At, wanted: Node) -> TypedPointer:
        found = self.strchrnul(string, wanted).at.offset
        return self.pointer(string, found, make("==", self.at(string, found), wanted))

    def strrchr(self, string: At, wanted: Node) -> TypedPointer:
        return self.memrchr(string, wanted, plus(self.length(string), ONE))

    def strspn(self, string: At, accepted: At) -> Typed:
        found = self.scan(string, None, make("!", self._is_among(self.at(string, HERE), accepted, ZERO)))
        return self.size(minus(found, string.offset))

    def strcspn(self, string: At, rejected: At) -> Typed:
        return self.size(minus(self._first_of(string, rejected), string.offset))

    def strpbrk(self, string: At, wanted: At) -> TypedPointer:
        found = self._first_of(string, wanted)
        return self.pointer(string, found, make("!=", self.at(string, found), 0))

    def strstr(self, haystack: At, needle: At) -> TypedPointer:
        whole, part, k = self.length(haystack), self.length(needle), self._variable()
        same = make("==", self.at(haystack, plus(HERE, k)), self.at(needle, plus(needle.offset, k)))
        starts = plus(minus(whole, part), ONE)
        found = self.scan(haystack, starts, for_all(k, ZERO, part, same))
        return self.pointer(haystack, found, make("<", found, plus(haystack.offset, starts)))

    def memcmp(self, left: At, right: At, count: Node) -> Typed:
        self.need_room(left, count)
        self.need_room(right, count)
        return self._compared(left, right, count, ends_at_zero=False)

    def strcmp(self, left: At, right: At, most: Node | None = None) -> Typed:
        return self._compared(left, right, most, ends_at_zero=True)

    def strcasecmp(self, left: At, right: At, most: Node | None = None) -> Typed:
        self.draft.notice(C_LOCALE)
        return self._compared(left, right, most, ends_at_zero=True, folded=lambda code: in_case("lower", code))

    strncmp, strncasecmp = strcmp, strcasecmp

    def _compared(
        self,
        left: At,
        right: At,
        count: Node | None,
        ends_at_zero: bool,
        folded: Callable[[Node], Node] = lambda code: code,
    ) -> Typed:
        is_wide = self.character.bits > 8
        of = self.character if is_wide else TYPES["unsigned char"]
        # Whether two differ is the same under either sign, and is simpler to say in the arrays' own.
        own = self.character if ends_at_zero else of
        differ = make("!=", folded(self.at(left, HERE, own)), folded(self.beside(right, left, own)))
        found = self.scan(
            left, count, make("||", differ, make("==", self.at(left, HERE, own), 0)) if ends_at_zero else differ
        )
        mine = folded(self.at(left, found, of))
        theirs = folded(self.at(right, plus(right.offset, minus(found, left.offset)), of))
        result = make("-", make(">", mine, theirs), make("<", mine, theirs)) if is_wide else make("-", mine, theirs)
        self.draft.notice("wcscmp and the like are taken to give -1, 0 or 1." if is_wide else DIFFERENCE)
        if count is not None:
            result = chosen(make("<", found, plus(left.offset, count)), result, ZERO)
        return self.access.memory.pinned(Typed(result, INT, (-255, 255)), self.node)

    def _first_of(self, string: At, characters: At) -> Node:
        return self.scan(string, None, self._is_among(self.at(string, HERE), characters, ONE))

    def _is_among(self, code: Node, characters: At, with_end: Node) -> Node:
        stop, k = plus(plus(characters.offset, self.length(characters)), with_end), self._variable()
        # The character is read even where there is none to compare it with.
        return make(
            "&&", make("==", code, code), for_some(k, characters.offset, stop, make("==", self.at(characters, k), code))
        )

    def _variable(self) -> Node:
        return var(f"k'{self.draft.label()}")
