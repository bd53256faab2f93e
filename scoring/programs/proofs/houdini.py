"""Finds the claims that are inductive together, by dropping those that are not until none is left to drop."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from scoring import budgets
from scoring.assertions.evaluation import checker
from scoring.budgets import LIGHT, NORMAL, Deadline
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.failures import Failure
from scoring.programs.proofs.prover import Check, Prover

_REMEMBERED = 2_000

# Whether some claims give what is wanted of them, with this effort and by this deadline.
Wanted = Callable[[Sequence[Claim], int, Deadline], Check]


@dataclass(frozen=True)
class Survivors:
    proved: list[Claim]
    # Why each of the others was dropped. None where the solver could not tell.
    dropped: dict[Claim, Failure | None]


class Houdini:
    def __init__(self, prover: Prover) -> None:
        self.prover = prover
        # The hypotheses under which each claim was last shown to be kept. That stays true whatever else is dropped.
        self._uses: dict[Claim, tuple[Claim, ...]] = {}
        # The claims of the latest proof of the goal that `shrink` gave.
        self._sufficed: set[Claim] | None = None

    def check(
        self, claim: Claim, given: Collection[Claim], effort: int, deadline: Deadline, *, sparing: bool = False
    ) -> Check:
        if claim in self._uses and all(each in given for each in self._uses[claim]):
            return Check("holds", self._uses[claim])
        result = self.prover.keeps(claim, list(given), effort, deadline.within(budgets.ONE_CLAIM), sparing=sparing)
        if result.status == "holds":
            if len(self._uses) > _REMEMBERED:
                self._uses.clear()
            self._uses[claim] = result.uses
        return result

    def largest(
        self,
        claims: Sequence[Claim],
        proved: Sequence[Claim],
        effort: Callable[[Claim], int],
        deadline: Deadline,
        hopeless: Callable[[Collection[Claim]], Collection[Claim]] = lambda _: (),
    ) -> Survivors:
        """The largest part of `claims` that is inductive, given ones that are proved already.

        `hopeless` is asked after each drop which of those that are left are already known to fail. They are in neither
        part of the result.
        """
        given, known = dict.fromkeys([*proved, *claims]), set(proved)
        live = [claim for claim in given if claim not in known]
        dropped: dict[Claim, Failure | None] = {}
        while True:
            for claim in live:
                if claim in given and (result := self.check(claim, given, effort(claim), deadline)).status != "holds":
                    for each in [claim, *self._also_broken(live, claim.loop, result.model)]:
                        if each in given:
                            del given[each]
                            dropped[each] = result.model
                    for each in hopeless([each for each in live if each in given]):
                        del given[each]
            if all(claim in given for claim in live):
                return Survivors([claim for claim in dict.fromkeys(claims) if claim in given], dropped)
            live = [claim for claim in live if claim in given]

    def _also_broken(self, claims: Sequence[Claim], loop: int, failure: Failure | None) -> list[Claim]:
        if failure is None or failure.after is None:
            return []
        scope = self.prover.program.scopes[loop]
        return [each for each in claims if each.loop == loop and checker(each.formula, scope)(failure.after) is False]

    def support(
        self,
        claims: Sequence[Claim],
        effort: int,
        deadline: Deadline,
        gives: Wanted | None = None,
        *,
        sparing: bool = False,
    ) -> set[Claim] | None:
        """Some of these claims that are inductive together and give the goal, or None if none are found.

        With `gives`, here and in `shrink`, that takes the goal's place.
        """
        given, gives = dict.fromkeys(claims), gives or partial(self.prover.gives_goal, sparing=sparing)
        while (goal := gives(list(given), effort, deadline)).status == "holds":
            while all(claim in given for claim in goal.uses):
                checked: dict[Claim, tuple[Claim, ...]] = {}
                wanted = list(goal.uses)
                while wanted:
                    if (claim := wanted.pop()) not in checked:
                        result = self.check(claim, given, effort, deadline, sparing=sparing)
                        if result.status != "holds":
                            del given[claim]
                            break
                        checked[claim] = result.uses
                        wanted += result.uses
                else:
                    return set(checked)
        return None

    def shrink(
        self, facts: Sequence[Claim], assertions: Sequence[Claim], deadline: Deadline, gives: Wanted | None = None
    ) -> list[Claim] | None:
        """A proof of the goal, from which the latest assertions were dropped first, and then the facts.

        Which assertions remain decides who is paid. Which facts remain is only tidiness, and gets less of the solver.
        """
        allowed = list(dict.fromkeys([*facts, *assertions]))
        support = partial(self.support, gives=gives, sparing=True)
        needed = None if gives else self._support_as_before(facts, assertions, deadline)
        if needed is None and (needed := support(allowed, NORMAL, deadline)) is None:
            return None
        tidying = None
        for claim in allowed[::-1]:
            rest = [each for each in allowed if each != claim]
            if claim not in needed:
                smaller: set[Claim] | None = needed
            elif claim in assertions:
                smaller = support(rest, NORMAL // 2, deadline.within(budgets.DROPPING_AN_ASSERTION))
            else:
                tidying = tidying or deadline.within(budgets.DROPPING_FACTS)
                smaller = support(rest, LIGHT // 2, tidying.within(budgets.DROPPING_A_FACT))
            if smaller is not None:
                allowed, needed = rest, smaller
        self._sufficed = self._sufficed if gives else needed
        return [claim for claim in allowed if claim in needed]

    def _support_as_before(
        self, facts: Sequence[Claim], assertions: Sequence[Claim], deadline: Deadline
    ) -> set[Claim] | None:
        """A class proves one goal again and again, mostly with the same few facts.

        Starting from those spares a query for each of the others. What is dropped, and in which order, stays the same.
        """
        if self._sufficed is None:
            return None
        likely = [*(each for each in facts if each in self._sufficed), *assertions]
        return self.support(likely, LIGHT // 2, deadline.within(budgets.DROPPING_A_FACT))
