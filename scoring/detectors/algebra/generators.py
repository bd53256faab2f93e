"""Picks, from the polynomials that vanish, a few short ones that the rest follow from."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import gcd
from typing import Any

from flint import fmpz_mpoly, fmpz_mpoly_ctx, fmpz_mpoly_vec

from scoring.budgets import Deadline
from scoring.detectors.polynomials import Polynomial, defined_by

_MOST_TERMS = 12
# Fitting a curve through too few points takes large coefficients. A program's own constants multiply few terms.
_LARGEST_COEFFICIENT = 10_000
_MOST_LARGE_COEFFICIENTS = 2
_POINTS_IN_A_CASE = 10
# Polynomials, terms and bits at which the search for a Gröbner basis stops. A part of one still reduces soundly.
_BASIS_LIMITS = (25, 150, 100)


class Generators:
    def __init__(self, size: int, deadline: Deadline) -> None:
        self._ring = fmpz_mpoly_ctx.get(("v", size), "degrevlex")
        self._deadline = deadline
        self._chosen: list[fmpz_mpoly] = []
        self._basis: Any = None

    def choose(self, polynomials: Sequence[Polynomial], points: Sequence[tuple[int, ...]]) -> Iterator[Polynomial]:
        """Those of one degree that are new, plausible and do not follow from the ones chosen before."""
        for polynomial in sorted(polynomials, key=_awkwardness):
            self._deadline.check()
            candidate = self._ring.from_dict(polynomial)
            # The search has already made the linear ones independent.
            if candidate.total_degree() > 1:
                if self._follows(candidate):
                    continue
                candidate = self._shortest(candidate)
                if not _is_plausible(candidate, points):
                    continue
            self._chosen.append(candidate)
            self._basis = None
            yield _plain(candidate)

    def _follows(self, candidate: fmpz_mpoly) -> bool:
        if not self._chosen:
            return False
        if self._basis is None:
            size, terms, bits = _BASIS_LIMITS
            chosen = fmpz_mpoly_vec(self._chosen, self._ring)
            self._basis, _ = chosen.buchberger_naive(limits=(size + len(self._chosen), terms, bits))
        return bool(candidate.reduction_primitive_part(self._basis).is_zero())  # type: ignore[attr-defined]

    def _shortest(self, candidate: fmpz_mpoly) -> fmpz_mpoly:
        """Rewrite with the chosen ones while that helps: `3*x == n*y - y + 2*n + 1` becomes `x == n*n*n`."""
        while True:
            self._deadline.check()
            rewritings = (each for known in self._chosen for each in self._rewritings(candidate, known) if each)
            best = min(rewritings, key=len, default=candidate)
            if len(best) >= len(candidate):
                return candidate
            candidate = best

    def _rewritings(self, candidate: fmpz_mpoly, known: fmpz_mpoly) -> Iterator[fmpz_mpoly]:
        terms = _plain(known)
        for place in defined_by(terms):
            if candidate.degrees()[place] > 0:
                yield candidate.resultant(known, place).primitive()[1]
        for monomial, weight in _plain(candidate).items():
            for divisor, scale in terms.items():
                quotient = tuple(a - b for a, b in zip(monomial, divisor, strict=True))
                if min(quotient) >= 0:
                    yield (candidate * scale - known * self._ring.from_dict({quotient: weight})).primitive()[1]


def _plain(polynomial: fmpz_mpoly) -> Polynomial:
    return {tuple(map(int, monomial)): int(weight) for monomial, weight in polynomial.to_dict().items()}


def _awkwardness(polynomial: Polynomial) -> tuple[int, int, int]:
    """Short ones first, then those that define a later variable by earlier ones."""
    last = max(place for monomial in polynomial for place, exponent in enumerate(monomial) if exponent)
    return last not in defined_by(polynomial), len(polynomial), sum(map(sum, polynomial))


def _is_plausible(polynomial: fmpz_mpoly, points: Sequence[tuple[int, ...]]) -> bool:
    weights = [abs(int(weight)) for weight in polynomial.coeffs()]
    large = sum(weight > _LARGEST_COEFFICIENT * gcd(*weights) for weight in weights)
    if len(weights) > _MOST_TERMS or large > _MOST_LARGE_COEFFICIENTS:
        return False
    factors = [factor for factor, power in polynomial.factor()[1] for _ in range(power)]
    if len(factors) == 1:
        return True
    # A product is zero when any factor is. Two well-filled cases may be a loop's phases; others only list rows.
    if len(factors) > 2 or polynomial.total_degree() > 3:
        return False
    cases = (islice((point for point in points if factor(*point) != 0), _POINTS_IN_A_CASE) for factor in factors)
    return all(len(list(each)) == _POINTS_IN_A_CASE for each in cases)
