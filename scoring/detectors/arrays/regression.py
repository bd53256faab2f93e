"""A column of numbers as a short polynomial of others."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement
from math import prod

from flint import fmpz_mat

from scoring.assertions.tree import Node, make
from scoring.detectors.relations.expansion import Expansion

_MOST_IN_PRODUCTS, _MOST_TERMS = 8, 7
# So many more points than unknowns must agree.
_SPARE_POINTS = 6
_MOST_POINTS = 90

Values = Sequence[int]


def fitted(target: Values, terms: Mapping[Node, Values], *, products: bool = True) -> Expansion | None:
    """Earlier terms are used in preference. With `products`, the degree may be 2, or 3 in the first term."""
    points = list(dict.fromkeys(zip(*terms.values(), target, strict=True)))
    points = points[:: 1 + len(points) // _MOST_POINTS]
    monomials: list[tuple[int, ...]] = [(), *((place,) for place in range(len(terms)))]
    independent, weights = _solved(monomials, points)
    places = [each[0] for each in independent if each]
    if weights is None and products and 0 < len(places) <= _MOST_IN_PRODUCTS:
        monomials = [*independent, *combinations_with_replacement(places, 2), (places[0],) * 3]
        independent, weights = _solved(monomials, points)
    if weights is None or sum(map(bool, weights)) > _MOST_TERMS:
        return None
    # Where few of the points differ, as in a loop of fixed length, only a short answer is more than chance.
    if len(points) < len(independent) + _SPARE_POINTS and len(points) < 2 * sum(map(bool, weights)) + 1:
        return None
    nodes, result = list(terms), Expansion.number(0)
    for monomial, weight in zip(independent, weights, strict=True):
        result += prod((Expansion.atom(nodes[place]) for place in monomial), start=Expansion.number(weight))
    return result


def equal_to(subject: Node, polynomial: Expansion) -> Node:
    by = polynomial.denominator
    return make("==", subject if by == 1 else make("*", by, subject), polynomial.scaled(by).node)


def _solved(
    monomials: Sequence[tuple[int, ...]], points: Sequence[Values]
) -> tuple[list[tuple[int, ...]], list[Fraction] | None]:
    """The monomials that earlier ones do not give, and the weights with which they give each point's last value."""
    if not points:
        return [], None
    rows = [[*(prod([point[place] for place in each]) for each in monomials), point[-1]] for point in points]
    echelon, denominator, rank = fmpz_mat(rows).rref()
    pivots: list[int] = []
    for place in range(len(monomials)):
        if len(pivots) < rank and echelon[len(pivots), place] != 0:
            pivots.append(place)
    weights = [Fraction(int(echelon[row, len(monomials)]), int(denominator)) for row in range(len(pivots))]
    return [monomials[place] for place in pivots], weights if len(pivots) == rank else None
