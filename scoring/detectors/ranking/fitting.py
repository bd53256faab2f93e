"""Fits a measure to a sample of passes, a part at a time.

A part is a sum that stops at a floor: `max(sum - floor, -1)`. It may rise on no pass that is left, and it deals with
those on which it falls from the floor or above. That makes multiphase measures and lexicographic ones the same thing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product
from math import gcd

import numpy as np

from scoring.assertions.evaluation import checker, evaluator
from scoring.assertions.formulas import total
from scoring.assertions.scope import Scope, State
from scoring.assertions.tree import Node, make, num
from scoring.detectors.columns import Vector
from scoring.detectors.ranking.lemmas import limits_near
from scoring.detectors.ranking.vocabulary import Family

# Floats hold sums of these exactly.
_LARGEST = 1 << 46
# How many sums are tried, with no gate and with each.
_MOST_SUMS, _MOST_GATED_SUMS = 24_000, 1_500
# How much fewer passes a part may deal with, for each step by which it is simpler.
_THRIFT = 0.94
_GATE_COST = 3


@dataclass(frozen=True)
class Part:
    weights: tuple[tuple[int, Node], ...]
    floor: int
    gate: Node | None = None
    stops: bool = True

    @property
    def formula(self) -> Node:
        value = total([*self.weights, (-self.floor, None)])
        value = make("max", value, -1) if self.stops and self.weights else value
        return value if self.gate is None else make("?:", self.gate, value, num(-1))


@lru_cache(maxsize=32)
def _sums(terms: int, most: int) -> tuple[Vector, Vector]:
    """Each row has a weight for each term. The simplest come first, and the second array says how simple."""
    shapes = [
        sizes
        for count, largest in ((1, 1), (2, 12), (3, 5), (4, 2), (5, 1), (6, 1))
        for sizes in product(range(1, largest + 1), repeat=count)
        if count <= terms and gcd(*sizes) == 1
    ]
    rows, costs = [[0] * terms], [0.0]
    for sizes in sorted(shapes, key=lambda sizes: sum(sizes) + len(sizes) / 2):
        if len(rows) > most:
            break
        for places, signs in product(combinations(range(terms), len(sizes)), product((1, -1), repeat=len(sizes))):
            rows.append(row := [0] * terms)
            costs.append(sum(sizes) + len(sizes) / 2)
            for place, sign, size in zip(places, signs, sizes, strict=True):
                row[place] = sign * size
    return np.array(rows, dtype=float), np.array(costs)


class Fitter:
    def __init__(self, family: Family, scope: Scope, numbers: Sequence[int]) -> None:
        self._family = family
        self._terms = [evaluator(each, scope) for each in family.terms]
        self._gates = [checker(each, scope) for each in family.gates]
        near = limits_near(numbers)
        self._floors = np.array(sorted({-12 * near[-1], *near, *(-each for each in near)}), dtype=float)
        # For each pass, the terms and then the gates, before it and after it.
        self._passes: list[tuple[list[float], list[float]]] = []

    def add(self, before: State, after: State) -> bool:
        """Says whether the pass is of any use."""
        ends = [[each(state) for each in self._terms] for state in (before, after)]
        if any(each is not None and abs(each) > _LARGEST for values in ends for each in values):
            return False
        first, second = (
            [np.nan if each is None else each for each in values] + [bool(gate(state)) for gate in self._gates]
            for values, state in zip(ends, (before, after), strict=True)
        )
        self._passes.append((first, second))
        return True

    def fit(self) -> list[Part] | None:
        count = len(self._terms)
        left = np.array(self._passes, dtype=float).reshape(len(self._passes), 2, count + len(self._gates))
        usable = ~np.isnan(left[:, :, :count]).any(axis=(0, 1))
        left = np.nan_to_num(left)
        # Large values rule out the most sums, which leaves few for the other passes.
        left = left[np.argsort(-np.abs(left[:, 1, :count]).max(axis=1, initial=0), kind="stable")]
        parts: list[Part] = []
        while len(left):
            best = max(self._candidates(left, usable), key=lambda each: each[0], default=None)
            if best is None or len(parts) == self._family.most_parts:
                return None
            parts.append(best[1])
            left = left[~best[2]]
        return parts or [Part((), 0)]

    def _candidates(self, left: Vector, usable: Vector) -> Iterator[tuple[float, Part, Vector]]:
        """The best part with no gate and with each: its merit, itself, and which passes it deals with."""
        count = len(self._terms)
        for place, gate in enumerate([None, *self._family.gates]):
            weights, costs = _sums(count, _MOST_SUMS if gate is None else _MOST_GATED_SUMS)
            is_open = left[:, :, count + place - 1] > 0 if gate is not None else np.full(left.shape[:2], True)
            if gate is not None and (is_open.all() or not is_open[:, 0].any()):
                continue
            chosen = np.flatnonzero(~weights[:, ~usable].any(axis=1))
            for some in (slice(None, None, 1 + len(left) // 8), slice(None, None, 1 + len(left) // 40), slice(None)):
                before, after = (
                    np.where(is_open[some, end], weights[chosen] @ left[some, end, :count].T, -np.inf) for end in (0, 1)
                )
                steps = np.searchsorted(self._floors, np.where(after > before, after, -np.inf).max(axis=1), "right")
                chosen, before, after, steps = (x[steps < len(self._floors)] for x in (chosen, before, after, steps))
            dealt = (before >= self._floors[steps, None]) & (after < before)
            if dealt.any():
                cost = costs[chosen] + (0 if gate is None else _GATE_COST)
                merits = np.where(dealt.all(axis=1), 2 * len(left) + 100 - cost, dealt.sum(axis=1) * _THRIFT**cost)
                best = int(merits.argmax())
                named = zip(weights[chosen[best]], self._family.terms, strict=True)
                used = tuple((int(weight), term) for weight, term in named if weight)
                yield merits[best], Part(used, int(self._floors[steps[best]]) if used else 0, gate), dealt[best]
