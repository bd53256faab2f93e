"""The cells that an `assigns` or a `loop assigns` lists, and the claim that all others keep their values.

Each place is fitted as if it were read. That says which variable it is in, even through a pointer.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from scoring.assertions.addresses import NO_VALUE, ZERO, denied, every, one_of
from scoring.assertions.formulas import for_all, for_some, shifted
from scoring.assertions.pointers import integers_in
from scoring.assertions.scope import Scope
from scoring.assertions.summands import stride
from scoring.assertions.tree import TRUE, Node, free_names, make, num, substitute, var, with_args
from scoring.errors import InvalidAssertion
from scoring.programs.c.arithmetic import truth

PLACES = "assigns may list integers, arrays of them and structs of those, as in x, *p, p->f or a[0 .. n - 1]."


@dataclass(frozen=True)
class Listed:
    variable: str
    # That the pointer on the way to it does point there.
    when: Node = TRUE
    index: Node = ZERO
    # Each variable of the index, with its first and its last value.
    ranges: tuple[tuple[str, Node, Node], ...] = ()

    @property
    def ends(self) -> tuple[Node, Node] | None:
        """The first and the last index, where the cells are side by side."""
        if not self.ranges:
            return self.index, self.index
        (name, first, last), *others = self.ranges
        if others or stride(self.index, name) != 1:
            return None
        return substitute(self.index, {name: first}), substitute(self.index, {name: last})

    def has(self, position: Node) -> Node:
        if ends := self.ends:
            return every(self.when, make("<=", ends[0], position), make("<=", position, ends[1]))
        found = make("==", self.index, position)
        for name, first, last in reversed(self.ranges):
            found = for_some(var(name), first, shifted(last, 1), found)
        return every(self.when, found)

    def as_of(self, values: Mapping[str, Node]) -> "Listed":
        """With its pointers and bounds read in other variables."""
        ranges = tuple((name, substitute(a, values), substitute(b, values)) for name, a, b in self.ranges)
        return Listed(self.variable, substitute(self.when, values), substitute(self.index, values), ranges)


def listed_in(place: Node, scope: Scope, fitted: Callable[[Node], Node], *, pointers: bool) -> Iterator[Listed]:
    """`place` is one of `Reader.locations`, written out. `pointers` says whether it may hold a pointer."""
    totals = []
    while place.op == "total":
        totals.append(place)
        place = place.args[2]
    if (terms := integers_in(place, scope, pointers=pointers)) is None:
        raise InvalidAssertion(PLACES)
    for term, is_array in terms:
        inner = make("total", 0, shifted(make("len", term), -1), make("index", term, var("#cell")), value="#cell")
        whole = reduce(
            lambda body, each: with_args(each, [*each.args[:2], body]), totals[::-1], inner if is_array else term
        )
        read, ranges = fitted(whole), []
        while read.op == "total":
            ranges.append((read.name, read.args[0], read.args[1]))
            read = read.args[2]
        yield from _read_from(read, Listed("", ranges=tuple(ranges)))


def _read_from(read: Node, so_far: Listed) -> Iterator[Listed]:
    if read == NO_VALUE:
        return
    if read.op == "cast":
        yield from _read_from(read.args[0], so_far)
    elif read.op == "?:":
        holds = truth(read.args[0])
        varies = any(name in free_names(holds) for name, _, _ in so_far.ranges)
        for side, when in zip(read.args[1:], (holds, denied(holds)), strict=True):
            yield from _read_from(side, so_far if varies else replace(so_far, when=every(so_far.when, when)))
    elif read.op == "var":
        yield Listed(read.name, so_far.when)
    elif read.op == "index":
        array, index = read.args
        # The index of a row's element is -1 outside the row.
        index = index.args[1] if index.op == "?:" and index.args[2] == num(-1) else index
        yield replace(so_far, variable=array.name, index=index)
    else:
        raise InvalidAssertion(PLACES)


def unchanged(name: str, before: Node, position: Node | None, listed: Sequence[Listed]) -> Node:
    """That a variable is as it was, except where it is listed. `position` is a spare variable, if it is an array."""
    own, now = [each for each in listed if each.variable == name], var(name)
    if position is None:
        return one_of([*(each.when for each in own), make("==", now, before)])
    if not own:
        return make("==", now, before)
    kept = make("==", make("index", now, position), make("index", before, position))
    return for_all(position, ZERO, make("len", now), one_of([*(each.has(position) for each in own), kept]))
