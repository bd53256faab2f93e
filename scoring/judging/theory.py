"""A set of claims about one loop, and what it implies."""

from collections import deque
from collections.abc import Iterable
from random import Random

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import Column, Scope, State, Value
from scoring.assertions.tree import Node, split
from scoring.budget import Deadline
from scoring.entailment import Entailment
from scoring.judging.implication import follows
from scoring.judging.impostors import fits
from scoring.programs.prover import Claim
from scoring.solver import NORMAL

Implication = Entailment[Claim, State]


class Theory:
    """Most questions are settled without the solver, by a known state that meets the claims and breaks the formula."""

    def __init__(self, scope: Scope, claims: Iterable[Claim], states: Iterable[State] = ()) -> None:
        self.scope = scope
        self.claims = dict.fromkeys(claims)
        self._checks = [checker(claim.formula, scope) for claim in self.claims]
        self._states = list(states)
        self._meets: dict[State, bool] = {}
        self._learned: deque[State] = deque(maxlen=100)
        self._parts = {part: claim for claim in self.claims for part in split(claim.formula)}

    def meets(self, state: State) -> bool:
        if state not in self._meets:
            self._meets[state] = all(check(state) for check in self._checks)
        return self._meets[state]

    def implies(self, formula: Node, deadline: Deadline, effort: int = NORMAL) -> Implication:
        if formula in self._parts:
            return Entailment("holds", (self._parts[formula],))
        holds = checker(formula, self.scope)
        for state in self._learned:
            if holds(state) is False:
                return Entailment("fails", model=state)
        for place, state in enumerate(self._states):
            if not place % 8 and not deadline.left:
                break
            if holds(state) is False and self.meets(state):
                return Entailment("fails", model=state)
        result = follows(self.scope, list(self.claims), formula, effort=effort, deadline=deadline)
        if result.model is not None:
            self._learned.appendleft(result.model)
        return result


def arbitrary_states(scope: Scope, count: int = 40) -> list[State]:
    """States with nothing to do with the program, one of which breaks nearly any assertion that is not trivial."""
    random = Random(0)

    def number(column: Column, size: int) -> int:
        value = random.randint(-size, size)
        return value if fits(value, column) else random.randint(column.low or 0, min(column.high or size, size))

    def value(column: Column, size: int) -> Value:
        if column.kind == "array":
            return tuple(number(column, size) for _ in range(random.randint(0, 5)))
        return number(column, size)

    return [tuple(value(column, (2, 5, 50)[each % 3]) for column in scope.columns) for each in range(count)]
