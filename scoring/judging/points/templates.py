"""Finds the impostors that a plain template rules out: a bound or a remainder of a short sum, perhaps in one case.

A machine states a few of these, and a script can try thousands. Nothing here needs a proof. Whatever bound is true of
a sum, the rows stay within it, so the tightest one that they meet rules out all that any true one does.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, islice, permutations, product
from typing import NamedTuple

import numpy as np

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import State
from scoring.assertions.tree import Node, all_of
from scoring.detectors.columns import Vector, spread
from scoring.detectors.landmarks import Landmarks
from scoring.judging.points.impostors import Impostor
from scoring.judging.points.measures import Measures, different

_MOST_ROWS, _FIRST_ROWS, _NEXT_ROWS, _ROWS_IN_A_CASE = 2_000, 40, 150, 20
_AT_ONCE, _MOST_GROUPS, _MOST_PAIRED = 500, 10_000, 120
_WIDEST_IN_A_CASE = 3
_SMALL_BOUNDS, _SMALL_MODULI = range(5), (2, 3, 4, 5, 8)
# The remainders that a sum takes are kept as the bits of one number.
_LARGEST_MODULUS = 62
_SIGNS, _DOUBLES = (1, -1), (1, -1, 2, -2)

# A kind of sum: the places of each one's measures, and the factors that those after the first may have.
_Sums = tuple[Iterable[tuple[int, ...]], Sequence[int]]


class _Template(NamedTuple):
    # From some sums' values on rows and on impostors, to whether each sum exposes each impostor.
    exposes: Callable[[Vector, Vector], Vector]
    # A sum that would expose none of these values exposes no other.
    probes: Vector


def mark_plain(marks: Landmarks, impostors: Sequence[Impostor], proved: Sequence[Node]) -> tuple[Impostor, ...]:
    """What a proved fact rules out has its price for good, and is not looked at."""
    passes = checker(all_of(sorted(proved, key=lambda fact: fact.size)), marks.scope)
    suspects = [each.state for each in impostors if passes(each.state) is not False]
    with np.errstate(all="ignore"):
        plain = _Lineup(marks, suspects).exposed() if suspects else set()
    return tuple(replace(each, plain=each.state in plain) for each in impostors)


class _Lineup:
    def __init__(self, marks: Landmarks, suspects: Sequence[State]) -> None:
        rows = list(dict.fromkeys(marks.loop.states))
        rows = [rows[at] for at in spread(len(rows), _MOST_ROWS)]
        self.states, self.real = [*rows, *suspects], len(rows)
        self.measures = Measures(marks, self.states, self.real)
        self.is_row = np.arange(len(self.states)) < self.real
        self.at_large = ~self.is_row
        self.everywhere = [np.ones(len(self.states), dtype=bool)]
        numbers = {*_SMALL_BOUNDS, *(each + step for each in self.measures.numbers for step in (-1, 0, 1))}
        limits = sorted({sign * float(min(each, 1 << 64)) for each in numbers for sign in _SIGNS})
        self.out_of_bounds = _Template(
            partial(_out_of_bounds, np.array([-np.inf, *limits, np.inf])), np.array([[-np.inf, np.inf]])
        )

    def exposed(self) -> set[State]:
        for stage in (self._try_columns, self._try_cases, self._try_terms, self._try_arrays):
            if self.measures.columns and self.at_large.any():
                stage()
        return {self.states[at] for at in np.flatnonzero(~self.is_row & ~self.at_large)}

    def _try_columns(self) -> None:
        columns, numbers = self.measures.columns, self.measures.numbers
        places = range(len(columns))
        multiples = [sign * each for each in {2, 3, *numbers} for sign in _SIGNS if each < 1 << 32]
        triples = ((first, *pair) for first in places for pair in combinations(places, 2) if first not in pair)
        plain: list[_Sums] = [(combinations(places, size), _SIGNS) for size in (1, 2, 4)]
        self._try(columns, [*plain, (permutations(places, 2), multiples), (triples, _DOUBLES)], self.out_of_bounds)
        for modulus in sorted({*_SMALL_MODULI, *(each for each in numbers if each <= _LARGEST_MODULUS)}):
            self._try_remainders(modulus)

    def _try_cases(self) -> None:
        columns = self.measures.columns
        cases = [each for each in self.measures.cases() if _ROWS_IN_A_CASE <= each[: self.real].sum() < self.real]
        places = range(len(columns))
        short = [list(combinations(places, size)) for size in (1, 2, 3)]
        self._try(self.measures.remainders(2), [(each, [1]) for each in short], _remainders(2), cases)
        kinds: list[_Sums] = [*((each, _SIGNS) for each in short), (permutations(places, 2), (2, -2))]
        self._try(columns, kinds, self.out_of_bounds, cases)

    def _try_terms(self) -> None:
        measures = self.measures
        terms, of_one = measures.terms(), different(measures.functions_of_one())
        for each in (measures.products(), terms, of_one):
            self._relate(each, [], with_two_columns=True)
        self._relate(different(measures.functions_of_two()), of_one)
        self._relate_remainders(terms)

    def _try_arrays(self) -> None:
        measures = self.measures
        elements = different(measures.elements())
        sums, counts = different(measures.totals(counts=False)), different(measures.totals(counts=True))
        self._relate(elements, [], with_two_columns=True)
        self._relate(different(measures.extremes()), elements)
        self._relate(sums, [*measures.products(), *elements], with_two_columns=True)
        self._relate(counts, [], with_two_columns=True)
        self._relate_remainders([*elements, *sums, *counts])

    def _relate(self, some: Sequence[Vector], others: Sequence[Vector], *, with_two_columns: bool = False) -> None:
        """Bounds on each of some measures: alone, against a column or two, against the others, and in pairs."""
        vectors = [*self.measures.columns, *some, *others]
        columns = range(len(self.measures.columns))
        ours = range(len(columns), len(columns) + len(some))
        theirs = range(ours.stop, len(vectors))
        kinds: list[_Sums] = [(zip(ours), ()), (product(ours, columns), _DOUBLES), (product(ours, theirs), _SIGNS)]
        if len(some) <= _MOST_PAIRED:
            kinds.append((combinations(ours, 2), _SIGNS))
        if with_two_columns:
            kinds.append((((one, *pair) for one in ours for pair in combinations(columns, 2)), _SIGNS))
        self._try(vectors, kinds, self.out_of_bounds)

    def _relate_remainders(self, some: Sequence[Vector]) -> None:
        for modulus in (2, 3):
            columns = self.measures.remainders(modulus)
            vectors = [*columns, *(np.nan_to_num(each % modulus).astype(np.int16) for each in some)]
            ours, places = range(len(columns), len(vectors)), range(len(columns))
            kinds: list[_Sums] = [
                ([(one, *group) for one in ours for group in combinations(places, size)], _SIGNS[: modulus - 1])
                for size in range(3)
            ]
            self._try(vectors, kinds, _remainders(modulus))

    def _try_remainders(self, modulus: int) -> None:
        columns = self.measures.remainders(modulus)
        vectors = [*columns, *(a * b for at, a in enumerate(columns) for b in columns[at:])]
        places, products = range(len(columns)), range(len(columns), len(vectors))
        factors = [each for each in (*_DOUBLES, 3, -3) if -modulus < 2 * each <= modulus]
        kinds: list[_Sums] = [(combinations(places, size), factors) for size in (1, 2, 3)]
        kinds += [(combinations(places, 4), factors[:2]), (zip(products), ()), (product(products, places), factors)]
        self._try(vectors, kinds, _remainders(modulus))

    def _try(
        self, vectors: Sequence[Vector], kinds: Iterable[_Sums], template: _Template, cases: Sequence[Vector] = ()
    ) -> None:
        table = np.array(vectors)
        for places, factors in _batches(kinds, _WIDEST_IN_A_CASE if cases else 0) if self.at_large.any() else ():
            for case in cases or self.everywhere:
                self._expose(table, places, factors, template, case)

    def _expose(self, table: Vector, places: Vector, factors: Vector, template: _Template, case: Vector) -> None:
        """A few rows go first, since most sums are bound by nothing even there."""
        rows, suspects = np.flatnonzero(case & self.is_row), np.flatnonzero(case & self.at_large)
        for most in (_FIRST_ROWS, _NEXT_ROWS, _MOST_ROWS):
            if not len(suspects) or not len(places):
                return
            seen = _values(table, places, factors, rows[:: 1 + (len(rows) - 1) // most])
            hopeful = template.exposes(seen, template.probes).any(axis=1)
            places, factors = places[hopeful], factors[hopeful]
            if most > _FIRST_ROWS:
                caught = template.exposes(seen[hopeful], _values(table, places, factors, suspects))
                hopeful, suspects = caught.any(axis=1), suspects[caught.any(axis=0)]
                places, factors = places[hopeful], factors[hopeful]
        self.at_large[suspects] = False


def _batches(kinds: Iterable[_Sums], width: int) -> Iterator[tuple[Vector, Vector]]:
    """The places and the factors of some sums, a sum to a line. With a `width`, they are padded and come at once."""
    padded = []
    for groups, allowed in kinds:
        if not len(places := np.array(list(islice(groups, _MOST_GROUPS)))):
            continue
        factors = np.array([(1, *chosen) for chosen in product(allowed, repeat=places.shape[1] - 1)])
        lines = np.array([np.repeat(places, len(factors), axis=0), np.tile(factors, (len(places), 1))])
        if width:
            padded.append(np.pad(lines, ((0, 0), (0, 0), (0, width - places.shape[1]))))
        else:
            yield from (tuple(lines[:, at : at + _AT_ONCE]) for at in range(0, lines.shape[1], _AT_ONCE))
    if padded:
        yield tuple(np.concatenate(padded, axis=1))


def _values(table: Vector, places: Vector, factors: Vector, states: Vector) -> Vector:
    some = table.take(states, axis=1)
    values = some.take(places[:, 0], axis=0)
    for at in range(1, places.shape[1]):
        term = some.take(places[:, at], axis=0)
        term *= factors[:, at, None].astype(table.dtype)
        values += term
    return values


def _out_of_bounds(limits: Vector, rows: Vector, suspects: Vector) -> Vector:
    """A bound is a small number or one from the code, since any other says only how far the runs happened to get."""
    least, most = np.fmin.reduce(rows, axis=1, initial=np.inf), np.fmax.reduce(rows, axis=1, initial=-np.inf)
    low, high = limits[np.searchsorted(limits, least, side="right") - 1], limits[np.searchsorted(limits, most)]
    return (suspects < low[:, None]) | (suspects > high[:, None])


def _remainders(modulus: int) -> _Template:
    return _Template(partial(_new_remainder, modulus), np.arange(modulus)[None, :])


def _new_remainder(modulus: int, rows: Vector, suspects: Vector) -> Vector:
    seen = np.bitwise_or.reduce(np.int64(1) << (rows % modulus), axis=1)
    return (seen[:, None] >> (suspects % modulus)) & 1 == 0
