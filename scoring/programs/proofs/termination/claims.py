"""What can be claimed of a loop's termination, and what that asks of one step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import Scope, State
from scoring.assertions.statements import Statement
from scoring.assertions.translation.logic import Bindings, broken
from scoring.assertions.translation.terms import Term
from scoring.assertions.tree import Node, free_names, make, substitute, var


@dataclass(frozen=True)
class TerminationClaim:
    """That a measure falls at each step, or that the loop can stay for ever among the states that meet a condition."""

    loop: int
    statement: Statement

    @property
    def is_measure(self) -> bool:
        return self.statement.kind == "decreases"

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.statement.parts

    @property
    def condition(self) -> Node:
        assert not self.is_measure
        return self.parts[0]

    @property
    def text(self) -> str:
        return self.statement.text


def decreases(loop: int, *parts: Node) -> TerminationClaim:
    return TerminationClaim(loop, Statement("decreases", parts))


def diverges(loop: int, condition: Node) -> TerminationClaim:
    return TerminationClaim(loop, Statement("diverges", (condition,)))


def _after(name: str) -> str:
    return f"\\after({name})"


@lru_cache(maxsize=256)
def _falls(parts: tuple[Node, ...]) -> Node:
    """Of the columns before a step and after it: the first part that changes was at least 0, and is now lower."""
    formula = None
    for before in reversed(parts):
        after = substitute(before, {name: var(_after(name)) for name in free_names(before)})
        lower = make("&&", make(">=", before, 0), make("<", after, before))
        formula = lower if formula is None else make("||", lower, make("&&", make("==", after, before), formula))
    assert formula is not None
    return formula


def does_not_fall(parts: Sequence[Node], before: Bindings, after: Bindings) -> Term:
    return broken(_falls(tuple(parts)), {**before, **{_after(name): value for name, value in after.items()}})


def fall_checker(parts: Sequence[Node], scope: Scope) -> Callable[[State, State], bool | None]:
    """Whether the measure falls from one state to another. None where a value is past a limit."""
    later = (replace(column, name=_after(column.name)) for column in scope.columns)
    holds = checker(_falls(tuple(parts)), replace(scope, columns=(*scope.columns, *later)))
    return lambda before, after: holds(before + after)
