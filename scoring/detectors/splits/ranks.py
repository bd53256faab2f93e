"""A quick way to tell that a case has no equality of its own: its monomials are as independent as on all the rows."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb

import numpy as np
from flint import fmpz_mat, nmod_mat

from scoring.detectors.algebra.vanishing import PRIME
from scoring.detectors.columns import Vector

_MOST_MONOMIALS, _HIGHEST_DEGREE = 56, 3
_SPARE_ROWS = 12


def degree_for(columns: int) -> int:
    """How far a case's equalities are sought."""
    return max(d for d in range(1, _HIGHEST_DEGREE + 1) if d == 1 or comb(columns + d, d) <= _MOST_MONOMIALS)


class Ranks:
    def __init__(self, columns: Sequence[Vector]) -> None:
        residues = [(values % PRIME).astype(np.int64) for values in columns]
        monomials: dict[tuple[int, ...], Vector] = {(): np.ones(len(residues[0]), dtype=np.int64)}
        widths = []
        for degree in range(1, degree_for(len(columns)) + 1):
            for places in combinations_with_replacement(range(len(columns)), degree):
                monomials[places] = monomials[places[:-1]] * residues[places[-1]] % PRIME
            widths.append(len(monomials))
        self._table = np.array(list(monomials.values())).T
        # The rank of all the rows, by the number of monomials up to each degree.
        self._whole = {width: _rank(self._table[:, :width]) for width in widths}

    def is_lower(self, inside: Vector) -> bool:
        """At the highest degree that the case has enough rows for."""
        rows = self._table[inside]
        width = max((each for each, rank in self._whole.items() if rank < len(rows)), default=None)
        return width is None or _rank(rows[: width + _SPARE_ROWS, :width]) < self._whole[width]


def _rank(rows: Vector) -> int:
    """A few rows go first, since they often reach the most that there can be."""
    width = rows.shape[1]
    if len(rows) > 2 * (width + _SPARE_ROWS) and _rank(rows[: width + _SPARE_ROWS]) == width:
        return width
    return int(nmod_mat(fmpz_mat(rows.tolist()), PRIME).rank())
