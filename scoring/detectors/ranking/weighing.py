"""Has the solver weigh the terms of one sum, which finds weights too large to try in turn, as in `240*a + 12*b + c`."""

from collections.abc import Sequence
from math import gcd

from scoring.assertions.evaluation import evaluator
from scoring.assertions.scope import Scope, State
from scoring.assertions.translation.terms import Term, both, call, unknown
from scoring.budgets import LIGHT
from scoring.detectors.ranking.fitting import Part
from scoring.detectors.ranking.vocabulary import Family
from scoring.solver.queries import solve

# Small weights are sought first.
_LARGEST_WEIGHTS = (30, 1_000, 100_000)


class Weigher:
    def __init__(self, family: Family, scope: Scope) -> None:
        self._terms, self._values = family.terms, [evaluator(each, scope) for each in family.terms]
        self._weights = [unknown(f"weight!{place}") for place in range(len(family.terms))]
        self._floor, self._needs = unknown("floor!"), dict[str, Term]()

    def add(self, before: State, after: State) -> bool:
        """Says whether the pass is of any use."""
        first, second = ([x for each in self._values if (x := each(state)) is not None] for state in (before, after))
        if not first or not len(first) == len(second) == len(self._terms):
            return False
        fall = self._weighed([a - b for a, b in zip(first, second, strict=True)])
        self._needs |= {x.text: x for x in (call(">", fall, 0), call(">=", self._weighed(first), self._floor))}
        return True

    def _weighed(self, values: Sequence[int]) -> Term:
        return call("+", 0, *(call("*", value, weight) for value, weight in zip(values, self._weights, strict=True)))

    def fit(self) -> list[Part] | None:
        wanted = [self._floor, *self._weights]
        for most in _LARGEST_WEIGHTS if self._terms else ():
            small = [both(call("<=", -most, each), call("<=", each, most)) for each in wanted]
            needs = [*self._needs.values(), *small, call("<=", self._floor, 0)]
            if found := solve(needs, effort=LIGHT, read=lambda model: model.values(wanted), wanted=wanted).model:
                floor, *weights = found
                unit = gcd(*weights) or 1
                named = tuple(
                    (weight // unit, term) for weight, term in zip(weights, self._terms, strict=True) if weight
                )
                return [Part(named, floor // unit, stops=False)]
        return None
