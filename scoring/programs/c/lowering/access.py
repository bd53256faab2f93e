"""Reading and writing through a pointer, which may be in any of several objects, or in none."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

from pycparser import c_ast

from scoring.assertions.addresses import (
    INVALID,
    NULL,
    ZERO,
    PointerValue,
    chosen,
    compare,
    denied,
    every,
    first_that_holds,
    selected,
    start_of,
    times,
)
from scoring.assertions.tree import FALSE, TRUE, Node, free_names, make, num, var
from scoring.integers import IntegerType
from scoring.programs.c.arithmetic import INT, Typed, flag
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.bindings import ArrayType, Cell, StructType, Type, Unsupported, innermost
from scoring.programs.c.lowering.draft import Draft, Mark, Note, jump_unless
from scoring.programs.c.lowering.lifetimes import Lifetimes
from scoring.programs.c.lowering.memory import Lvalue, Memory
from scoring.programs.c.lowering.pointers import Pointers, stride
from scoring.programs.c.lowering.storage import (
    Located,
    Operand,
    Slot,
    Storage,
    Stored,
    Struct,
    TypedPointer,
    is_many,
)
from scoring.programs.form import Assign, Jump

MAX_TARGETS = 100
OUTSIDE = "no index outside its array"


def located(binding: Cell | Stored) -> Located:
    if isinstance(binding, Stored):
        return Located(start_of(binding.storage), binding.type, is_whole=True)
    count = make("len", var(binding.variable)) if binding.length is None else num(binding.length)
    of = ArrayType(binding.type, None, count=count) if binding.is_array else binding.type
    return Located(start_of(binding), of, is_whole=True)


@dataclass
class Access:
    draft: Draft
    lifetimes: Lifetimes
    memory: Memory
    pointers: Pointers

    def load(self, place: Located, node: c_ast.Node) -> Operand:
        """An array gives a pointer to its first element, and a struct its own place."""
        of, at = place.type, place.at
        if isinstance(of, Unsupported):
            raise self.draft.refusal(of, node)
        if isinstance(of, StructType):
            return place
        if isinstance(of, ArrayType) and not of.is_pointer:
            self.draft.need_general(node)
            is_row = not place.is_whole and of.count is not None
            return TypedPointer(at.into_row(stride(of)) if is_row else at, of.element)
        self.verify(at, node)
        if isinstance(of, IntegerType):
            return self.draft.arithmetic.stored(self.element(at, of), of)
        values = [(when, self._pointer_in(each, node)) for when, each in at.cases] or [
            (TRUE, PointerValue(lowest=INVALID))
        ]
        self.draft.need(every(at.is_in_an_array, compare("==", at.offset, ZERO), at.guard), OUTSIDE, node)
        held = reduce(lambda rest, case: self.pointers.either(case[0], case[1], rest), values[:-1], values[-1][1])
        return self.pointers.converted(TypedPointer(held, bindings.VOID), of.element, node)

    def element(self, at: PointerValue[Storage], of: IntegerType) -> Node:
        """The integer there, with no check but that it has no value outside an array."""

        def read(cell: Storage) -> Node:
            assert isinstance(cell, Cell)
            held = self.draft.arithmetic.stored(at.element(var(cell.variable), cell.is_array), cell.type)
            return held.node if cell.type == of else self.draft.arithmetic.convert(held, of, explicit=True).node

        return at.pick(read)

    def store(self, place: Located, value: Operand, node: c_ast.Node, name: str = "") -> None:
        of, at = place.type, place.at
        if isinstance(of, StructType):
            return self._copy(place, value, node)
        if isinstance(of, Unsupported) or (isinstance(of, ArrayType) and not of.is_pointer):
            raise self.draft.refusal(of if isinstance(of, Unsupported) else "cannot assign to an array", node)
        if isinstance(of, ArrayType):
            pointer = self.pointers.converted(value, of.element, node)
            for slot in self.each_target(at, node):
                assert isinstance(slot, Slot)
                self._assign(slot, pointer.at, node)
            return None
        term = self.as_number(value, of, node)
        if len(at.cases) != 1:
            term = self.memory.pinned(term, node)
        for cell in self.each_target(at, node):
            assert isinstance(cell, Cell)
            index = chosen(at.within_span, at.offset, num(-1)) if cell.is_array else None
            seen = term if cell.type == of else self.draft.arithmetic.convert(term, of)
            self.memory.write(Lvalue(cell, index), seen, node, name)
        return None

    def as_number(self, value: Operand, of: IntegerType | None, node: c_ast.Node) -> Typed:
        if isinstance(value, Typed):
            return value
        if isinstance(value, TypedPointer) and of and of.bits == 1:
            return flag(denied(value.at.null))
        is_pointer = isinstance(value, TypedPointer)
        raise self.draft.refusal(bindings.ADDRESSES if is_pointer else "a struct is used as a number", node)

    def field(self, struct: Located, name: str, node: c_ast.Node) -> Located:
        of, at = struct.type, struct.at
        if not isinstance(of, StructType) or name not in dict(of.fields):
            raise self.draft.refusal(of if isinstance(of, Unsupported) else f'this has no field "{name}"', node)

        def inner(outer: Storage) -> Storage:
            assert isinstance(outer, Struct)
            if name in outer.refused:
                raise self.draft.refusal(outer.refused[name], node)
            return outer.fields[name]

        at_start = compare("==", at.offset, ZERO)
        guard = every(at.within_span, *(chosen(when, at_start, TRUE) for when, each in at.cases if not is_many(each)))
        moved = replace(at.mapped(inner), offset=times(at.offset, stride(of.field(name))), span=None, guard=guard)
        return Located(moved, of.field(name), is_whole=guard == TRUE and not any(map(is_many, at.targets)))

    def address(self, place: Located, node: c_ast.Node) -> TypedPointer:
        at = place.at
        if at.span is None and self.draft.plan.interleaved.intersection(at.targets):
            at = replace(at, span=(at.offset, stride(place.type)))
        if at.offset != ZERO:
            self.pointers.check_formed(at, node)
        return TypedPointer(self.pointers.loosened(at), place.type)

    def verify(self, at: PointerValue[Storage], node: c_ast.Node) -> None:
        """Under `checked` this names the fault, where reading or writing there would only lack a value."""
        if self.draft.arithmetic.integers == "checked":
            self.draft.need(denied(at.null), "no null dereference", node)
            if at.lowest == INVALID:
                self.draft.need(at.is_in_an_array, "no use of a pointer that has no value", node)
            alone = [when for when, each in at.cases if not is_many(each)]
            inside = every(at.guard, compare("==", at.offset, ZERO))
            self.draft.need(every(*(chosen(when, inside, TRUE) for when in alone)), OUTSIDE, node)
        alive = (chosen(when, self.lifetimes.is_alive(each), TRUE) for when, each in at.cases)
        self.draft.need(every(*alive), "no use of memory that is freed or out of scope", node)

    def each_target(self, at: PointerValue[Storage], node: c_ast.Node) -> Iterator[Storage]:
        """For a write. What is emitted for a target runs only if the pointer is in that one."""
        self.verify(at, node)
        line, checked = self.draft.line(node), self.draft.arithmetic.integers == "checked"
        if not checked:
            self.draft.need(at.is_in_an_array, OUTSIDE, node)
        past = self.draft.label() if len(at.cases) > 1 else 0
        for place, (when, target) in enumerate(at.cases, 1):
            if onward := place < len(at.cases) and self.draft.label():
                self.draft.emit(*jump_unless(line, when, onward))
            if not (checked or is_many(target)):
                self.draft.need(every(at.within_span, compare("==", at.offset, ZERO)), OUTSIDE, node)
            if self.memory.is_literal(target) and (checked or self.draft.plan.is_general):
                self.draft.need(FALSE, "no write to a string literal", node)
            yield target
            if onward:
                self.draft.emit(Jump(line, past), Mark(onward))
        if past:
            self.draft.emit(Mark(past))

    def pinned(self, at: PointerValue[Storage], node: c_ast.Node) -> PointerValue[Storage]:
        """The pointer's value now, safe from what is assigned later."""

        def number(term: Node) -> Node:
            arithmetic = self.draft.arithmetic
            return self.memory.pinned(arithmetic.stored(term, arithmetic.difference), node).node

        def test(condition: Node) -> Node:
            if condition in (TRUE, FALSE):
                return condition
            return make("!=", self.memory.pinned(Typed(condition, INT, (0, 1)), node).node, 0)

        cases = tuple((test(when), each) for when, each in at.cases)
        span = at.span and (number(at.span[0]), number(at.span[1]))
        return PointerValue(cases, number(at.offset), test(at.null), at.lowest, span, test(at.guard))

    def _pointer_in(self, slot: Storage, node: c_ast.Node) -> PointerValue[Storage]:
        assert isinstance(slot, Slot)
        self.draft.emit(Note("read", slot, self.draft.line(node)))
        return _held(slot)

    def _assign(self, slot: Slot, given: PointerValue[Storage], node: c_ast.Node) -> None:
        at, line = self.pointers.loosened(given), self.draft.line(node)
        self.draft.need(at.guard, OUTSIDE, node)
        self._learn(slot, at, node)
        held, values = _held(slot), dict[str, Node]()
        # `p++` leaves the selector alone, so a loop does not forget it.
        stays = (at.cases, at.null) == (held.cases, held.null) and held.lowest < len(held.cases)
        if slot.selector and not stays:
            numbers = [(when, num(slot.targets.index(each) + 1)) for when, each in at.cases]
            last = numbers.pop()[1] if numbers and at.lowest == 1 else num(NULL)
            last = chosen(at.null, last, num(INVALID)) if at.lowest == INVALID else last
            values[slot.selector] = first_that_holds(numbers, last)
        if slot.offset:
            values[slot.offset] = at.offset
        if slot.span:
            values |= dict(zip(slot.span, self.pointers.spanned(at).span or (), strict=True))
        values = {name: value for name, value in values.items() if value != var(name)}
        for place, (name, value) in enumerate(values.items()):
            if not free_names(value).isdisjoint(list(values)[:place]):
                values[name] = self.memory.pinned(Typed(value, self.draft.arithmetic.difference, None), node).node
        self.draft.emit(*(Assign(line, *each) for each in values.items()), Note("set", slot, line))

    def _learn(self, slot: Slot, at: PointerValue[Storage], node: c_ast.Node) -> None:
        plan, habits = self.draft.plan, slot.habits
        before = replace(habits), len(slot.targets)
        slot.targets += [each for each in at.targets if each not in slot.targets]
        if len(slot.targets) > MAX_TARGETS:
            raise self.draft.refusal(
                f'the objects that "{slot.name}" may point to pass the limit of {MAX_TARGETS}', node
            )
        habits.lowest = min(habits.lowest, at.lowest)
        habits.chooses |= len(slot.targets) > 1
        habits.moves |= at.offset != ZERO
        habits.is_confined |= at.span is not None
        plan.has_changed |= before != (habits, len(slot.targets))
        for inner in (each.habits for each in at.targets if isinstance(each, Slot)):
            plan.has_changed |= not inner.is_pointed_to
            inner.is_pointed_to = True
        for origin in map(plan.origin, at.targets):
            plan.labels.setdefault(origin.key, slot.name)
            if origin.depth > plan.origin(slot).depth:
                plan.learn("mortal", origin.key)

    def _copy(self, place: Located, value: Operand, node: c_ast.Node) -> None:
        if not isinstance(value, Located) or value.type != place.type:
            raise self.draft.refusal("a struct can only be given another of its type", node)
        to, source = (replace(each, at=self.pinned(each.at, node)) for each in (place, value))
        for mine, theirs in zip(self._leaves(to, node), self._leaves(source, node), strict=True):
            self.draft.spend(node)
            self.store(mine, self.load(theirs, node), node)

    def _leaves(self, place: Located, node: c_ast.Node) -> Iterator[Located]:
        element, widths = innermost(place.type)
        if widths:
            for index in range(times(*widths).number):
                yield from self._leaves(Located(place.at.moved(num(index)), element), node)
        elif isinstance(element, StructType):
            for name, inner in element.fields:
                if _is_kept(inner):
                    yield from self._leaves(self.field(place, name, node), node)
        else:
            yield place


def _is_kept(of: Type) -> bool:
    element = innermost(of)[0]
    if isinstance(element, StructType):
        return any(_is_kept(inner) for _, inner in element.fields)
    return not isinstance(element, Unsupported)


def _held(slot: Slot) -> PointerValue[Storage]:
    selector, offset = (var(each) if each else None for each in (slot.selector, slot.offset))
    at = selected(slot.targets, selector, slot.habits.lowest, offset or ZERO)
    return replace(at, span=(var(slot.span[0]), var(slot.span[1]))) if slot.span else at
