"""Weighted clauses as flat arrays, and what an assignment of them costs.

A literal is a variable's number, from 1, negated if the clause wants it false. Arrays by variable count from 0.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.bool_]
Numbers = NDArray[np.int64]

# The weight of a clause that must hold.
HARD = -1


class Tab(NamedTuple):
    """What an assignment breaks. Of two, the lesser is the better."""

    hard: int
    cost: int


@dataclass(frozen=True, eq=False)
class Problem:
    variables: int
    literals: Numbers
    # Clause i is literals[starts[i] : starts[i + 1]].
    starts: Numbers
    weights: Numbers

    @staticmethod
    def of(variables: int, clauses: Iterable[tuple[Sequence[int], int]]) -> "Problem":
        """From each clause's literals and weight."""
        listed = list(clauses)
        literals = np.fromiter(chain.from_iterable(each for each, _ in listed), np.int64)
        widths = np.array([len(each) for each, _ in listed], np.int64)
        return Problem(variables, literals, starts_of(widths), np.array([weight for _, weight in listed], np.int64))

    def __len__(self) -> int:
        return len(self.weights)

    def __reduce__(self) -> tuple[type, tuple[int, Numbers, Numbers, Numbers]]:
        """Without what is cached."""
        return Problem, (self.variables, self.literals, self.starts, self.weights)

    def listed(self) -> list[tuple[list[int], int]]:
        literals = self.literals.tolist()
        spans = pairwise(self.starts.tolist())
        return [(literals[a:b], weight) for (a, b), weight in zip(spans, self.weights.tolist(), strict=True)]

    @cached_property
    def widths(self) -> Numbers:
        return np.diff(self.starts)

    @cached_property
    def clause_of(self) -> Numbers:
        """For each place in `literals`."""
        return np.repeat(np.arange(len(self)), self.widths)

    @cached_property
    def variable_of(self) -> Numbers:
        """For each place in `literals`."""
        return np.abs(self.literals) - 1

    @cached_property
    def _empty(self) -> Numbers:
        return np.flatnonzero(self.widths == 0)

    @cached_property
    def _occurrences(self) -> tuple[Numbers, Numbers]:
        counts = np.bincount(self.variable_of, minlength=self.variables)
        return self.clause_of[np.argsort(self.variable_of)], starts_of(counts)

    def true_literals(self, values: Bits) -> Bits:
        # A negative literal counts from the end.
        return np.concatenate(([False], values, ~values[::-1])).take(self.literals)

    def any_in_clause(self, marked: Bits) -> Bits:
        """Whether each clause has a marked literal."""
        found = np.logical_or.reduceat(np.append(marked, False), self.starts[:-1])
        found[self._empty] = False
        return found

    def broken(self, values: Bits) -> Numbers:
        """The clauses with no true literal."""
        return np.flatnonzero(~self.any_in_clause(self.true_literals(values)))

    def tab(self, values: Bits) -> Tab:
        weights = self.weights[self.broken(values)]
        hard = weights == HARD
        return Tab(int(hard.sum()), int(weights[~hard].sum()))

    def touching(self, variables: Numbers) -> Numbers:
        """The clauses that have any of these variables."""
        clauses, starts = self._occurrences
        return distinct(clauses[places_of(starts, variables)])

    def only(self, clauses: Numbers) -> "Problem":
        literals = self.literals[places_of(self.starts, clauses)]
        return Problem(self.variables, literals, starts_of(self.widths[clauses]), self.weights[clauses])

    def keeping(self, literals: Bits) -> "Problem":
        widths = np.bincount(self.clause_of[literals], minlength=len(self))
        return Problem(self.variables, self.literals[literals], starts_of(widths), self.weights)

    def within(self, free: Numbers, values: Bits) -> "Problem":
        """What these variables can still decide while the others keep their values. They are numbered afresh, in order.

        Its cost differs from the whole problem's by a constant.
        """
        near = self.only(self.touching(free))
        number = np.zeros(self.variables, np.int64)
        number[free] = np.arange(1, len(free) + 1)
        renamed = number[near.variable_of] * np.sign(near.literals)
        undecided = ~near.any_in_clause(near.true_literals(values) & (renamed == 0))
        inside = Problem(len(free), renamed, near.starts, near.weights).keeping(renamed != 0)
        return inside.only(np.flatnonzero(undecided))

    def tidied(self) -> "Problem":
        """The same costs, with no clause that always holds or weighs nothing, and no variable twice in a clause."""
        keys = self.clause_of * (2 * self.variables) + 2 * self.variable_of + (self.literals > 0)
        clause, code = np.divmod(distinct(keys), max(2 * self.variables, 1))
        literals = (code // 2 + 1) * (code % 2 * 2 - 1)
        wanted = self.weights != 0
        wanted[clause[1:][(clause[1:] == clause[:-1]) & (literals[1:] == -literals[:-1])]] = False
        starts = starts_of(np.bincount(clause, minlength=len(self)))
        return Problem(self.variables, literals, starts, self.weights).only(np.flatnonzero(wanted))


def starts_of(widths: Numbers) -> Numbers:
    return np.concatenate(([0], np.cumsum(widths)))


def places_of(starts: Numbers, rows: Numbers) -> Numbers:
    """Every index from starts[row] up to starts[row + 1], for each of the rows in turn."""
    widths = starts[rows + 1] - starts[rows]
    return np.repeat(starts[rows] - starts_of(widths)[:-1], widths) + np.arange(widths.sum())


def distinct(numbers: Numbers) -> Numbers:
    """Sorted. `np.unique` hashes, which is many times slower on these."""
    ordered = np.sort(numbers)
    return ordered[np.diff(ordered, prepend=-1) != 0]


def sums(groups: Numbers, weights: Numbers, count: int) -> Numbers:
    """The total weight of each group. `np.bincount` would round large ones."""
    totals = np.zeros(count, np.int64)
    np.add.at(totals, groups, weights)
    return totals


def as_text(values: Bits) -> str:
    return (values.astype(np.uint8) + ord("0")).tobytes().decode()


def from_text(text: str, variables: int) -> Bits:
    """Raises ValueError, with words for the player."""
    if len(text) != variables:
        raise ValueError(f"This board has {variables} variables, and the assignment has {len(text)} characters.")
    digits = np.frombuffer(text.encode("ascii", "replace"), np.uint8) - np.uint8(ord("0"))
    if (digits > 1).any():
        raise ValueError(f"An assignment has only 0 and 1, and character {np.argmax(digits > 1) + 1} is neither.")
    return digits.astype(bool)
