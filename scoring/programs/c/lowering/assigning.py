"""What a call of a function without a body may change: just the variables and cells that its `assigns` lists.

Each place is first lowered as if it were read. That says which variable it is in, even through a pointer.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from scoring.assertions.addresses import NO_VALUE, ZERO
from scoring.assertions.pointers import integers_in
from scoring.assertions.scope import Scope
from scoring.assertions.tree import Node, free_names, make, num, substitute, var
from scoring.errors import InvalidAssertion
from scoring.integers import TYPES
from scoring.programs.c.annotations import Clause
from scoring.programs.c.arithmetic import may_lack_value
from scoring.programs.c.lowering.acsl import Meanings
from scoring.programs.c.lowering.draft import Draft, Item, Mark, jump_unless
from scoring.programs.c.lowering.names import Names
from scoring.programs.form import POSITION, TEMPORARY, Allocate, Assert, Assign, Choose, Fill, Jump

_PLACES = "assigns may list integers, arrays of them and structs of those, as in x, *p, p->f or a[0 .. n - 1]."
_EACH = var("#each")


def cells_listed(place: Node, scope: Scope) -> Iterator[Node]:
    """A written place as ranges of integers. Each is a `total` of the integer at every position of the range."""
    first = last = ZERO
    if place.op == "valid":
        pointer, *ends = place.args
        first, last = ends or (ZERO, ZERO)
        place = make("index", pointer, _EACH) if ends else make("deref", pointer)
    if (found := integers_in(place, scope)) is None:
        raise InvalidAssertion(_PLACES)
    for term, is_array in found:
        if is_array and _EACH.name in free_names(term):
            raise InvalidAssertion(_PLACES)
        ends = [ZERO, make("-", make("len", term), 1)] if is_array else [first, last]
        yield make("total", *ends, make("index", term, _EACH) if is_array else term, value=_EACH.name)


@dataclass
class Assigning:
    draft: Draft
    names: Names
    meanings: Meanings
    line: int

    def overwrite(self, clauses: Sequence[Clause], applies: Callable[[Clause], Node]) -> None:
        """The list of the first behaviour that applies is used, and the contract's own if none does."""
        lists: dict[tuple[str, ...], list[Clause]] = {}
        for clause in clauses:
            lists.setdefault(clause.behaviors, []).append(clause)
        usual = lists.pop(())
        cases = [each for each in lists.values() if [c.words for c in each] != [c.words for c in usual]]
        past = self.draft.label() if cases else 0
        for case in cases:
            self.draft.emit(*jump_unless(self.line, applies(case[0]), other := self.draft.label()))
            self._overwrite(case)
            self.draft.emit(Jump(self.line, past), Mark(other))
        self._overwrite(usual)
        if cases:
            self.draft.emit(Mark(past))

    def _overwrite(self, clauses: Sequence[Clause]) -> None:
        """All the places are found before any of them is written."""
        writes: list[Item] = []
        for clause in clauses:
            with self.meanings.reading(clause):
                places = [
                    self.meanings.written_out(clause, each) for each in self.meanings.reader.locations(clause.words)
                ]
                for cells in (each for place in places for each in cells_listed(place, self.meanings.scope())):
                    fitted = self.meanings.formula(clause, cells)
                    writes += self._writes(clause, fitted, fitted.args[2])
        self.draft.emit(*writes)

    def _writes(self, clause: Clause, cells: Node, read: Node) -> list[Item]:
        line, label = self.line, f"{self.names.frame.function}() on line {self.line}"
        if read == NO_VALUE:
            return []
        if read.op == "cast":
            return self._writes(clause, cells, read.args[0])
        if read.op == "?:" and cells.name in free_names(read.args[0]):
            return [each for side in read.args[1:] for each in self._writes(clause, cells, side)]
        if read.op == "?:":
            holds, other, past = self._held(clause, read.args[0]), self.draft.label(), self.draft.label()
            then, otherwise = (self._writes(clause, cells, side) for side in read.args[1:])
            return [
                *jump_unless(line, make("!=", holds, 0), other),
                *then,
                Jump(line, past),
                Mark(other),
                *otherwise,
                Mark(past),
            ]
        if read.op == "var":
            return [Choose(line, read.name, label)]
        if read.op != "index":
            raise InvalidAssertion(_PLACES)
        array, index = read.args
        # The index of a row's element is -1 outside the row.
        index = index.args[1] if index.op == "?:" and index.args[2] == num(-1) else index
        first, last = (self._held(clause, substitute(index, {cells.name: end})) for end in cells.args[:2])
        of, length = self.draft.variables[array.name].type, make("len", array)
        fresh = self.draft.variable(f"{TEMPORARY}{self.draft.label()}", of, is_array=True)
        start, stop = make("max", first, 0), make("min", make("+", last, 1), length)
        return [
            Allocate(line, fresh, length, False, label),
            Fill(line, array.name, start, stop, make("index", var(fresh), var(POSITION))),
        ]

    def _held(self, clause: Clause, value: Node) -> Node:
        if value.op == "int":
            return value
        if may_lack_value(value):
            text = f"{self.names.frame.function}() assigns {clause.text}"
            self.draft.emit(Assert(self.line, make("defined", value), text))
        self.draft.emit(Assign(self.line, held := self.draft.temporary(TYPES["long long"]), value))
        return var(held)
