"""A level that is ready to play: what the machines found in it, and its impostors."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from scoring.assertions.notation.printing import to_c
from scoring.assertions.tree import Node
from scoring.detectors.registry import NO_MACHINE
from scoring.judging.points.impostors import Impostor
from scoring.level import SampledLevel
from scoring.programs.proofs.claims import Blocker, Claim
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.prover import Prover

BASELINE, POOLED = "baseline", "pooled"


@dataclass(frozen=True)
class Fact:
    loop: int
    detector: str
    formula: Node
    # Whether it is proved with all detectors pooled.
    proved: bool = False
    needs_proof: bool = False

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
    # False where it ran out of time.
    finished: bool = True
    proves_goal: bool = False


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

    @cached_property
    def houdini(self) -> Houdini | None:
        """What it learns is true of the program, so every game of the puzzle shares it."""
        return Houdini(Prover(self.level.program)) if self.level.program else None

    def weight(self, detector: str) -> int:
        if detector == POOLED:
            return max((weight for name, weight in self.weights.items() if name != NO_MACHINE), default=0)
        return 0 if detector == BASELINE else self.weights[detector]

    @property
    def baseline_proves(self) -> bool:
        return any(each.proves_goal and each.detector == BASELINE for each in self.reports)

    @property
    def machines_prove(self) -> bool:
        return any(each.proves_goal for each in self.reports)
