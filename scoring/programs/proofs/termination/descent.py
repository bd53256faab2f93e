"""The ways in which a function is called again by way of others, each of which its measure must fall on."""

from dataclasses import replace
from functools import lru_cache

from scoring.assertions.translation.logic import Bindings, Meaning
from scoring.assertions.translation.terms import Array, Term
from scoring.programs.form import Call, Head, Procedure
from scoring.programs.proofs.obligations import Arrival, Obligations
from scoring.programs.proofs.symbolic import Execution, SymbolicState

_MOST_DESCENTS = 60


class _Descent(Execution):
    """Follows calls until they get to one entry. No invariant or contract is assumed on the way."""

    def __init__(self, whole: Obligations, loop: int) -> None:
        super().__init__(whole.program)
        self._whole, self._names = whole, whole._names
        self._wanted = [x for x in self.program.procedures.values() if self.program.head(x.entry).loop == loop]
        self._within: list[Procedure] = []
        self._descents = 0
        self.arrivals: list[Arrival] = []

    def any_value(self, name: str, *, is_input: bool, length: Term | None = None) -> Term | Array:
        return self._whole.any_value(name, is_input=is_input, length=length)

    def loop(self, position: int, head: Head, point: SymbolicState) -> None:
        self.one_pass(position, head, self.forgetting(self.program.code[position : head.end], point))

    def call(self, position: int, procedure: Procedure, point: SymbolicState) -> SymbolicState | None:
        reached = [each for each in self._wanted if each.start in procedure.reaches]
        if procedure in self._wanted:
            self._arrive(position, procedure, self.apart(procedure.start, procedure.entry, point))
        elif reached and procedure not in self._within and self._descents < _MOST_DESCENTS:
            self._descents += 1
            self._within.append(procedure)
            self.apart(procedure.start, procedure.end, point)
            self._within.pop()
        elif reached:
            # There is no end to following this one, so it may arrive with anything.
            names = self.program.head(reached[0].entry).variables
            anything = {name: Meaning(self.any_value(name, is_input=False)) for name in names}
            self._arrive(position, reached[0], replace(point, values=anything))
        return self.forgetting(self.program.code[position : position + 1], point)

    def _arrive(self, position: int, procedure: Procedure, point: SymbolicState | None) -> None:
        if point is not None:
            head = self.program.head(procedure.entry)
            columns = self.columns(head, point)
            self.arrivals.append(Arrival("preserved", head.loop, procedure.entry, point, columns, position))


@lru_cache(maxsize=32)
def indirect_calls(obligations: Obligations, loop: int) -> list[tuple[Bindings, Arrival]]:
    """For each, the columns at the entry that it set out from, and where it arrives."""
    program, found = obligations.program, []
    for caller in (each for each in program.procedures.values() if program.head(each.entry).loop == loop):
        descent = _Descent(obligations, loop)
        for position, point in obligations.calls[caller.start]:
            call = program.code[position]
            assert isinstance(call, Call)
            if call.to != caller.start:
                descent.call(position, program.procedures[call.to], point)
        found += [(obligations.cuts[caller.entry].columns, each) for each in descent.arrivals]
    return found
