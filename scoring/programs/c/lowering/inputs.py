"""What the entry's pointers point to: its parameters, the globals that are inputs, and the pointers within those."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pycparser import c_ast

from scoring.assertions.addresses import ONE, every, start_of, times
from scoring.assertions.regions import field_name
from scoring.assertions.tree import Node, make, var, walk
from scoring.integers import TYPES, IntegerType
from scoring.programs.c.arithmetic import INT
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.access import Access
from scoring.programs.c.lowering.bindings import ArrayType, Cell, StructType, Type, innermost
from scoring.programs.c.lowering.contracts import SEPARATED, VALID, Contracts
from scoring.programs.c.lowering.draft import ArraySite, Draft, InputSite
from scoring.programs.c.lowering.expressions import Expressions
from scoring.programs.c.lowering.objects import Objects
from scoring.programs.c.lowering.pointers import stride
from scoring.programs.c.lowering.storage import Key, Located, Origin, Stored, Struct, TypedPointer
from scoring.programs.c.syntax import Function, descendants
from scoring.programs.form import LENGTH_LABEL, Assume, Choose

NO_OVERLAP = "Arrays are assumed not to overlap."
NOT_NULL = "Pointers that are inputs are assumed not to be null."
_NULLS = frozenset({"\\null", "NULL"})
_OF_STRINGS = ("strlen", "wcslen", "valid_string", "valid_read_string")


@dataclass(frozen=True)
class Given:
    """A pointer that is an input."""

    # As an assertion would name it: `s`, `v->data` or `*p`.
    name: str
    place: Located
    # The declaration that it is, or that it is reached from.
    node: c_ast.Decl
    # The length in that declaration, as in `int a[n]`.
    length: c_ast.Node | None = None

    @property
    def key(self) -> Key:
        return id(self.node), self.name


@dataclass
class EntryInputs:
    draft: Draft
    objects: Objects
    access: Access
    expressions: Expressions
    contracts: Contracts
    made: int = 0

    def pointers_in(self, name: str, place: Located, node: c_ast.Decl) -> Iterator[Given]:
        of, [storage] = place.type, place.at.targets
        if isinstance(of, ArrayType) and of.is_pointer:
            yield Given(name, place, node)
        for field in storage.fields if isinstance(storage, Struct) and not storage.is_array else ():
            yield from self.pointers_in(field_name(name, field), self.access.field(place, field, node), node)

    def point(self, function: Function | None, pointers: list[Given]) -> None:
        """Structs come first, as the lengths of arrays may depend on their fields."""
        by_name = {each.name: each for each in pointers}
        for names, is_ordered in self.contracts.shared_arrays(function, list(by_name)) if function else ():
            self._share([by_name.pop(name) for name in names], is_ordered)
        waiting = deque(sorted(by_name.values(), key=lambda each: not isinstance(_pointee(each), StructType)))
        while waiting:
            given = waiting.popleft()
            self.draft.notice(NOT_NULL)
            name, place = self._object(function, given)
            self.access.store(given.place, TypedPointer(place.at, _pointee(given)), given.node)
            waiting += self.pointers_in(name, place, given.node)
            self.made += 1
        if self.made > 1 or (
            self.made and any(isinstance(each, Cell | Stored) for each in self.objects.names.globals.values())
        ):
            self.draft.notice(NO_OVERLAP)

    def known_length(self, function: Function | None, name: str, declared: c_ast.Node | None) -> Node | None:
        for predicates in (VALID, (SEPARATED,)):
            if function and (length := self.contracts.length_in_contract(function, name, *predicates)):
                if any(node.op == "strlen" for node in walk(length)):
                    # That string may not be made yet. The range is assumed later, like any other precondition.
                    return None
                self.draft.notice(f"The array {name} is taken to end where its {predicates[0]} range does.")
                return length
        if declared:
            self.draft.notice(f"The array {name} is taken to have the length in its declaration.")
            return self.expressions.value(declared).node
        return None

    def any_length(self, name: str, line: int, is_string: bool = False, is_noticed: bool = True) -> Node:
        if is_string:
            self.draft.notice(f"{name} is taken to be a string: an array of any length whose last element is 0.")
        elif is_noticed:
            self.draft.notice(f"The array {name} may have any length. A \\valid precondition would give it one.")
        self.draft.emit(Choose(line, chosen := self.draft.temporary(INT), f"{LENGTH_LABEL}{name})"))
        self.draft.emit(Assume(line, make(">=", var(chosen), int(is_string))))
        return var(chosen)

    def may_be_string(self, function: Function | None, node: c_ast.Decl, element: Type) -> bool:
        """Whether it is a pointer to characters, of which no precondition says more than that it is not null."""
        is_wide = any(getattr(each, "names", None) == ["wchar_t"] for each in descendants(node))
        is_text = element == TYPES["char"] or (is_wide and isinstance(element, IntegerType))
        is_described = any(_NULLS.isdisjoint(words) for words in _requirements_of(function, node.name))
        return is_text and self.draft.unit.options.strings and not is_described

    def is_said_to_be_string(self, function: Function | None, name: str) -> bool:
        """As in `requires strlen(s) < 10`."""
        wanted = re.findall(r"\w+|->|\S", f"({name}")
        return any(
            word in _OF_STRINGS and list(words[at + 1 : at + 1 + len(wanted)]) == wanted
            for words in _requirements_of(function, wanted[-1])
            for at, word in enumerate(words)
        )

    def _share(self, group: list[Given], is_ordered: bool) -> None:
        """They may be anywhere in one array. What the contract asks of them is assumed later, like any precondition."""
        first, pointers, line = group[0], self.access.pointers, self.draft.line(group[0].node)
        self.draft.plan.traits.add(("indexed", first.key))
        _, array = self._object(None, replace(first, length=None), is_alone=False)
        related = tuple(each.name for each in group)
        self.draft.inputs[-1] = replace(self.draft.inputs[-1], pointers=related, at_start=is_ordered)
        for given in group:
            at = array.at
            if given is not first or not is_ordered:
                self.draft.emit(Choose(line, offset := self.draft.temporary(INT), f"the offset of {given.name}"))
                at = at.moved(times(var(offset), stride(_pointee(given))))
                self.draft.emit(
                    Assume(line, every(make("<=", 0, var(offset)), make("<=", at.offset, pointers.end(at))))
                )
            self.access.store(given.place, TypedPointer(at, _pointee(given)), given.node)
        names = ", ".join(each.name for each in group)
        start = f", which starts at {first.name}" * is_ordered
        self.draft.notice(
            f"The contract relates {names}, so they are taken to point into one array of any length{start}."
        )
        self.made += 1

    def _object(self, function: Function | None, given: Given, is_alone: bool = True) -> tuple[str, Located]:
        plan, name, node, line = self.draft.plan, given.name, given.node, self.draft.line(given.node)
        element, is_untyped = _pointee(given), False
        if element == bindings.VOID:
            element, is_untyped = self.objects.untyped(given.key)
        is_bytes = isinstance(element, IntegerType) and element.bits == 8
        length = self.known_length(function, name, given.length)
        if is_said := isinstance(element, IntegerType) and self.is_said_to_be_string(function, name):
            plan.traits.add(("string", given.key))
        may_be_string = is_alone and length is None and (is_said or self.may_be_string(function, node, element))
        is_string = may_be_string and plan.knows("string", given.key)
        is_array = is_bytes or may_be_string or bool(innermost(element)[1])
        if length is None and (is_array or plan.knows("indexed", given.key)):
            length = self.any_length(name, line, is_string, is_noticed=is_alone)
        elif length is None:
            self.draft.notice(f"{name} is taken to point to one object, and not into an array.")
        of = element if length is None or (length == ONE and not is_array) else ArrayType(element, None, count=length)
        label = f"*{name}" if of is element else name
        whole = self.objects.create(Origin(given.key, label, "input", is_untyped=is_untyped), of, node)
        self.objects.fill(whole, of, node, label, zeroed=False)
        if length and isinstance(whole, Cell) and whole.is_array and not innermost(element)[1]:
            self.draft.arrays.append(ArraySite(node, name, replace(whole, kind="parameter"), length, {}))
        if may_be_string and isinstance(whole, Cell):
            self.draft.possible_strings[whole.variable] = given.key
            last = make("index", var(whole.variable), make("-", make("len", var(whole.variable)), 1))
            self.draft.emit(*[Assume(line, make("==", last, 0))] * is_string)
        is_void = _pointee(given) == bindings.VOID
        self.draft.inputs.append(
            InputSite((name,), whole, element, None if of is element else length, is_string, is_void)
        )
        return label, Located(start_of(whole), of, is_whole=True)


def _requirements_of(function: Function | None, name: str) -> list[tuple[str, ...]]:
    clauses = function.clauses if function else ()
    return [each.words for each in clauses if each.keyword == "requires" and name in each.words]


def _pointee(given: Given) -> Type:
    assert isinstance(given.place.type, ArrayType)
    return given.place.type.element
