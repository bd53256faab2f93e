"""The first values of structs and grids, from braces that may be left out and from designators."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from pycparser import c_ast

from scoring.assertions.addresses import times
from scoring.assertions.tree import num
from scoring.integers import IntegerType
from scoring.programs.c.arithmetic import constant
from scoring.programs.c.literals import string_elements
from scoring.programs.c.lowering.access import Access
from scoring.programs.c.lowering.bindings import ArrayType, StructType, Type, Unsupported
from scoring.programs.c.lowering.draft import Draft
from scoring.programs.c.lowering.expressions import Expressions
from scoring.programs.c.lowering.pointers import NULL_POINTER, stride
from scoring.programs.c.lowering.storage import Located, Operand, Slot, Storage, Struct
from scoring.programs.c.syntax import is_text

# From an object to a part of it: the number of a field or of an element, at each level.
Steps = tuple[int, ...]
Entries = list[tuple[Steps, Operand]]


@dataclass
class Initialisers:
    draft: Draft
    access: Access
    expressions: Expressions

    def entries(self, of: Type, init: c_ast.Node) -> Entries:
        if not isinstance(init, c_ast.InitList):
            return list(self._placed(of, (), init))
        found: Entries = []
        path: Steps | None = (0,) if _has_parts(of) else ()
        if len(init.exprs) == 1 and is_text(init.exprs[0]) and _takes_text(of):
            path = ()
        for item in init.exprs:
            if isinstance(item, c_ast.NamedInitializer):
                path, item = self._designated(of, item), item.expr
            if path is None:
                break
            if isinstance(item, c_ast.InitList):
                found += [((*path, *steps), value) for steps, value in self.entries(_type_at(of, path), item)]
            elif not isinstance(_type_at(of, path), Unsupported):
                placed = list(self._placed(of, path, item))
                found += placed
                is_string = is_text(item) and _takes_text(_type_at(of, placed[0][0][:-1]))
                path = placed[0][0][:-1] if is_string else placed[0][0]
            path = _following(of, path)
        return found

    def completed(self, of: Type, entries: Entries, node: c_ast.Node) -> Type:
        """An array with no length has as many elements as it is given."""
        if not entries:
            raise self.draft.refusal(f'the array "{getattr(node, "name", "")}" has no length', node)
        assert isinstance(of, ArrayType)
        return replace(of, count=num(max(steps[0] for steps, _ in entries) + 1))

    def write(self, whole: Located, entries: Entries, node: c_ast.Node) -> None:
        """All else is 0 or null. A pointer is cleared only if it has to be, as it may then be null ever after."""
        [storage], objects = whole.at.targets, self.access.pointers.objects
        objects.fill(storage, whole.type, node, "", zeroed=True, with_pointers=False)
        given = {steps for steps, _ in entries}
        for steps in _pointers_within(whole.type, storage):
            if not any(steps[:length] in given for length in range(len(steps) + 1)):
                entries = [(steps, NULL_POINTER), *entries]
        for steps, value in entries:
            place: Located | None = whole
            for step in steps:
                place = place and self._part(place, step, node)
            if place:
                self.access.store(place, value, node)

    def _part(self, place: Located, step: int, node: c_ast.Node) -> Located | None:
        of = place.type
        if isinstance(of, StructType):
            name, inner = of.fields[step]
            return None if isinstance(inner, Unsupported) else self.access.field(place, name, node)
        assert isinstance(of, ArrayType)
        if of.count is None or of.count.op != "int":
            raise self.draft.refusal("this array has first values, so its lengths must be constants", node)
        return (
            Located(place.at.moved(times(num(step), stride(of.element))), of.element)
            if step < of.count.number
            else None
        )

    def _placed(self, of: Type, path: Steps, item: c_ast.Node) -> Iterator[tuple[Steps, Operand]]:
        """Without braces, a value goes to the first part that can take it."""
        text = string_elements(item.value) if is_text(item) else None
        while text and _has_parts(_type_at(of, path)):
            if _takes_text(_type_at(of, path)):
                yield from (((*path, at), constant(code)) for at, code in enumerate(text[1]))
                return
            path += (0,)
        value = self.expressions.evaluate(item)
        while _has_parts(here := _type_at(of, path)) and not (isinstance(value, Located) and value.type == here):
            path += (0,)
        yield path, value

    def _designated(self, of: Type, item: c_ast.NamedInitializer) -> Steps:
        path: Steps = ()
        for designator in item.name:
            here = _type_at(of, path)
            if isinstance(here, StructType) and getattr(designator, "name", None) in dict(here.fields):
                path += (list(dict(here.fields)).index(designator.name),)
            elif isinstance(here, ArrayType) and not here.is_pointer:
                path += (self.expressions.fixed(getattr(designator, "expr", designator), "an index").node.number,)
            else:
                raise self.draft.refusal("this designator names no field or element", item.expr)
        return path


def _pointers_within(of: Type, storage: Storage | None) -> Iterator[Steps]:
    if isinstance(storage, Slot):
        yield ()
    elif isinstance(of, StructType) and isinstance(storage, Struct):
        for place, (name, inner) in enumerate(of.fields):
            yield from ((place, *steps) for steps in _pointers_within(inner, storage.fields.get(name)))


def _has_parts(of: Type) -> bool:
    return bool(of.fields) if isinstance(of, StructType) else isinstance(of, ArrayType) and not of.is_pointer


def _takes_text(of: Type) -> bool:
    return isinstance(of, ArrayType) and not of.is_pointer and isinstance(of.element, IntegerType)


def _type_at(of: Type, path: Steps) -> Type:
    for step in path:
        assert isinstance(of, StructType | ArrayType)
        of = of.fields[step][1] if isinstance(of, StructType) else of.element
    return of


def _following(of: Type, path: Steps) -> Steps | None:
    while path:
        outer = _type_at(of, path[:-1])
        if isinstance(outer, StructType):
            has_more = path[-1] + 1 < len(outer.fields)
        else:
            count = outer.count if isinstance(outer, ArrayType) else None
            has_more = count is None or count.op != "int" or path[-1] + 1 < count.number
        if has_more:
            return (*path[:-1], path[-1] + 1)
        path = path[:-1]
    return None
