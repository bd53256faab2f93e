"""What a call of a function without a body may change: just the variables and cells that its `assigns` lists."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from scoring.assertions.tree import TRUE, Node, make, var
from scoring.errors import Refusal
from scoring.integers import TYPES
from scoring.programs.c.annotations import Clause
from scoring.programs.c.arithmetic import may_lack_value
from scoring.programs.c.lowering.acsl import Meanings
from scoring.programs.c.lowering.draft import Draft, Item, Mark, jump_unless
from scoring.programs.c.lowering.listed import Listed
from scoring.programs.c.lowering.names import Names
from scoring.programs.form import POSITION, TEMPORARY, Allocate, Assert, Assign, Choose, Fill, Jump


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
            for listed in self.meanings.listed(clause, pointers=False):
                writes += self._writes(clause, listed)
        self.draft.emit(*writes)

    def _writes(self, clause: Clause, listed: Listed) -> list[Item]:
        line, label, name = self.line, f"{self.names.frame.function}() on line {self.line}", listed.variable
        if listed.when != TRUE:
            holds, past = self._held(clause, listed.when), self.draft.label()
            writes = self._writes(clause, replace(listed, when=TRUE))
            return [*jump_unless(line, make("!=", holds, 0), past), *writes, Mark(past)]
        if not self.draft.variables[name].is_array:
            return [Choose(line, name, label)]
        if listed.ends is None:
            cause = "where a function has no body, each place that it assigns must be one range of cells side by side"
            raise Refusal(cause, line=clause.line)
        first, last = (self._held(clause, end) for end in listed.ends)
        of, length = self.draft.variables[name].type, make("len", var(name))
        fresh = self.draft.variable(f"{TEMPORARY}{self.draft.label()}", of, is_array=True)
        start, stop = make("max", first, 0), make("min", make("+", last, 1), length)
        return [
            Allocate(line, fresh, length, False, label),
            Fill(line, name, start, stop, make("index", var(fresh), var(POSITION))),
        ]

    def _held(self, clause: Clause, value: Node) -> Node:
        if value.op == "int":
            return value
        if may_lack_value(value):
            text = f"{self.names.frame.function}() assigns {clause.text}"
            self.draft.emit(Assert(self.line, make("defined", value), text))
        self.draft.emit(Assign(self.line, held := self.draft.temporary(TYPES["long long"]), value))
        return var(held)
