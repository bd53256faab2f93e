"""Who has earned which impostors."""

from collections.abc import Set

from scoring.budgets import Deadline
from scoring.detectors.registry import NO_MACHINE
from scoring.judging.evidence import Evidence
from scoring.judging.points.worth import claimable, worth
from scoring.programs.proofs.claims import Claim


class Earnings:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.puzzle = evidence, evidence.puzzle
        # For each loop, the move that has each earned impostor, by the impostor's place.
        self.earned: dict[int, dict[int, int]] = {loop: {} for loop in self.puzzle.impostors}
        self.rejected: set[int] = set()
        # The bonus, by move.
        self.shares: dict[int, int] = {}

    def claimable(self, claim: Claim, deadline: Deadline | None = None) -> set[int]:
        loop, impostors = self.puzzle.level.loop(claim.loop), self.puzzle.impostors[claim.loop]
        earned = self.earned[claim.loop].keys()
        return claimable(
            claim.formula,
            loop,
            impostors,
            lambda part: self.evidence.rules_out(Claim(claim.loop, part), deadline) - earned,
        )

    def could_earn(self, claim: Claim, at_most: Set[int], deadline: Deadline) -> bool:
        """Whether a claim would earn anything, given that it rules out `at_most` these impostors."""
        return not at_most <= self.earned[claim.loop].keys() and bool(self.claimable(claim, deadline))

    def earn(self, move: int, claim: Claim) -> tuple[int, int]:
        """Give a move the impostors that it rules out. Returns how many it has, and what they are worth."""
        earned, puzzle = self.earned[claim.loop], self.puzzle
        if move not in self.rejected:
            earned.update(dict.fromkeys(sorted(self.claimable(claim)), move))
        caught = [puzzle.impostors[claim.loop][place] for place, owner in earned.items() if owner == move]
        facts = [(puzzle.weight(fact.detector), fact.formula) for fact in self.evidence.facts(claim.loop)]
        return len(caught), worth(caught, facts, puzzle.level.loop(claim.loop), puzzle.weights[NO_MACHINE])

    def release(self, move: int) -> None:
        for loop, earned in self.earned.items():
            self.earned[loop] = {place: owner for place, owner in earned.items() if owner != move}
