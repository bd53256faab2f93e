"""What a call of a function without a body may change: just the variables and cells that its `assigns` lists."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scoring.assertions.addresses import ZERO
from scoring.assertions.tree import Node, make, var
from scoring.errors import InvalidAssertion
from scoring.integers import TYPES
from scoring.programs.c.annotations import Clause
from scoring.programs.c.arithmetic import may_lack_value
from scoring.programs.c.lowering.acsl import Meanings, cells_of
from scoring.programs.c.lowering.draft import Draft, Item, Mark, jump_unless
from scoring.programs.c.lowering.names import Names
from scoring.programs.form import POSITION, TEMPORARY, Allocate, Assert, Assign, Choose, Fill, Jump


@dataclass
class Assigning:
    draft: Draft
    names: Names
    meanings: Meanings

    def overwrite(self, clauses: Sequence[Clause], applies: Callable[[Clause], Node], line: int) -> None:
        """The list of the first behaviour that applies is used, and the contract's own if none does."""
        lists: dict[tuple[str, ...], list[Clause]] = {}
        for clause in clauses:
            lists.setdefault(clause.behaviors, []).append(clause)
        usual = lists.pop(())
        cases = [each for each in lists.values() if [c.words for c in each] != [c.words for c in usual]]
        past = self.draft.label() if cases else 0
        for case in cases:
            self.draft.emit(*jump_unless(line, applies(case[0]), other := self.draft.label()))
            self._overwrite(case, line)
            self.draft.emit(Jump(line, past), Mark(other))
        self._overwrite(usual, line)
        if cases:
            self.draft.emit(Mark(past))

    def _overwrite(self, clauses: Sequence[Clause], line: int) -> None:
        """All the places are found before any of them is written."""
        writes: list[Item] = []
        for clause in clauses:
            with self.meanings.reading(clause):
                for written in self.meanings.reader.locations(clause.words):
                    writes += self._writes(clause, self.meanings.written_out(clause, written), line)
        self.draft.emit(*writes)

    def _writes(self, clause: Clause, place: Node, line: int) -> list[Item]:
        function, cells = self.names.frame.function, cells_of(place)
        cell = self.names.cells().get(cells.array if cells else place.name if place.op == "var" else "")
        if cell is None or (cells and not cell.is_array) or (not cells and cell.kind not in ("integer", "array")):
            raise InvalidAssertion("assigns may list variables and cells of arrays, as in x, *p or a[0 .. n - 1].")
        label, length = f"{function}() on line {line}", make("len", var(cell.variable))
        if not cell.is_array:
            return [Choose(line, cell.variable, label)]
        first, last = [self._held(clause, end, line) for end in (cells.first, cells.last)] if cells else [ZERO, length]
        fresh = self.draft.variable(f"{TEMPORARY}{self.draft.label()}", cell.type, is_array=True)
        start, stop = make("max", first, 0), make("min", make("+", last, 1), length)
        return [
            Allocate(line, fresh, length, False, label),
            Fill(line, cell.variable, start, stop, make("index", var(fresh), var(POSITION))),
        ]

    def _held(self, clause: Clause, end: Node, line: int) -> Node:
        value = self.meanings.formula(clause, end)
        if value.op == "int":
            return value
        if may_lack_value(value):
            text = f"{self.names.frame.function}() assigns {clause.text}"
            self.draft.emit(Assert(line, make("defined", value), text))
        self.draft.emit(Assign(line, held := self.draft.temporary(TYPES["long long"]), value))
        return var(held)
