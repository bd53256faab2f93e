"""Simple formulas that are true on a loop's rows, and false on a state that a proof has to exclude."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, permutations

import numpy as np

from scoring.assertions.evaluation import checker, evaluator
from scoring.assertions.formulas import congruence, total
from scoring.assertions.scope import State
from scoring.assertions.tree import TRUE, Node, free_names, make, opposite, var, walk
from scoring.detectors.algebra.congruences import common_divisors, congruences
from scoring.detectors.algebra.quadratic import Quadratics
from scoring.detectors.columns import Vector, vector
from scoring.detectors.landmarks import Landmarks, under
from scoring.detectors.sieve import Sieve
from scoring.programs.form import expressions_of
from scoring.programs.runs.sampling import hints_of
from scoring.solver.entailment import Hardness, hardness

_MOST_COLUMNS, _MOST_FACTORS, _MOST_IN_THREES = 10, 4, 7
# Sums of values and factors up to these fit in 64 bits.
_LARGEST_VALUE, _LARGEST_FACTOR = 1 << 40, 1 << 20

# The lower the number, the likelier it is that the formula is no accident.
Ranked = tuple[float, Node]


class Separators:
    """Bounds and congruences of short sums, alone or under one of the program's tests, and clauses of those tests."""

    def __init__(self, marks: Landmarks, sieve: Sieve) -> None:
        self._marks, self._scope = marks, marks.scope
        self._deadline = sieve.deadline
        names = {column.name for column in self._scope.columns if column.kind == "integer"} - marks.originals.keys()
        columns = [each for each in self._scope.columns if each.name in names]
        values = {each: tuple(state[self._scope.positions[each.name]] for state in sieve.states) for each in columns}
        columns.sort(key=lambda each: (each.earlier, not each.changes))
        columns = [each for each in columns if not each.earlier or len(set(values[each])) > 1][:_MOST_COLUMNS]
        self._columns = [var(each.name) for each in columns]
        differences = [make("-", *test.args) for test in marks.tests if test.size > 3 and _is_plain(test)]
        self._atoms = [*self._columns, *differences]
        self._evaluators = [evaluator(each, self._scope) for each in self._atoms]
        rows = {state: row for state in sieve.states if (row := self._values(state)) is not None}
        self._states = list(rows)
        constants = hints_of(marks.program)
        self._round = {sign * each + shift for each in constants for sign in (1, -1) for shift in (-1, 0, 1)}
        self._sums = list(self._weighted([abs(each) for each in constants if 1 < abs(each) < _LARGEST_FACTOR]))
        self._weights = np.zeros((len(self._atoms), len(self._sums)), dtype=np.int64)
        for place, (_, weights) in enumerate(self._sums):
            self._weights[list(weights), place] = list(weights.values())
        plain = [row[: len(self._columns)] for row in rows.values()]
        self._divisibilities = [*congruences(self._columns, plain), *common_divisors(self._columns, plain)]
        self._table = np.array(list(rows.values()), dtype=np.int64).reshape(len(rows), len(self._atoms)) @ self._weights
        self._ranges: dict[Node, tuple[Vector, Vector, Vector]] = {}

    def _values(self, state: State) -> list[int] | None:
        values = [value for each in self._evaluators if (value := each(state)) is not None]
        return values if len(values) == len(self._atoms) and all(abs(v) < _LARGEST_VALUE for v in values) else None

    def _weighted(self, factors: list[int]) -> Iterator[tuple[float, dict[int, int]]]:
        """Each sum's rank, and its atoms' weights."""
        places = range(len(self._columns))
        yield from ((1 if at in places else 2, {at: 1}) for at in range(len(self._atoms)))
        for one, other in combinations(places, 2):
            yield from ((1.5, {one: 1, other: -1}), (2.5, {one: 1, other: 1}))
        for factor in list(dict.fromkeys(factors))[:_MOST_FACTORS]:
            yield from ((3, {one: 1, other: -factor}) for one, other in permutations(places, 2))
        for group in combinations(places[:_MOST_IN_THREES], 3):
            yield from ((4, {each: 1 if each == one else -1 for each in group}) for one in group)

    @cached_property
    def _conditions(self) -> dict[Node, Vector]:
        """The rows that meet each."""
        tests = [each for each in self._marks.tests if hardness(each) == Hardness.LINEAR]
        code = self._marks.program.code
        if any(node.op == "%" for each in code for root in expressions_of(each) for node in walk(root)):
            tests += [make("==", make("%", column, 2), 0) for column in self._columns]
        tests += [make("==", column, 0) for column in self._columns]
        return {
            each: np.array([bool(held) for held in map(checker(each, self._scope), self._states)], dtype=bool)
            for each in (TRUE, *tests, *map(opposite, tests))
        }

    @cached_property
    def _quadratics(self) -> list[Node]:
        """Bounds of one column by the product of two."""
        shown = [each for each in self._scope.columns if var(each.name) in self._columns and not each.earlier]
        columns = {each: vector([state[self._scope.positions[each.name]] for state in self._states]) for each in shown}
        guesses = Quadratics(columns, (), self._deadline).guesses() if self._states else ()
        return [each for each in guesses if sum(node.op == "*" for node in walk(each)) == 1]

    def excluding(self, state: State) -> list[Node]:
        """The likeliest first. They have met only a sample of the rows."""
        met = [each for each in self._conditions if checker(each, self._scope)(state)]
        possible = [each for each in met if self._conditions[each].any()]
        found: list[Ranked] = [(1, opposite(each)) for each in met if each not in (*possible, TRUE)]
        # Under a test that no run got far enough to pass, any other test may be settled.
        for one, other in permutations(met[1:], 2):
            is_apart = not (self._conditions[one] & self._conditions[other]).any()
            if is_apart and other in possible and (one not in possible or met.index(one) < met.index(other)):
                found.append((3.5, make("==>", one, opposite(other))))
        found += [(3.2, each) for each in self._quadratics if checker(each, self._scope)(state) is False][:2]
        found += [(2.4, each) for each in self._divisibilities if checker(each, self._scope)(state) is False]
        if (values := self._values(state)) is not None:
            sums = np.array(values, dtype=np.int64) @ self._weights
            inside = np.ones(len(sums), dtype=bool)
            for condition in possible:
                low, high, modulus = self._range(condition)
                outside = (sums < low) | (sums > high) | ((sums - low) % np.maximum(modulus, 1) != 0)
                for place in np.flatnonzero(outside & inside).tolist():
                    found += self._stated(condition, place, int(sums[place]))
                # What holds on all the rows is not worth stating under a condition.
                inside = ~outside if condition == TRUE else inside
        return list(dict.fromkeys(formula for _, formula in sorted(found, key=lambda each: each[0])))

    def _range(self, condition: Node) -> tuple[Vector, Vector, Vector]:
        if condition not in self._ranges:
            table = self._table[self._conditions[condition]]
            self._ranges[condition] = table.min(axis=0), table.max(axis=0), np.gcd.reduce(table - table[0], axis=0)
        return self._ranges[condition]

    def _stated(self, condition: Node, place: int, value: int) -> Iterator[Ranked]:
        low, high, modulus = (int(each[place]) for each in self._range(condition))
        rank, weights = self._sums[place]
        conditions = [] if condition == TRUE else [condition]
        rank += 2 * len(conditions) + 0.5 * (condition != TRUE and not self._is_tested(condition))
        bound = low if value < low else high
        if low <= value <= high:
            if modulus not in self._round and modulus != 2:
                return
            rank += 1
        elif bound not in self._round and (low != high or self._conditions[condition].sum() < 3):
            return
        term = total((weight, self._atoms[at]) for at, weight in weights.items())
        if low <= value <= high:
            fact = congruence(term, low, modulus)
        elif low == high and self._conditions[condition].sum() >= 3:
            rank, fact = rank - 1, make("==", term, low)
        else:
            rank, fact = rank + (abs(bound) > 1), make(">=" if value < low else "<=", term, bound)
        formula = under(conditions, fact)
        if free_names(formula) & self._marks.changing:
            yield rank, formula

    def _is_tested(self, condition: Node) -> bool:
        return condition in self._marks.tests or opposite(condition) in self._marks.tests


def _is_plain(test: Node) -> bool:
    return hardness(test) == Hardness.LINEAR and not any(node.op in ("index", "%") for node in walk(test))
