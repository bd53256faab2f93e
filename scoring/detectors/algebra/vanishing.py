"""The short polynomials that are zero on every row, degree by degree.

A polynomial that vanishes is a dependency among the columns of its monomials. Dependencies are found modulo a prime on
a few rows; their integer coefficients are then solved for exactly, and checked exactly on all the rows. A monomial that
depends on earlier ones is never multiplied further, which leaves out the multiples of what is known.
"""

from collections.abc import Iterator, Sequence
from math import prod

import numpy as np
from flint import fmpz_mat, nmod_mat

from scoring.budgets import Deadline
from scoring.detectors.columns import Vector, exact, magnitude, spread
from scoring.detectors.polynomials import Monomial, Polynomial, null_vectors

HIGHEST_DEGREE = 6
MOST_MONOMIALS = 600
PRIME = 2_147_483_629
_POOL_ROWS = 4_000
_SPARE_ROWS = 40
# Longer than this, a dependency is a fit to too few rows, or too long to read.
_MOST_TERMS, _MOST_TERMS_SHORTENED = 40, 16
_MOST_RETRIES = 8


class Vanishing:
    def __init__(self, columns: Sequence[Vector], deadline: Deadline) -> None:
        """Earlier columns are kept in preference: a later one is expressed in them."""
        self._columns, self._deadline = columns, deadline
        self._sizes = [max(1, magnitude(column)) for column in columns]
        rows = spread(len(columns[0]), _POOL_ROWS)
        rows = rows[np.random.default_rng(0).permutation(len(rows))]
        self.points = list(dict.fromkeys(zip(*(column[rows].tolist() for column in columns), strict=True)))

    def by_degree(self) -> Iterator[list[Polynomial]]:
        independent = newest = [(0,) * len(self._columns)]
        for degree in range(1, HIGHEST_DEGREE + 1):
            candidates = _next_degree(newest)
            if not candidates or len(independent) + len(candidates) > MOST_MONOMIALS:
                return
            # With as many monomials as points, some dependency is certain, and so means nothing.
            if degree > 1 and len(independent) + 2 >= len(self.points):
                return
            newest, polynomials = self._dependencies(independent, candidates)
            independent = independent + newest
            yield polynomials

    def _dependencies(
        self, independent: list[Monomial], candidates: list[Monomial]
    ) -> tuple[list[Monomial], list[Polynomial]]:
        """The candidates that are independent, and the polynomials that the others lead."""
        monomials = independent + candidates
        count = len(monomials) + _SPARE_ROWS
        for _ in range(_MOST_RETRIES):
            points = self.points[:count]
            leading, dependencies = self._modular(monomials, points)
            # Where the points are too few to tell all the monomials apart, some dependencies are chance.
            is_scarce = len(monomials) - len(leading) >= len(points) - 1
            if is_scarce:
                dependencies = [each for each in dependencies if len(each) < len(points) - 1]
            polynomials, broken = [], []
            for dependency in _shortened(dependencies, self._deadline):
                self._deadline.check()
                if len(dependency) > _MOST_TERMS_SHORTENED and sum(candidates[0]) > 1:
                    continue
                polynomial = _solve([monomials[place] for place in sorted(dependency)], points, is_scarce)
                if polynomial and (rows := self._rows_against(polynomial)):
                    broken += rows
                    if len(broken) >= 4 * _SPARE_ROWS:
                        break
                elif polynomial:
                    polynomials.append(polynomial)
            if not broken:
                break
            self.points = list(dict.fromkeys([*broken, *self.points]))
            count += len(broken)
        return [each for place, each in enumerate(candidates, len(independent)) if place not in leading], polynomials

    def _modular(
        self, monomials: list[Monomial], points: list[tuple[int, ...]]
    ) -> tuple[set[int], list[dict[int, int]]]:
        self._deadline.check()
        residues = (np.array(points, dtype=object) % PRIME).astype(np.int64).T
        values = {monomials[0]: np.ones(len(points), dtype=np.int64)}
        for monomial in monomials[1:]:
            place = next(place for place, exponent in enumerate(monomial) if exponent)
            values[monomial] = values[_stepped(monomial, place, -1)] * residues[place] % PRIME
        entries = np.array(list(values.values())).T.ravel().tolist()
        echelon, rank = nmod_mat(fmpz_mat(len(points), len(values), entries), PRIME).rref()
        pivots: list[int] = []
        leading, dependencies = set(), []
        for place in range(len(monomials)):
            if len(pivots) < rank and echelon[len(pivots), place] != 0:
                pivots.append(place)
                continue
            leading.add(place)
            dependency = {place: PRIME - 1}
            for row, pivot in enumerate(pivots):
                if weight := int(echelon[row, place]):
                    dependency[pivot] = weight
                    if len(dependency) > _MOST_TERMS:
                        break
            else:
                dependencies.append(dependency)
        return leading, dependencies

    def _rows_against(self, polynomial: Polynomial) -> list[tuple[int, ...]]:
        """A few of the points on which it is not zero."""
        largest = sum(abs(weight) * prod(map(pow, self._sizes, monomial)) for monomial, weight in polynomial.items())
        used = {place for monomial in polynomial for place, exponent in enumerate(monomial) if exponent}
        columns = {place: exact(self._columns[place], largest) for place in used}
        values = sum(
            weight * prod(columns[place] ** monomial[place] for place in used if monomial[place])
            for monomial, weight in polynomial.items()
        )
        rows = np.flatnonzero(values)
        return [tuple(int(column[row]) for column in self._columns) for row in rows[spread(len(rows), 4)]]


