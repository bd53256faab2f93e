"""What a detector is given, and what it gives back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

from scoring.assertions.tree import Node
from scoring.budgets import Deadline
from scoring.level import SampledLevel
from scoring.programs.form import Script
from scoring.programs.proofs.termination.claims import TerminationClaim


@dataclass(frozen=True)
class Finding:
    """Something that a machine believes of a loop. It is checked against every row before it becomes a fact."""

    loop: int
    formula: Node
    # True for a guess that counts only if it is proved. On a table level such a finding is dropped.
    needs_proof: bool = False
    # The line of a file that it was read from.
    line: str = field(default="", compare=False)


@dataclass(frozen=True)
class Proposal:
    """A measure or a divergence that a machine believes in. It counts only if it is proved."""

    claim: TerminationClaim
    # Inputs that may lead to where it diverges.
    scripts: tuple[Script, ...] = ()


MOST_SAID = 16_000


def printable(text: str) -> str:
    """Without what a terminal would obey, or a database refuse."""
    return "".join(each if each.isprintable() or each in "\n\t" else "\ufffd" for each in text.replace("\r\n", "\n"))


@dataclass
class Transcript:
    """What an outside machine said, and how its lines fared, for an admin."""

    said: str = ""
    summary: str = ""

    def add(self, text: str) -> None:
        said = self.said + printable(text)
        self.said = said if len(said) <= MOST_SAID else f"{said[:MOST_SAID]}\n[The rest is not kept.]"


@dataclass(frozen=True)
class Scene:
    level: SampledLevel
    # Call `deadline.check()` in long loops. What was yielded before it raises is kept.
    deadline: Deadline
    # What the detectors registered earlier found and proved. Filled only for a detector with `builds_on_proofs`.
    proved: tuple[Finding, ...] = ()
    # Where to leave inputs that may break the goal. The interpreter replays them.
    suspects: list[Script] = field(default_factory=list)
    # Whether the level's source is hidden from players.
    hidden: bool = False
    transcript: Transcript = field(default_factory=Transcript)
    # Where termination is asked: where to leave proposals, the likeliest first, and what earlier machines proved.
    proposals: list[Proposal] = field(default_factory=list)
    settled: tuple[TerminationClaim, ...] = ()


class Detector(Protocol):
    def __call__(self, scene: Scene) -> Iterator[Finding]: ...
