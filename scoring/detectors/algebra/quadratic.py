"""Inequalities of degree 2: a product of two columns against a column or another product, such as `a*a <= n`."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import reduce
from itertools import combinations, combinations_with_replacement, islice

import numpy as np

from scoring.assertions.formulas import shifted
from scoring.assertions.scope import Column
from scoring.assertions.tree import Node, free_names, make, product, var
from scoring.budgets import Deadline
from scoring.detectors.columns import Vector, combination, has_points, spread
from scoring.detectors.columns import product as multiplied

_MOST_COLUMNS, _SAMPLE_ROWS = 16, 256
# A product of two values below this fits in 64 bits with room to spare.
_LARGEST = 1 << 30
_LARGEST_GAP = 1
_POINTS_ON_A_BOUND = 5
_MOST_TRIED, _MOST_STATED = 60, 4
_MIXTURES = 2_000

# The places of one or two columns, multiplied.
Factors = tuple[int, ...]


class Quadratics:
    def __init__(self, columns: Mapping[Column, Vector], equalities: Collection[Node], deadline: Deadline) -> None:
        self._columns = sorted(columns, key=lambda column: not column.changes)[:_MOST_COLUMNS]
        self._values = [columns[column] for column in self._columns]
        self._equalities, self._deadline = equalities, deadline

    def findings(self) -> Iterator[Node]:
        """Those that the rows reach again and again, and that no simpler fact explains."""
        return islice(self._unexplained(must_be_reached=True), _MOST_STATED)

    def guesses(self) -> Iterator[Node]:
        """Those too that the rows reach only now and then, or only with a factor of 0 or 1."""
        return self._unexplained(must_be_reached=False)

    def _unexplained(self, *, must_be_reached: bool) -> Iterator[Node]:
        if len(self._columns) < 2:
            return
        rows = spread(len(self._values[0]), _SAMPLE_ROWS)
        table = np.array([values[rows] for values in self._values], dtype=object)
        table = table[:, (abs(table) < _LARGEST).all(axis=0)].astype(np.int64)
        if table.shape[1] < _POINTS_ON_A_BOUND:
            return
        for lesser, greater in islice((pair for pair in self._screened(table) if self._is_new(*pair)), _MOST_TRIED):
            self._deadline.check()
            gaps = combination([1, -1], [reduce(multiplied, self._of(side)) for side in (lesser, greater)])
            gap = int(gaps.max())
            if abs(gap) > _LARGEST_GAP or (must_be_reached and not self._is_reached(lesser, greater, gaps == gap)):
                continue
            if not _follows_from_octagons(lesser, greater, gap, table):
                left, right = (product(var(self._columns[at].name) for at in side) for side in (lesser, greater))
                yield make("<", left, right) if gap == -1 else make("<=", left, shifted(right, gap))

    def _of(self, places: Iterable[int]) -> list[Vector]:
        return [self._values[at] for at in places]

    def _screened(self, table: Vector) -> Iterator[tuple[Factors, Factors]]:
        """Each lesser and greater side that a sample of the rows allows, the simplest first."""
        places = range(len(table))
        terms = [*((at,) for at in places), *combinations_with_replacement(places, 2)]
        values = np.array([table[list(term)].prod(axis=0) for term in terms])
        found = []
        for lesser, row in zip(terms, values, strict=True):
            self._deadline.check()
            gaps = row - values
            is_close = (abs(gaps.max(axis=1)) <= _LARGEST_GAP) & (gaps.min(axis=1) < -_LARGEST_GAP)
            found += [(lesser, terms[at]) for at in np.flatnonzero(is_close)]
        yield from sorted(found, key=lambda pair: len(pair[0] + pair[1]))

    def _is_new(self, lesser: Factors, greater: Factors) -> bool:
        """A shared factor leaves a linear bound, and so does a product that an equality gives in the same columns."""
        involved = [self._columns[at] for at in (*lesser, *greater)]
        if len(involved) < 3 or set(lesser) & set(greater) or not any(column.changes for column in involved):
            return False
        names = {column.name for column in involved}
        return not any(names <= free_names(each) for each in self._equalities)

    def _is_reached(self, lesser: Factors, greater: Factors, on_bound: Vector) -> bool:
        """A product meets all sorts of bounds where a factor is 0 or 1, or is a factor of the other side as well."""
        factors = [abs(each) for side in (lesser, greater) if len(side) == 2 for each in self._of(side)]
        telling = [*(each > 1 for each in factors), *(factors[0] != each for each in factors[2:])]
        rows = np.logical_and.reduce([on_bound, *telling])
        if not rows.any() or not all(has_points([each[rows]], 2) for each in factors):
            return False
        return has_points([each[rows] for each in self._of((*lesser, *greater))], _POINTS_ON_A_BOUND)


def _follows_from_octagons(lesser: Factors, greater: Factors, gap: int, table: Vector) -> bool:
    """Whether it also holds on the mixtures of different rows' values that keep every bound on `x + y` and `x - y`."""
    chance, involved = np.random.default_rng(0), sorted({*lesser, *greater})
    mixed = {at: chance.choice(table[at], _MIXTURES) for at in involved}
    inside = np.ones(_MIXTURES, dtype=bool)
    for one, other in combinations(involved, 2):
        for sign in (1, -1):
            real, forged = table[one] + sign * table[other], mixed[one] + sign * mixed[other]
            inside &= (real.min() <= forged) & (forged <= real.max())
    left, right = (np.prod([mixed[at] for at in side], axis=0) for side in (lesser, greater))
    return bool((left - right <= gap)[inside].all())
