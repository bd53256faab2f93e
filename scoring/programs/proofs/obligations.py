"""A program cut at its loop heads, which leaves the places where something has to be shown.

As in Frama-C, a head forgets only the variables that its loop may write. Likewise a call forgets what its procedure
may change, and is cut at that procedure's exit. Each procedure is then run once, from any state at its entry.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from scoring.assertions.translation.logic import Bindings, Meaning, translate
from scoring.assertions.translation.terms import Array, Term, both, integer
from scoring.assertions.tree import Node
from scoring.integers import IntegerType
from scoring.programs.form import Assert, Assume, Branch, Head, Instruction, Procedure, Program
from scoring.programs.proofs.symbolic import Execution, Hazard, SymbolicState


@dataclass(frozen=True, eq=False)
class Cut:
    """A loop head in an arbitrary pass, or a procedure's entry or exit in an arbitrary call."""

    loop: int
    reached: Term
    columns: Bindings
    point: SymbolicState


@dataclass(frozen=True, eq=False)
class Arrival:
    """A way to a head, where its invariants must hold. At an entry, a procedure's call of itself is `preserved`."""

    obligation: Literal["entry", "preserved"]
    loop: int
    head: int
    point: SymbolicState
    columns: Bindings
    # For an entry, the position of the call.
    call: int | None = None


def span_of(place: Arrival | Hazard, code: Sequence[Instruction]) -> tuple[int, int]:
    """A place's position, and the one before which all the code lies that leads there. They differ for a pass."""
    if isinstance(place, Hazard):
        return place.position, place.position
    if place.call is not None:
        return place.call, place.call
    head = code[place.head]
    return place.head, head.end if isinstance(head, Head) and place.obligation == "preserved" else place.head


@dataclass(frozen=True)
class Fork:
    position: int
    line: int
    reached: Term
    condition: Term


class Obligations(Execution):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        # By the position of the head, or of the call.
        self.cuts: dict[int, Cut] = {}
        self.arrivals: list[Arrival] = []
        self.forks: list[Fork] = []
        # The position, the condition and the state of each assumption and each part of the goal.
        self.stated: list[tuple[int, Node, SymbolicState]] = []
        # The calls that each procedure makes, by its start: their positions, and the ways to them.
        self.calls: dict[int, list[tuple[int, SymbolicState]]] = defaultdict(list)
        self._caller = 0
        self.start()

    def start(self) -> None:
        super().start()
        for procedure in self.program.procedures.values():
            self._caller = procedure.start
            anything = {name: Meaning(self.any_value(name, is_input=False)) for name in self.program.variables}
            point = self._cut(procedure.entry, self.program.head(procedure.entry), SymbolicState((), anything))
            self.apart(procedure.entry + 1, procedure.end, point)

    def type_of(self, array: Array) -> IntegerType | None:
        return self._types.get(array.element.name)

    @cached_property
    def _types(self) -> dict[str, IntegerType]:
        points = [*(each.point for each in self.cuts.values()), *(each.point for each in self.arrivals)]
        return {
            meaning.value.element.name: self.program.variables[name].type
            for point in (*points, *(point for _, _, point in self.stated))
            for name, meaning in point.values.items()
            if isinstance(meaning.value, Array)
        }

    def arrived(self, position: int, point: SymbolicState) -> None:
        branch = self.program.code[position]
        if isinstance(branch, Assume | Assert):
            self.stated.append((position, branch.condition, point))
        if isinstance(branch, Branch):
            condition = translate(branch.condition, point.values).truth
            self.forks.append(Fork(position, branch.line, both(*point.path), condition))

    def loop(self, position: int, head: Head, point: SymbolicState) -> None:
        self.arrivals.append(Arrival("entry", head.loop, position, point, self.columns(head, point)))
        point = self._cut(position, head, self.forgetting(self.program.code[position : head.end], point))
        back = self.one_pass(position, head, point)
        if back is not None:
            self.arrivals.append(Arrival("preserved", head.loop, position, back, self.columns(head, back)))

    def call(self, position: int, procedure: Procedure, point: SymbolicState) -> SymbolicState | None:
        self.calls[self._caller].append((position, point))
        if (entered := self.apart(procedure.start, procedure.entry, point)) is None:
            return None
        entry, own = self.program.head(procedure.entry), procedure.start == self._caller
        columns = self.columns(entry, entered)
        self.arrivals.append(
            Arrival("preserved" if own else "entry", entry.loop, procedure.entry, entered, columns, position)
        )
        begun = self.apart(procedure.entry + 1, procedure.body, entered)
        assert begun is not None
        after = self.forgetting(self.program.code[position : position + 1], replace(begun, values=point.values))
        left = {**after.values, **{name: each for name, each in begun.values.items() if name in procedure.own}}
        cut = self._cut(position, self.program.head(procedure.exit), replace(after, values=left))
        return replace(cut, values=after.values)

    def _cut(self, position: int, head: Head, point: SymbolicState) -> SymbolicState:
        passed, surely = point.passed | {position}, point.surely_passed | {position}
        point = replace(point, passed=passed, surely_passed=surely, last_head=integer(position))
        self.cuts[position] = Cut(head.loop, both(*point.path), self.columns(head, point), point)
        return point
