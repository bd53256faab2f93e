"""A program cut at its loop heads, which leaves the places where something has to be shown.

As in Frama-C, a head forgets only the variables that its loop may write.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from scoring.assertions.translation.logic import Bindings, translate
from scoring.assertions.translation.terms import Array, Term, both, integer
from scoring.assertions.tree import Node
from scoring.integers import IntegerType
from scoring.programs.form import Allocate, Assert, Assign, Assume, Branch, Head, Program
from scoring.programs.proofs.symbolic import Execution, SymbolicState


@dataclass(frozen=True, eq=False)
class Cut:
    """A loop head, in an arbitrary pass."""

    loop: int
    reached: Term
    columns: Bindings
    point: SymbolicState


@dataclass(frozen=True, eq=False)
class Arrival:
    """A way to a loop head, where that loop's invariants must hold."""

    obligation: Literal["entry", "preserved"]
    loop: int
    head: int
    point: SymbolicState
    columns: Bindings


@dataclass(frozen=True)
class Fork:
    position: int
    line: int
    reached: Term
    condition: Term


class Obligations(Execution):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        # By the head's position.
        self.cuts: dict[int, Cut] = {}
        self.arrivals: list[Arrival] = []
        self.forks: list[Fork] = []
        # The position, the condition and the state of each assumption and each part of the goal.
        self.stated: list[tuple[int, Node, SymbolicState]] = []
        self.start()

    def type_of(self, array: Array) -> IntegerType | None:
        return self._types.get(array.element.name)

    @cached_property
    def _types(self) -> dict[str, IntegerType]:
        points = [each.point for each in (*self.cuts.values(), *self.arrivals)]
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
        body = self.program.code[position : head.end]
        resized = {each.target for each in body if isinstance(each, Allocate | Assign)}
        for name in sorted(self.program.written_in(position)):
            keeps_length = self.program.variables[name].is_array and name in point.values and name not in resized
            length = point.values[name].array.length if keeps_length else None
            point = point.setting(name, self.any_value(name, is_input=False, length=length))
        passed, surely = point.passed | {position}, point.surely_passed | {position}
        point = replace(point, passed=passed, surely_passed=surely, last_head=integer(position))
        self.cuts[position] = Cut(head.loop, both(*point.path), self.columns(head, point), point)
        back = self.one_pass(position, head, point)
        if back is not None:
            self.arrivals.append(Arrival("preserved", head.loop, position, back, self.columns(head, back)))