def _stepped(monomial: Monomial, place: int, by: int) -> Monomial:
    return (*monomial[:place], monomial[place] + by, *monomial[place + 1 :])


def _next_degree(newest: list[Monomial]) -> list[Monomial]:
    """The monomials of the next degree whose divisors are all independent, in graded order."""
    known, found = set(newest), set()
    for monomial in newest:
        for place in range(len(monomial)):
            raised = _stepped(monomial, place, 1)
            if all(_stepped(raised, other, -1) in known for other, exponent in enumerate(raised) if exponent):
                found.add(raised)
        if len(found) > MOST_MONOMIALS:
            break
    return sorted(found, key=lambda monomial: monomial[::-1])


def _shortened(dependencies: list[dict[int, int]], deadline: Deadline) -> list[dict[int, int]]:
    """The same space, after taking one dependency from another wherever that leaves fewer terms."""
    improved = True
    while improved:
        improved = False
        for place, target in enumerate(dependencies):
            deadline.check()
            for other in dependencies:
                shared = target.keys() & other.keys()
                if other is target or 2 * len(shared) <= len(other):
                    continue
                ratios = [target[key] * pow(other[key], -1, PRIME) % PRIME for key in sorted(shared)]
                ratio = max(ratios, key=ratios.count)
                if ratios.count(ratio) > len(other) - len(shared):
                    mixed = {key: (target.get(key, 0) - ratio * other.get(key, 0)) % PRIME for key in target | other}
                    target = dependencies[place] = {key: weight for key, weight in mixed.items() if weight}
                    improved = True
    return dependencies


def _solve(monomials: list[Monomial], points: list[tuple[int, ...]], is_scarce: bool) -> Polynomial | None:
    """The one integer dependency among these monomials, if the points are many enough to vouch for it."""
    used = [place for place in range(len(monomials[0])) if any(monomial[place] for monomial in monomials)]
    different = list(dict.fromkeys(tuple(point[place] for place in used) for point in points))
    is_linear = all(sum(monomial) <= 1 for monomial in monomials)
    if len(different) < (len(monomials) + 1 if is_linear and not is_scarce else 2 * len(monomials) + 2):
        return None
    exponents = [[monomial[place] for place in used] for monomial in monomials]
    for count in (3 * len(monomials), len(different)):
        rows = [[prod(map(pow, point, each)) for each in exponents] for point in different[:count]]
        if len(found := null_vectors(rows)) == 1:
            return {each: weight for each, weight in zip(monomials, found[0], strict=True) if weight}
    return None
