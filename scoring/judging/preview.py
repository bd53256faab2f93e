"""What the web process needs of a level. It holds no hidden row, and never calls the solver."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from scoring import budgets
from scoring.assertions.aiming import Kind, aimed, kind_of
from scoring.assertions.evaluation import checker, evaluator
from scoring.assertions.headings import shown_value
from scoring.assertions.scope import Scope, State
from scoring.assertions.statements import Statement, read_statement, translated
from scoring.assertions.tree import COMPARISONS, Node
from scoring.budgets import Deadline
from scoring.errors import InvalidAssertion
from scoring.judging.moves import Json
from scoring.level import Loop
from scoring.programs.proofs.termination.claims import fall_checker


def scope_at(scopes: Mapping[int, Scope], loop: int) -> Scope:
    if loop not in scopes:
        choices = ", ".join(map(str, scopes))
        raise InvalidAssertion(f"this level has no loop {loop} to play.", fix=f"Choose from: {choices}.")
    return scopes[loop]


def kind_at(scopes: Mapping[int, Scope], loop: int, text: str, *, termination: bool) -> Kind:
    """`termination` is whether the level asks for it."""
    kind, start = kind_of(text, scope_at(scopes, loop))
    if kind != "invariant" and not termination:
        fix = "Write an invariant. A C file asks when it is read with --termination."
        raise InvalidAssertion("this level does not ask whether its loops end.", width=start, fix=fix)
    return kind


def read_at(scopes: Mapping[int, Scope], loop: int, text: str) -> Node:
    """An invariant."""
    kind_at(scopes, loop, text, termination=False)
    return read_statement(text, scopes[loop]).parts[0]


def shown_passes(loop: Loop) -> list[int]:
    """The places of the shown rows that are one pass after the row before them, in one stay in the loop."""
    fixed = [place for place, column in enumerate(loop.scope.columns) if not column.changes]
    return [
        place
        for place, (row, later) in enumerate(pairwise(loop.rows[: loop.shown]), 1)
        if (later.run, later.iteration) == (row.run, row.iteration + 1)
        and all(row.state[each] == later.state[each] for each in fixed)
    ]


@dataclass(frozen=True)
class Previewer:
    scopes: Mapping[int, Scope]
    shown: Mapping[int, Sequence[State]]
    # Each loop's `shown_passes`. None where the level does not ask for termination.
    passes: Mapping[int, Collection[int]] | None = None

    def aimed(self, loop: int, text: str) -> tuple[int, str]:
        """Where the text says it is aimed, if it does. Spaces keep its formula at the columns that were typed."""
        number, rest = aimed(text, loop, self.scopes)
        return number, text if rest == text.strip() else rest.rjust(len(text.rstrip()))

    def kind(self, loop: int, text: str) -> Kind:
        return kind_at(self.scopes, loop, text, termination=self.passes is not None)

    def check(self, loop: int, text: str) -> dict[str, str | None]:
        """The assertion's translations. Raises `InvalidAssertion`."""
        self.kind(loop, text)
        return translated(text, self.scopes[loop])

    def preview(self, loop: int, text: str) -> list[Json]:
        """Whether the assertion holds on each shown row, with the two sides of its main comparison."""
        if self.passes is not None and self.kind(loop, text) != "invariant":
            return self._along_runs(read_statement(text, self.scopes[loop]), loop, self.passes[loop])
        formula, scope, deadline = read_at(self.scopes, loop, text), self.scopes[loop], Deadline(budgets.PREVIEW)
        holds, sides = checker(formula, scope), [evaluator(side, scope) for side in _sides(formula, scope)]
        results = []
        for state in self.shown[loop]:
            values = [side(state) if deadline.left else None for side in sides] or [None, None]
            left, right = (None if value is None else str(value) for value in values)
            results.append({"holds": holds(state) if deadline.left else None, "left": left, "right": right})
        return results

    def _along_runs(self, statement: Statement, loop: int, passes: Collection[int]) -> list[Json]:
        """A measure's parts on each row, and whether the pass to that row lowered it; or whether a row is in a set."""
        scope, states, deadline = self.scopes[loop], self.shown[loop], Deadline(budgets.PREVIEW)
        results: list[Json] = [{"holds": True, "left": None, "right": None} for _ in states]
        if statement.kind == "diverges":
            inside = checker(statement.parts[0], scope)
            return [
                each | {"inside": inside(x) if deadline.left else None} for each, x in zip(results, states, strict=True)
            ]
        falls, parts = fall_checker(statement.parts, scope), [evaluator(part, scope) for part in statement.parts]
        for place, (result, state) in enumerate(zip(results, states, strict=True)):
            result["measure"] = [shown_value(part(state) if deadline.left else None) for part in parts]
            if place in passes:
                result["holds"] = falls(states[place - 1], state) if deadline.left else None
        return results


def _sides(formula: Node, scope: Scope) -> Sequence[Node]:
    while formula.op == "==>":
        formula = formula.args[1]
    if formula.op not in COMPARISONS or any(
        arg.op == "var" and scope.column(arg.name).kind == "array" for arg in formula.args
    ):
        return ()
    return formula.args
