"""A set of claims about one loop, and what it implies."""

from collections import deque
from collections.abc import Callable, Iterable
from random import Random

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import Column, Scope, State, Value
from scoring.assertions.tree import Node, free_names, split, walk
from scoring.budgets import LIGHT, NORMAL, Deadline
from scoring.forgery import fits
from scoring.judging.implication import always_has_value, follows
from scoring.programs.proofs.claims import Claim
from scoring.solver.entailment import Entailment, Status, hardness

Implication = Entailment[Claim, State]

# One known state in this many is tried before the solver is.
_SAMPLE = 8


class Theory:
    """Most questions are settled without the solver, by a known state that meets the claims and breaks the formula."""

    def __init__(self, scope: Scope, claims: Iterable[Claim], states: Iterable[State] = ()) -> None:
        self.scope = scope
        self.claims = dict.fromkeys(claims)
        self._checks = [checker(claim.formula, scope) for claim in self.claims]
        self._states = list(states)
        # Whether each of those meets the claims, once that has been asked.
        self._meets: list[bool | None] = [None] * len(self._states)
        # What each claim speaks of: the linear ones, and the hard ones.
        self._names = [
            {each: free_names(each.formula) for each in self.claims if bool(hardness(each.formula)) == hard}
            for hard in (False, True)
        ]
        self._others: dict[Claim, Status] = dict.fromkeys(self.claims, "holds")
        self._learned: deque[State] = deque(maxlen=100)
        self._parts = {part: claim for claim in self.claims for part in (*split(claim.formula), claim.formula)}

    @property
    def is_linear(self) -> bool:
        return not self._names[True]

    def meets(self, state: State) -> bool:
        return all(check(state) for check in self._checks)

    def has(self, claim: Claim, deadline: Deadline) -> Status:
        """Whether another theory's claim follows from this one. Those are few, so the answers are kept."""
        if claim not in self._others:
            self._others[claim] = self.implies(claim.formula, deadline, LIGHT).status
        return self._others[claim]

    def plainly(self, formula: Node) -> tuple[Claim, ...]:
        """Claims that the formula merely repeats, joins or weakens. Empty where it takes more than that."""
        return tuple(dict.fromkeys(self._plainly(formula, 0)))

    def _plainly(self, formula: Node, depth: int) -> list[Claim]:
        if formula in self._parts:
            return [self._parts[formula]]
        if formula.op not in ("&&", "||", "==>") or depth > 8:
            return []
        left, right = (self._plainly(arg, depth + 1) for arg in formula.args)
        if formula.op == "&&":
            return left and right and left + right
        if formula.op == "||" and left:
            return left
        return right if right and always_has_value(self.scope, formula.args[0]) else []

    def implies(self, formula: Node, deadline: Deadline, effort: int = NORMAL, *, at_once: bool = False) -> Implication:
        """With `at_once`, the solver is not asked for a state that shows that it does not."""
        if uses := self.plainly(formula):
            return Entailment("holds", uses)
        holds = checker(formula, self.scope)
        for state in self._learned:
            if holds(state) is False:
                return Entailment("fails", model=state)
        if found := self._breaking(holds, _SAMPLE, deadline):
            return found
        # A formula is usually a restatement of a claim about the same variables, which is quick to try.
        names, hard = free_names(formula), bool(hardness(formula))
        kin = [claim for claim, named in self._names[hard].items() if named <= names]
        terms = set(walk(formula)) if hard else set()
        echoed = [claim for claim in kin if all(arg in terms or arg.op == "int" for arg in claim.formula.args)]
        # All at once, the hard claims can stall a proof that the linear ones would give.
        linear = self._names[False] if at_once and not self.is_linear else ()
        for given in filter(None, dict.fromkeys(map(tuple, (echoed, kin, linear)))):
            result = follows(self.scope, given, formula, effort=LIGHT // 4, deadline=deadline, at_once=True)
            if result.status == "holds":
                return result
        if found := self._breaking(holds, 1, deadline):
            return found
        result = follows(self.scope, list(self.claims), formula, effort=effort, deadline=deadline, at_once=at_once)
        if result.model is not None:
            self._learned.appendleft(result.model)
        return result

    def _breaking(self, holds: Callable[[State], bool | None], stride: int, deadline: Deadline) -> Implication | None:
        places = (place for place in range(0, len(self._states), stride) if self._meets[place] is not False)
        for count, place in enumerate(places):
            if not count % 8 and not deadline.left:
                break
            if holds(state := self._states[place]) is False:
                self._meets[place] = self._meets[place] or self.meets(state)
                if self._meets[place]:
                    return Entailment("fails", model=state)
        return None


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
