"""A level that is ready to play: what the machines found in it, and its impostors."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from scoring import budgets
from scoring.assertions.notation.printing import to_c
from scoring.assertions.tree import Node
from scoring.budgets import Deadline
from scoring.judging.moves import Termination
from scoring.judging.points.impostors import Impostor
from scoring.judging.termination.arguments import Argument, termination_given
from scoring.level import SampledLevel
from scoring.programs.proofs.claims import Blocker, Claim
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.prover import Prover
from scoring.programs.proofs.stamps import UNSTAMPED, Stamp, stamp_of
from scoring.programs.proofs.termination.prover import TerminationProver

BASELINE, POOLED = "baseline", "pooled"


@dataclass(frozen=True)
class Fact:
    loop: int
    detector: str
    formula: Node
    # Whether it is proved with all detectors pooled.
    proved: bool = False
    needs_proof: bool = False
    # Whether it came from a file or an outside machine, so that running the detectors again would not find it.
    imported: bool = False

    @cached_property
    def text(self) -> str:
        return to_c(self.formula)

    @cached_property
    def claim(self) -> Claim:
        return Claim(self.loop, self.formula)


@dataclass(frozen=True)
class DetectorReport:
    """How a detector did, or all of the baseline's, or all of them pooled."""

    detector: str
    seconds: float = 0
    # False where it ran out of time, or failed.
    finished: bool = True
    proves_goal: bool = False
    # What went wrong with it, for an admin.
    problem: str = ""
    # Whether it is an outside machine's. If so, what it said, and how many of its lines were false or unreadable.
    outside: bool = False
    said: str = ""
    summary: str = ""


@dataclass(frozen=True, eq=False)
class Puzzle:
    level: SampledLevel
    weights: Mapping[str, int]
    facts: tuple[Fact, ...]
    reports: tuple[DetectorReport, ...]
    has_goal: bool
    # The baseline's facts that it proves by itself, and the others, with no blocker where the solver could not tell.
    proved: tuple[Claim, ...]
    unproved: Mapping[Claim, Blocker | None]
    impostors: Mapping[int, tuple[Impostor, ...]]
    # That of the machines' proofs.
    stamp: Stamp
    # The measures and divergences that machines have proved.
    arguments: tuple[Argument, ...] = ()

    @cached_property
    def todays_stamp(self) -> Stamp:
        return stamp_of(self.level.program) if self.level.program else UNSTAMPED

    @property
    def detectors(self) -> list[str]:
        """Those that have seen the level. They need not be today's."""
        return [each.detector for each in self.reports if each.detector not in (BASELINE, POOLED)]

    def has_answer_of(self, detector: str) -> bool:
        """An outside machine that was not asked, or failed before it said anything, has given none."""
        return any(fact.detector == detector for fact in self.facts) or any(
            each.detector == detector and (each.finished or each.said.strip() or not each.outside)
            for each in self.reports
        )

    @cached_property
    def houdini(self) -> Houdini | None:
        """What it learns is true of the program, so every game of the puzzle shares it."""
        return Houdini(Prover(self.level.program)) if self.level.program else None

    @cached_property
    def _pooled(self) -> set[str]:
        """An outside machine that found nothing does not raise the price of what the others find together."""
        idle = {each.detector for each in self.reports if each.outside} - {fact.detector for fact in self.facts}
        return set(self.detectors) - idle

    def weight(self, detector: str) -> int:
        if detector == POOLED:
            return max((self.weights[name] for name in self._pooled), default=0)
        return 0 if detector == BASELINE else self.weights[detector]

    @cached_property
    def termination_prover(self) -> TerminationProver | None:
        return TerminationProver(self.houdini) if self.houdini and self.level.asks_termination else None

    def weight_of(self, argument: Argument) -> int:
        """That of the machine that found it, or of the dearest fact that it needs."""
        finders = ([fact.detector for fact in self.facts if fact.claim == claim] for claim in argument.support)
        return max([self.weight(argument.detector), *(min(map(self.weight, each or [POOLED])) for each in finders)])

    @cached_property
    def known_arguments(self) -> dict[int, Argument]:
        """By loop, what players are told: the baseline's, and any machine's for a loop that they cannot play."""
        known = (x for x in self.arguments[::-1] if not self.weight_of(x) or not self.level.loop(x.claim.loop).rows)
        return {each.claim.loop: each for each in known}

    def termination_given(self, arguments: Collection[Argument]) -> Termination:
        program = self.level.program
        return termination_given(arguments, program) if program and self.level.asks_termination else "none"

    @property
    def baseline_proves(self) -> bool:
        return any(each.proves_goal and each.detector == BASELINE for each in self.reports)

    @property
    def machines_prove(self) -> bool:
        return any(each.proves_goal for each in self.reports)

    def machines_proof(self) -> list[Claim]:
        """The facts that the goal needs, where machines prove it and no pool starts with it proved."""
        if not (self.houdini and self.machines_prove) or self.baseline_proves:
            return []
        proved = [fact.claim for fact in self.facts if fact.proved]
        return self.houdini.shrink(proved, (), Deadline(budgets.SHRINKING)) or []
