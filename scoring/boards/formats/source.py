"""A board as its file gave it, and the limits on its size."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from scoring.boards.problem import HARD, Numbers, Problem
from scoring.errors import Refusal
from scoring.limits import LIMITS

# The MaxSAT Evaluation's own limit.
MOST_WEIGHT = 2**63 - 1
LITERALS_A_CLAUSE = 5


@dataclass(frozen=True, eq=False)
class BoardSource:
    format: Literal["dimacs", "paradox", "inference"]
    problem: Problem
    # The line that each clause came from, if there was a file.
    lines: Numbers = field(default_factory=lambda: np.zeros(0, np.int64))
    # What the file calls each variable and each clause, unless it only numbers them.
    names: Sequence[str] = ()
    labels: Sequence[str] = ()
    # A row (x, y) for each variable, with neighbours about 1 apart, if the file has a drawing.
    layout: np.ndarray | None = None
    title: str = ""
    # What a solution file repeats of this one.
    header: dict[str, object] = field(default_factory=dict)
    notices: Sequence[str] = ()


class ClauseList:
    """Clauses as a reader meets them. Raises Refusal at the first that is past a limit."""

    def __init__(self) -> None:
        self._literals, self._starts, self._weights, self._lines = array("q"), array("q", [0]), array("q"), array("q")
        self._total = 0

    def __len__(self) -> int:
        return len(self._weights)

    def add(self, literals: Sequence[int], weight: int, line: int) -> None:
        self._total += 0 if weight == HARD else weight
        if self._total > MOST_WEIGHT:
            raise Refusal("the soft clauses weigh 2^63 or more in all", line=line)
        self._literals.extend(literals)
        self._starts.append(len(self._literals))
        self._weights.append(weight)
        self._lines.append(line)
        if len(self._weights) > LIMITS.board_clauses or len(self._literals) > LITERALS_A_CLAUSE * LIMITS.board_clauses:
            raise too_large(line)

    def problem(self, variables: int) -> Problem:
        if not variables or not self._weights:
            raise Refusal("there are no clauses over any variable")
        if variables > LIMITS.board_clauses:
            raise too_large(None)
        return Problem(variables, np.array(self._literals), np.array(self._starts), np.array(self._weights))

    def lines(self) -> Numbers:
        return np.array(self._lines)


def too_large(line: int | None) -> Refusal:
    most = LIMITS.board_clauses
    limit = f"{most:,} clauses, as many variables, and {LITERALS_A_CLAUSE * most:,} literals"
    return Refusal(f"this is past the limit of {limit}", line=line)
