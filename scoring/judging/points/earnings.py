"""Who has earned which impostors."""

from collections.abc import Set

from scoring.budgets import Deadline
from scoring.judging.evidence import Evidence
from scoring.judging.points.worth import Worth, bonus, claimable, iterations_needed, total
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

    def earn(self, move: int, claim: Claim) -> tuple[int, Worth]:
        """Give a move the impostors that it rules out. Returns how many it has, and what they are worth."""
        earned = self.earned[claim.loop]
        if move not in self.rejected:
            earned.update(dict.fromkeys(sorted(self.claimable(claim)), move))
        return sum(owner == move for owner in earned.values()), self.impostor_worth(move)

    def impostor_worth(self, move: int) -> Worth:
        return total(
            self.evidence.prices(loop)[place]
            for loop, earned in self.earned.items()
            for place, owner in earned.items()
            if owner == move
        )

    def share_worth(self, move: int) -> Worth:
        share = self.shares[move]
        return Worth(share, share if bonus(self.puzzle).beyond else 0)

    def at_large(self) -> Worth:
        """What the unearned impostors are worth, at the loops where they are of enough passes to be earned."""
        worths: list[Worth] = []
        for loop, impostors in self.puzzle.impostors.items():
            places = [place for place in range(len(impostors)) if place not in self.earned[loop]]
            if len({impostors[place].iteration for place in places}) >= iterations_needed(impostors):
                worths += map(self.evidence.prices(loop).__getitem__, places)
        return total(worths)

    def release(self, move: int) -> None:
        for loop, earned in self.earned.items():
            self.earned[loop] = {place: owner for place, owner in earned.items() if owner != move}
