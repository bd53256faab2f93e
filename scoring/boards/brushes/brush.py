"""What every brush is, and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass

from scoring.boards.problem import Bits, Problem


@dataclass(frozen=True)
class Stroke:
    values: Bits
    # Whether no other values of the painted variables are better.
    optimal: bool = False
    timed_out: bool = False


@dataclass(frozen=True)
class Brush:
    name: str
    description: str
    # It gets the problem of the painted variables alone, and their values.
    paint: Callable[[Problem, Bits], Stroke]
    # The most variables in a stroke. One that has a limit runs a solver.
    most: int | None = None
