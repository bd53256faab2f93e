"""The places in memory that an assertion names, and what is in them, as terms over a scope's columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from scoring.assertions.addresses import (
    ONE,
    ZERO,
    PointerValue,
    chosen,
    compare,
    either,
    every,
    selected,
    start_of,
    times,
)
from scoring.assertions.bounds import SPLIT_IT
from scoring.assertions.notation.mistakes import complaint, did_you_mean, quoted
from scoring.assertions.regions import Region, Width
from scoring.assertions.scope import Scope
from scoring.assertions.tree import FALSE, Node, make, num, var

# Pointers that are chosen by conditions repeat those conditions, so nesting them multiplies their size.
_LARGEST = 100_000


class Target(NamedTuple):
    region: str
    # The label of the `\at` that it is read at, if that is not now.
    label: str | None = None


@dataclass(frozen=True)
class Reference:
    """A place, such as `*p` or `m[i]`, or a pointer to one."""

    address: PointerValue[Target]
    # The dimensions of the place.
    widths: tuple[Node, ...] = ()
    view: str = ""
    is_pointer: bool = False

    @property
    def stride(self) -> Node:
        return times(*self.widths)


def check_size(node: Node, size: int) -> None:
    if size > max(_LARGEST, 4 * node.size):
        raise complaint(node, "with its pointers written out, this is past the limit of size.", SPLIT_IT)


def at_label(node: Node, label: str | None) -> Node:
    return Node("at", (node,), label, node.span) if label and node.op not in ("int", "true", "false") else node


class Places:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def region(self, target: Target) -> Region:
        if found := self.scope.regions.get(target.region):
            return found
        is_array = self.scope.column(target.region).kind == "array"
        return Region(target.region, widths=(0,) * is_array, is_array=is_array)

    def holder(self, target: Target) -> Node:
        return at_label(var(self.region(target).column), target.label)

    def named(self, name: str, label: str | None = None) -> Reference:
        target = Target(name, label)
        return Reference(start_of(target), _nodes(self.region(target).widths))

    def earlier(self, term: Reference, label: str) -> Reference:
        """A place is read at the label. A pointer has its value from then, and still points into today's memory."""
        old = term.address
        cases = tuple(
            (at_label(when, label), each if term.is_pointer or each.label else each._replace(label=label))
            for when, each in old.cases
        )
        offset, null, guard = (at_label(each, label) for each in (old.offset, old.null, old.guard))
        span = old.span and (at_label(old.span[0], label), at_label(old.span[1], label))
        return replace(term, address=PointerValue(cases, offset, null, old.lowest, span, guard))

    def value(self, node: Node, place: Reference) -> Node | Reference:
        """What is in a place. A row gives a pointer to its first element, and a whole array its column."""
        address = place.address
        regions = [self.region(each) for each in address.targets]
        check_size(node, address.size)
        if place.is_pointer:
            return place
        if place.widths:
            whole = place.widths == (ZERO,) and len(regions) == 1 and address == start_of(address.targets[0])
            if whole and regions[0].column == address.targets[0].region and not place.view:
                return self.holder(address.targets[0])
            return self.decayed(place)
        if any(each.fields for each in regions):
            fix = f"Its fields are {', '.join(regions[0].fields)}."
            raise complaint(node, "this is a struct, not a number.", fix)
        if any(each.pointer for each in regions):
            return self._pointer_in(place)
        found = address.pick(lambda each: address.element(self.holder(each), self.region(each).is_array))
        return make("cast", found, value=place.view) if place.view else found

    def decayed(self, array: Reference) -> Reference:
        address = array.address if array.widths[0] == ZERO else array.address.into_row(array.stride)
        return Reference(address, array.widths[1:], array.view, is_pointer=True)

    def field(self, node: Node, struct: Reference) -> Reference:
        """Of an array of structs, `a.x` is the array of each one's `x`."""
        address, name = struct.address, node.name
        if not address.cases:
            return Reference(address)
        region = self.region(address.targets[0])
        if name not in region.fields:
            if region.pointer and not struct.is_pointer:
                raise complaint(node, "this is a pointer, not a struct.", f'Write "->{name}".')
            fix = did_you_mean(name, region.fields) or f"It has {', '.join(region.fields)}." * bool(region.fields)
            raise complaint(node, f"this has no field {quoted(name)}.", fix)
        inner = address.mapped(lambda each: each._replace(region=self.region(each).fields[name]))
        widths = _nodes(max(self.region(each).widths for each in inner.targets))
        if struct.widths:
            return Reference(inner, (ZERO,))
        alone = [when for when, each in address.cases if not self.region(each).is_array]
        at_start = [chosen(when, compare("==", address.offset, ZERO), every()) for when in alone]
        guard = every(address.within_span, *at_start)
        return Reference(replace(inner, offset=times(address.offset, *widths), span=None, guard=guard), widths)

    def length(self, target: Target) -> Node:
        """In integers or structs."""
        region, scale = self.region(target), ONE
        if not region.is_array:
            return ONE
        while region.fields:
            target = target._replace(region=next(iter(region.fields.values())))
            region = self.region(target)
            scale = times(scale, *_nodes(region.widths))
        whole = make("len", self.holder(target))
        return whole if scale == ONE else make("/", whole, scale)

    def are_one(self, node: Node, one: Target, other: Target) -> bool:
        mine, theirs = (self.scope.identities.get(each.region, ()) for each in (one, other))
        shared = {a == b for a, b in zip(mine, theirs, strict=False)}
        if len(shared) > 1:
            names = f"{quoted(one.region)} and {quoted(other.region)}"
            cause = f"{names} are one array in some calls and two in others, so their pointers cannot be compared."
            raise complaint(node, cause, "Compare their offsets, as in offset(p).")
        return one.region == other.region or shared == {True}

    def _pointer_in(self, place: Reference) -> Reference:
        def held(target: Target) -> Reference:
            pointer = self.region(target).pointer
            assert pointer is not None
            selector, offset = (
                each and at_label(var(each), target.label) for each in (pointer.selector, pointer.offset)
            )
            targets = [Target(each) for each in pointer.targets]
            address = selected(targets, selector or None, pointer.lowest, offset or ZERO)
            return Reference(address, _nodes(pointer.widths), pointer.view, is_pointer=True)

        def value_of(target: Target) -> Reference:
            # A pointer that only ever stands for one array is that array's region.
            return held(target) if self.region(target).pointer else self.decayed(self.named(*target))

        outer = place.address
        values = [(when, value_of(each)) for when, each in outer.cases]
        inner = reduce(lambda rest, case: either(case[0], case[1].address, rest), values[:-1], values[-1][1].address)
        reached = every(outer.is_in_an_array, outer.within_span, compare("==", outer.offset, ZERO))
        if reached != every():
            inner = either(reached, inner, PointerValue(null=FALSE, lowest=-1))
        return replace(values[0][1], address=inner)


def _nodes(widths: Sequence[Width]) -> tuple[Node, ...]:
    return tuple(num(each) if isinstance(each, int) else var(each) for each in widths)
