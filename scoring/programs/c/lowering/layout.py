"""The variables in scope at a place, as columns. What a pointer points into is among them, in scope or not."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count

from scoring.assertions.regions import Pointer, Region, Width, field_name, offset_column
from scoring.assertions.tree import Node
from scoring.integers import TYPES, IntegerType
from scoring.programs.c.lowering.bindings import ArrayType, Binding, Cell, Type, innermost
from scoring.programs.c.lowering.storage import Slot, Storage, Stored, Struct, is_many

_VARIABLES = (Cell, Stored)


@dataclass
class Columns:
    cells: dict[str, Cell] = field(default_factory=dict)
    regions: dict[str, Region] = field(default_factory=dict)
    # What each name that a pointer may point into stands for. Two names may stand for one thing.
    objects: dict[str, object] = field(default_factory=dict)


def columns_of(names: Mapping[str, Binding], wide: IntegerType, apart: bool = False) -> Columns:
    """With `apart`, each pointer has columns of its own for what it points into, even where another shows that too."""
    layout = _Arrangement(names, wide, apart)
    for name, each in layout.variables.items():
        if isinstance(each, Cell):
            layout.columns.cells[name], layout.columns.objects[name] = each, each.variable
        else:
            layout.add(name, each.storage, each.type, (), outlives=False)
    return layout.columns


def identities_of(copies: list[Mapping[str, object]]) -> dict[str, tuple[int, ...]]:
    """For `Scope.identities`, from the `objects` of each copy of a place."""
    numbers = [{each: number for number, each in enumerate(objects.values())} for objects in copies]
    uses = [Counter(objects.values()) for objects in copies]
    return {
        name: tuple(known[objects[name]] for known, objects in zip(numbers, copies, strict=True))
        for name in copies[0]
        if any(used[objects[name]] > 1 for used, objects in zip(uses, copies, strict=True))
    }


class _Arrangement:
    def __init__(self, names: Mapping[str, Binding], wide: IntegerType, apart: bool) -> None:
        self.names, self.wide, self.apart, self.columns = names, wide, apart, Columns()
        # The name of each object that has one so far.
        self.named: dict[Storage, str] = {}
        self.open: dict[Storage, str] = {}
        self.variables = {name: each for name, each in names.items() if isinstance(each, _VARIABLES)}
        self.integers = {each.variable: name for name, each in self.variables.items() if isinstance(each, Cell)}
        for name, each in self.variables.items():
            self.reserve(name, each if isinstance(each, Cell) else each.storage)

    def reserve(self, name: str, storage: Storage) -> None:
        self.named.setdefault(storage, name)
        for inner, kept in storage.fields.items() if isinstance(storage, Struct) else ():
            self.reserve(field_name(name, inner), kept)

    def add(self, name: str, storage: Storage, of: Type, outer: tuple[Width, ...], outlives: bool) -> None:
        """`outer` is (0,) for an array that a pointer points into, whose type is then that of one element."""
        self.reserve(name, storage)
        self.open[storage] = name
        if isinstance(storage, Slot):
            self.pointer(name, storage, of.element if isinstance(of, ArrayType) else of, outlives)
        else:
            self.holder(name, storage, of, outer, outlives)
        self.columns.objects.setdefault(name, storage.variable if isinstance(storage, Cell) else storage)
        self.open.pop(storage, None)

    def holder(self, name: str, storage: Cell | Struct, of: Type, outer: tuple[Width, ...], outlives: bool) -> None:
        counts, is_field = innermost(of)[1], outer == (1,)
        if is_field:
            widths = self.widths(name, counts)
        else:
            widths = (0, *self.widths(name, counts if outer else counts[1:])) if storage.is_array else ()
        if isinstance(storage, Struct):
            fields = {each: field_name(name, each) for each in storage.fields}
            self.columns.regions[name] = Region("", fields, None, widths, storage.is_array)
            for each, kept in storage.fields.items():
                self.add(fields[each], kept, storage.type.field(each), (1,) * storage.is_array, outlives)
            return
        column = f"flat({name})" if len(widths) > 1 and not is_field else name
        self.columns.cells[column] = replace(storage, lasting=True) if outlives else storage
        if column != name or is_field:
            self.columns.regions[name] = Region(column, {}, None, widths, True)

    def pointer(self, name: str, slot: Slot, to: Type, outlives: bool) -> None:
        element, counts = innermost(to)
        differs = any(isinstance(each, Cell) and each.type != element for each in slot.targets)
        view = element.name if isinstance(element, IntegerType) and differs else ""
        is_simple = len(slot.targets) == 1 and not slot.selector
        known = self.open if self.apart else self.named
        is_fixed = is_simple and not (slot.offset or view)
        # A variable that always stands for one array lends that its name.
        lends = is_fixed and name.isidentifier() and not slot.habits.is_pointed_to
        if lends and slot.targets[0] not in known and is_many(slot.targets[0]):
            return self.add(name, slot.targets[0], to, (0,), outlives=True)
        self.columns.regions[name] = Region()
        targets = []
        for each in slot.targets:
            if not (target := known.get(each)):
                target = f"*{name}" if is_fixed and not is_many(each) else self.fresh(name)
                self.add(target, each, to, (0,) * is_many(each), outlives=True)
            targets.append(target)
        region = self.columns.regions.get(targets[0]) if is_simple else None
        is_difference = is_simple and is_many(slot.targets[0]) and not counts and self.is_flat(targets[0], region)
        selector = slot.selector and f"base({name})"
        offset = slot.offset and offset_column(name, targets[0] if is_difference else None)
        for column, variable, of in ((selector, slot.selector, TYPES["char"]), (offset, slot.offset, self.wide)):
            if column and variable:
                self.columns.cells[column] = Cell(variable, of, lasting=outlives)
        pointer = Pointer(tuple(targets), offset, selector, slot.habits.lowest, self.widths(name, counts), view)
        self.columns.regions[name] = Region(pointer=pointer)
        return None

    def is_flat(self, name: str, region: Region | None) -> bool:
        """Whether its name is a pointer to its first element. One that is not laid out yet may turn out not to be."""
        if region:
            return region.widths == (0,)
        return name in self.columns.cells or isinstance(self.names.get(name), Cell)

    def widths(self, name: str, counts: tuple[Node, ...]) -> tuple[Width, ...]:
        def width(place: int, each: Node) -> Width:
            if each.op == "int":
                return each.number
            if each.name not in self.integers:
                self.integers[each.name] = column = f"width({name}, {place})"
                self.columns.cells[column] = Cell(each.name, self.wide)
            return self.integers[each.name]

        return tuple(width(place, each) for place, each in enumerate(counts, 1))

    def fresh(self, pointer: str) -> str:
        """`s0` for the array that `s` moves through, and `data` for that of `v->data`."""
        word = re.findall(r"\w+", pointer)[-1]
        stem = word + "_" * word[-1].isdigit()
        taken = (self.names, self.columns.objects, self.columns.regions)
        names = chain([word], (f"{stem}{number}" for number in count()))
        return next(name for name in names if not any(name in each for each in taken))
