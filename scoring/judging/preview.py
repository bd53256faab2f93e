"""What the web process needs of a level. It holds no hidden row, and never calls the solver."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scoring import budgets
from scoring.assertions.evaluation import checker, evaluator
from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import translations
from scoring.assertions.scope import Scope, State
from scoring.assertions.tree import COMPARISONS, Node
from scoring.budgets import Deadline
from scoring.errors import InvalidAssertion
from scoring.judging.moves import Json


def scope_at(scopes: Mapping[int, Scope], loop: int) -> Scope:
    if loop not in scopes:
        choices = ", ".join(map(str, scopes))
        raise InvalidAssertion(f"this level has no loop {loop} to play.", fix=f"Choose from: {choices}.")
    return scopes[loop]


def read_at(scopes: Mapping[int, Scope], loop: int, text: str) -> Node:
    return read(text, scope_at(scopes, loop))


@dataclass(frozen=True)
class Previewer:
    scopes: Mapping[int, Scope]
    shown: Mapping[int, Sequence[State]]

    def check(self, loop: int, text: str) -> dict[str, str | None]:
        """The assertion's translations. Raises `InvalidAssertion`."""
        return translations(text, scope_at(self.scopes, loop))

    def preview(self, loop: int, text: str) -> list[Json]:
        """Whether the assertion holds on each shown row, with the two sides of its main comparison."""
        formula, scope, deadline = read_at(self.scopes, loop, text), self.scopes[loop], Deadline(budgets.PREVIEW)
        holds, sides = checker(formula, scope), [evaluator(side, scope) for side in _sides(formula, scope)]
        results = []
        for state in self.shown[loop]:
            values = [side(state) if deadline.left else None for side in sides] or [None, None]
            left, right = (None if value is None else str(value) for value in values)
            results.append({"holds": holds(state) if deadline.left else None, "left": left, "right": right})
        return results


def _sides(formula: Node, scope: Scope) -> Sequence[Node]:
    while formula.op == "==>":
        formula = formula.args[1]
    if formula.op not in COMPARISONS or any(
        arg.op == "var" and scope.column(arg.name).kind == "array" for arg in formula.args
    ):
        return ()
    return formula.args
