"""Checks a claim about termination against the invariants that are proved, and finds which of them it needs."""

from collections.abc import Sequence, Set
from functools import cached_property

from scoring.budgets import LIGHT, Deadline
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.houdini import Houdini, Wanted
from scoring.programs.proofs.prover import Check
from scoring.programs.proofs.termination.claims import TerminationClaim
from scoring.programs.proofs.termination.divergence import stays
from scoring.programs.proofs.termination.measures import falls, unbounded_prover


class TerminationProver:
    """Each method's `ending` are the loops that have a proved measure."""

    def __init__(self, houdini: Houdini) -> None:
        self.real, self.program = houdini, houdini.prover.program

    @cached_property
    def unbounded(self) -> Houdini:
        """A measure's invariants are proved again here, or `x <= INT_MAX` would bring the type's range back in."""
        return Houdini(unbounded_prover(self.program))

    def check(
        self, claim: TerminationClaim, invariants: Sequence[Claim], ending: Set[int], effort: int, deadline: Deadline
    ) -> Check:
        """Where it holds, `uses` are inductive together. A divergence still needs a run that gets there."""
        houdini, wanted = self._question(claim, ending)
        latest = Check("unknown")

        def noted(given: Sequence[Claim], effort: int, deadline: Deadline) -> Check:
            nonlocal latest
            return (latest := wanted(given, effort, deadline))

        support = houdini.support(invariants, effort, deadline, noted)
        return latest if support is None else Check("holds", tuple(each for each in invariants if each in support))

    def shrink(
        self,
        claim: TerminationClaim,
        facts: Sequence[Claim],
        assertions: Sequence[Claim],
        ending: Set[int],
        deadline: Deadline,
    ) -> list[Claim] | None:
        houdini, wanted = self._question(claim, ending)
        return houdini.shrink(facts, assertions, deadline, wanted)

    def rests_on_ranges(self, claim: TerminationClaim, invariants: Sequence[Claim], deadline: Deadline) -> bool:
        """Whether a measure that failed would hold, given the ranges of the C types."""
        return falls(self.real.prover, claim, invariants, LIGHT, deadline).status == "holds"

    def _question(self, claim: TerminationClaim, ending: Set[int]) -> tuple[Houdini, Wanted]:
        if claim.is_measure:
            return self.unbounded, lambda given, *budget: falls(self.unbounded.prover, claim, given, *budget)
        obligations = self.real.prover.obligations
        return self.real, lambda given, *budget: stays(obligations, claim, given, ending, *budget)
