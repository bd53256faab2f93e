"""A level's pool: what is proved, and what waits for help."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b

from scoring.assertions.evaluation import checker
from scoring.assertions.printing import to_c
from scoring.budget import Deadline
from scoring.judging.puzzle import Blocker, Puzzle
from scoring.programs.failures import Failure
from scoring.programs.houdini import Houdini
from scoring.programs.prover import Claim, Prover
from scoring.solver import NORMAL


@lru_cache(maxsize=8_192)
def key(claim: Claim) -> str:
    """A short name for a claim that is the same in every process and release."""
    return blake2b(f"{claim.loop}:{claim.formula!r}".encode(), digest_size=8).hexdigest()


@lru_cache(maxsize=8_192)
def text(claim: Claim) -> str:
    return to_c(claim.formula)


@dataclass
class Waiting:
    # None for a claim that has not been tried, and is tried at the next chance.
    blocker: Blocker | None
    # The keys of helpers with which the solver stalled, and which so give no reason to try again.
    stalled_with: set[str] = field(default_factory=set)
    # Whether the solver stalled on it with only the proved claims, so that it needs other company to be worth a try.
    stalled: bool = False
    excluded_by: dict[Claim, bool] = field(default_factory=dict)


class Pool:
    def __init__(self, puzzle: Puzzle) -> None:
        self.level = puzzle.level
        self.houdini = Houdini(Prover(self.level.program)) if self.level.program else None
        # Each with the id of the move whose arrival proved it, or 0.
        self.proved: dict[Claim, int] = dict.fromkeys(puzzle.proved, 0)
        self.waiting = {claim: Waiting(blocker) for claim, blocker in puzzle.unproved.items() if blocker is not None}

    def mark_proved(self, claims: Iterable[Claim], now: int) -> None:
        for claim in claims:
            self.proved.setdefault(claim, now)
            self.waiting.pop(claim, None)

    def retry(self, now: int, deadline: Deadline) -> dict[Claim, Failure | None]:
        """Try the waiting claims that have a chance. Gives the ones that were tried and failed, with the reason."""
        hopeful = self._hopeful()
        if len(hopeful) == 1 and self.waiting[hopeful[0]].stalled:
            del self.waiting[hopeful.pop()]
        if not hopeful or self.houdini is None:
            return {}
        helpers = {claim: self._helpers(claim, hopeful) for claim in hopeful}
        survivors = self.houdini.largest(hopeful, list(self.proved), NORMAL, deadline)
        self.mark_proved(survivors.proved, now)
        for claim, failure in survivors.dropped.items():
            if failure is not None:
                self.waiting[claim] = Waiting(failure.states)
            elif self.waiting[claim].blocker is None:
                del self.waiting[claim]
            else:
                self.waiting[claim].stalled_with.update(map(key, helpers[claim]))
        return survivors.dropped

    def _hopeful(self) -> list[Claim]:
        """The largest set of waiting claims in which each one's blocker is excluded by a proved claim or a member."""
        hopeful = list(self.waiting)
        while True:
            kept = [each for each in hopeful if self.waiting[each].blocker is None or self._helpers(each, hopeful)]
            if len(kept) == len(hopeful):
                return kept
            hopeful = kept

    def _helpers(self, claim: Claim, hopeful: Sequence[Claim]) -> list[Claim]:
        waiting = self.waiting[claim]
        for other in (*self.proved, *hopeful):
            if other not in waiting.excluded_by:
                holds = checker(other.formula, self.level.loop(other.loop).scope)
                states = (state for loop, state in waiting.blocker or () if loop == other.loop)
                waiting.excluded_by[other] = any(holds(state) is False for state in states)
        found = (other for other in (*self.proved, *hopeful) if waiting.excluded_by[other])
        return [other for other in found if key(other) not in waiting.stalled_with]
