"""Every detector, in the order in which they run."""

from dataclasses import dataclass

from scoring.detectors import algebra, arrays, daikon, guard, horn, ranking, recipes, relations, source, splits
from scoring.detectors.protocol import Detector

# The name under which the weights give the worth of what no detector finds.
NO_MACHINE = "none"
LARGEST_WEIGHT = 1_000
LONGEST_NAME = 40


@dataclass(frozen=True)
class Registration:
    detect: Detector
    weight: int
    # Runs last, and is told what the others proved.
    builds_on_proofs: bool = False
    # Runs last, once. What it says is kept with the level, and it is never asked again.
    outside: bool = False
    # Runs only on a level that asks for termination.
    termination: bool = False


DETECTORS = {
    "source": Registration(source.detect, weight=0),
    "daikon": Registration(daikon.detect, weight=0),
    "algebra": Registration(algebra.detect, weight=1),
    "relations": Registration(relations.detect, weight=1),
    "arrays": Registration(arrays.detect, weight=1, builds_on_proofs=True),
    "recipes": Registration(recipes.detect, weight=1, builds_on_proofs=True),
    "splits": Registration(splits.detect, weight=1, builds_on_proofs=True),
    "horn": Registration(horn.detect, weight=1, builds_on_proofs=True),
    "guard": Registration(guard.detect, weight=0, builds_on_proofs=True, termination=True),
    "ranking": Registration(ranking.detect, weight=1, builds_on_proofs=True, termination=True),
}


def default_weights() -> dict[str, int]:
    return {**{name: each.weight for name, each in DETECTORS.items()}, NO_MACHINE: 5}
