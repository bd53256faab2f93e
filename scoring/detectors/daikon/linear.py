"""Linear relations of two and three integers, and the moduli that do not follow from them.

Each term is summed up by a few random projections modulo a prime. Terms on one line have proportional summaries, so
lines are found by look-up, and planes by a look-up for each term: quadratic work, where trying each triple is cubic.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import gcd

import numpy as np

from scoring.assertions.formulas import congruence, equation
from scoring.assertions.tree import Node
from scoring.budgets import Deadline
from scoring.detectors.columns import Vector, combination, distinct, has_points, spread, stride
from scoring.detectors.daikon.terms import ENOUGH_ROWS, IntegerSlot
from scoring.detectors.polynomials import null_vectors

_PRIME = (1 << 31) - 1
_SUMMARY_ROWS = 2_000

Summary = tuple[int, ...]


@dataclass(frozen=True)
class Line:
    """Terms that are linear in one another, each with its slope against the first."""

    slopes: dict[IntegerSlot, Fraction]

    @property
    def leader(self) -> IntegerSlot:
        return next(iter(self.slopes))

    def pass_on_bounds(self, term: IntegerSlot) -> None:
        """A leader's stated bound is its extreme value, so it gives each of the others one of its own."""
        leader = self.leader
        below, above = leader.floor == leader.low, leader.ceiling == leader.high
        if self.slopes[term] < 0:
            below, above = above, below
        term.floor = term.low if below else term.floor
        term.ceiling = term.high if above else term.ceiling

    def settles(self, smaller: IntegerSlot, larger: IntegerSlot) -> bool:
        """Whether the order that the rows show between two members follows from the leader's bounds."""
        leader, widening = self.leader, self.slopes[larger] - self.slopes[smaller]
        return not widening or (leader.floor == leader.low if widening > 0 else leader.ceiling == leader.high)


def relation(vectors: Sequence[Vector], points: int) -> list[int] | None:
    """The weights, then the constant, of the one linear relation of all these, if enough different points show it."""
    size = len(vectors)
    rows = spread(len(vectors[0]), 24).tolist()
    for _ in range(size + 2):
        if not (found := null_vectors([[*(int(each[row]) for each in vectors), 1] for row in rows])):
            return None
        *weights, constant = found[0]
        broken = np.flatnonzero(combination(weights, vectors, constant))
        if not len(broken):
            return [*weights, constant] if all(weights) and has_points(vectors, points) else None
        rows.append(int(broken[0]))
    return None


class Linear:
    def __init__(self, terms: Sequence[IntegerSlot], deadline: Deadline) -> None:
        self._terms, self._deadline = [term for term in terms if not term.constant], deadline
        self._summaries: dict[IntegerSlot, Summary] = {}
        self.line_of: dict[IntegerSlot, Line] = {}

    def lines(self) -> Iterator[Node]:
        strides = {}
        for term in self._terms:
            self._deadline.check()
            self._summaries[term], strides[term] = _summary(term.values), stride(term.values)
        alike: dict[Summary, list[Line]] = {}
        for term in sorted(self._terms, key=lambda term: (not term.fresh, strides[term])):
            self._deadline.check()
            candidates = alike.setdefault(_direction(self._summaries[term]), [])
            for line in candidates:
                leader = line.leader
                if term.one_below in line.slopes:
                    line.slopes[term] = line.slopes[term.one_below]
                    break
                if leader.fresh and (weights := relation([term.values, leader.values], points=4)):
                    line.slopes[term] = Fraction(-weights[1], weights[0])
                    yield equation(list(zip(weights, [term.node, leader.node, None], strict=True)), subject=0)
                    break
            else:
                line = Line({term: Fraction(1)})
                candidates.append(line)
            self.line_of[term] = line
        for leader in self._leaders():
            shared = gcd(*(strides[term] for term in self.line_of[leader].slopes))
            if shared > 1 and leader.fresh and len(leader.some_values) > 3 and len(leader.values) >= ENOUGH_ROWS:
                yield congruence(leader.node, leader.low, strides[leader])

    def planes(self) -> Iterator[Node]:
        leaders = [term for term in self._leaders() if any(self._summaries[term])]
        stated: list[dict[IntegerSlot, int]] = []
        for place, first in enumerate(leaders):
            base = self._summaries[first]
            pivot = next(index for index, value in enumerate(base) if value)
            alike: dict[Summary, IntegerSlot] = {}
            for third in leaders[place + 1 :]:
                self._deadline.check()
                own = self._summaries[third]
                rest = tuple((a * base[pivot] - b * own[pivot]) % _PRIME for a, b in zip(own, base, strict=True))
                if not any(rest):
                    continue
                second = alike.setdefault(_direction(rest), third)
                terms = [first, second, third]
                if second is third or not any(term.fresh for term in terms):
                    continue
                weights = relation([term.values for term in terms], points=5)
                if weights and _is_new(dict(zip(terms, weights, strict=False)), stated):
                    parts = list(zip(weights, [*(term.node for term in terms), None], strict=True))
                    yield equation(parts)

    def _leaders(self) -> list[IntegerSlot]:
        return [term for term in self._terms if self.line_of[term].leader is term]


def _is_new(weights: dict[IntegerSlot, int], stated: list[dict[IntegerSlot, int]]) -> bool:
    """Whether a relation is no combination of those stated. If so it joins them, in echelon form."""
    for known in stated:
        pivot = next(iter(known))
        if scale := weights.get(pivot):
            mixed = {term: weights.get(term, 0) * known[pivot] - known.get(term, 0) * scale for term in weights | known}
            divisor = gcd(*mixed.values())
            weights = {term: weight // divisor for term, weight in mixed.items() if weight}
    if weights:
        stated.append(weights)
    return bool(weights)


def _summary(values: Vector) -> Summary:
    chosen = values[spread(len(values), _SUMMARY_ROWS)]
    if len(distinct(chosen, 2)) < 2:
        return (0,) * len(_PROJECTIONS)
    residues = ((chosen - chosen[0]) % _PRIME).astype(np.int64)
    return tuple((_PROJECTIONS[:, : len(residues)] @ residues % _PRIME).tolist())


def _direction(summary: Summary) -> Summary:
    scale = pow(next((value for value in summary if value), 1), -1, _PRIME)
    return tuple(value * scale % _PRIME for value in summary)


# Small enough that a projection of residues cannot overflow.
_PROJECTIONS = np.random.default_rng(0).integers(1, 1 << 20, size=(4, _SUMMARY_ROWS))
