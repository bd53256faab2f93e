"""What a detector is given, and what it gives back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

from scoring.assertions.tree import Node
from scoring.budgets import Deadline
from scoring.level import SampledLevel
from scoring.programs.form import Script


@dataclass(frozen=True)
class Finding:
    """Something that a machine believes of a loop. It is checked against every row before it becomes a fact."""

    loop: int
    formula: Node
    # True for a guess that counts only if it is proved. On a table level such a finding is dropped.
    needs_proof: bool = False


@dataclass(frozen=True)
class Scene:
    level: SampledLevel
    # Call `deadline.check()` in long loops. What was yielded before it raises is kept.
    deadline: Deadline
    # What the detectors registered earlier found and proved. Filled only for a detector with `builds_on_proofs`.
    proved: tuple[Finding, ...] = ()
    # Where to leave inputs that may break the goal. The interpreter replays them.
    suspects: list[Script] = field(default_factory=list)


class Detector(Protocol):
    def __call__(self, scene: Scene) -> Iterator[Finding]: ...
