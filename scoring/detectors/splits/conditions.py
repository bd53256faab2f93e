"""The ways to split a loop's rows into cases."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, pairwise, permutations

import numpy as np

from scoring.assertions.formulas import congruence
from scoring.assertions.scope import Column
from scoring.assertions.tree import Node, all_of, free_names, make, opposite, var, walk
from scoring.detectors.columns import Vector, combination, distinct, has_points, stride
from scoring.detectors.landmarks import Landmarks

_FEW_MODES, _MOST_MODES, _ROWS_IN_A_MODE = 4, 12, 5
_MOST_MODULUS = 6
_MOST_PAIRED = 8
_MOST_PHASES, _POINTS_IN_A_PHASE = 4, 5


@dataclass(frozen=True)
class Split:
    """Conditions that exclude each other."""

    cases: tuple[Node, ...]
    # Whether the code or a column of modes names it. One of the many that are only tried has more accidents.
    is_named: bool = False


def modes_of(columns: Mapping[Column, Vector]) -> dict[Column, list[int]]:
    """The columns that take only a few values, and those values."""
    found = {column: sorted(distinct(values, _MOST_MODES + 1)) for column, values in columns.items()}
    return {
        column: values
        for column, values in found.items()
        if len(values) <= min(_MOST_MODES, len(columns[column]) // _ROWS_IN_A_MODE)
    }


def splits_of(columns: Mapping[Column, Vector], marks: Landmarks | None) -> Iterator[Split]:
    """The named ones first."""
    tests = marks.tests if marks else []
    branches, guards = (marks.branches, marks.guards) if marks else ([], [])
    yield from (_two_way(test, is_named=True) for test in branches)
    tested = frozenset[str]().union(*map(free_names, tests))
    modes = {
        column: values
        for column, values in modes_of(columns).items()
        # A program's counter that stays small is no mode.
        if marks is None or len(values) <= _FEW_MODES or (column.name in tested and not column.changes)
    }
    for column, values in modes.items():
        yield Split(tuple(make("==", var(column.name), value) for value in values), is_named=True)
    counters = [column for column in columns if column not in modes]
    remainders = (node for test in tests for node in walk(test) if node.op == "%" and node.args[1].op == "int")
    moduli = {2, *(node.args[1].number for node in remainders if 2 < node.args[1].number <= _MOST_MODULUS)}
    for column in counters:
        for modulus in sorted(moduli) if column.changes and stride(columns[column]) == 1 else ():
            cases = tuple(congruence(var(column.name), each, modulus) for each in range(modulus))
            yield _two_way(cases[0]) if modulus == 2 else Split(cases)
    # The row on which a loop ends is often unlike the others of its case.
    for test in branches if guards else ():
        yield Split(tuple(all_of([case, *guards]) for case in _two_way(test).cases))
    yield from (_two_way(test) for test in tests if test not in branches)
    paired = counters[:_MOST_PAIRED]
    for clock, other in permutations(paired, 2):
        if clock.changes and other.changes and (ends := _phase_ends(columns[clock], columns[other])):
            yield _phases(var(clock.name), ends)
    for one, other in combinations(paired, 2):
        if one.changes or other.changes:
            yield _two_way(make("<=", var(one.name), var(other.name)))
    for column in paired:
        yield _two_way(make(">=", var(column.name), 0))


def _two_way(condition: Node, *, is_named: bool = False) -> Split:
    return Split((condition, opposite(condition)), is_named)


def _phases(clock: Node, ends: list[int]) -> Split:
    inner = (all_of([make("<", low, clock), make("<=", clock, high)]) for low, high in pairwise(ends))
    return Split((make("<=", clock, ends[0]), *inner, make(">", clock, ends[-1])))


def _phase_ends(clock: Vector, other: Vector) -> list[int]:
    """Where the other column leaves one straight line in the clock for the next."""
    ends: list[int] = []
    while len(ends) < _MOST_PHASES:
        first = int(clock.argmin())
        later = np.flatnonzero(clock > clock[first])
        if not len(later):
            break
        second = int(later[clock[later].argmin()])
        run, rise = int(clock[second]) - int(clock[first]), int(other[second]) - int(other[first])
        off = combination([run, -rise], [other, clock], rise * int(clock[first]) - run * int(other[first])) != 0
        if not off.any():
            return ends
        after = clock >= clock[off].min()
        if after.all() or not has_points([clock[~after]], _POINTS_IN_A_PHASE):
            break
        ends.append(int(clock[~after].max()))
        clock, other = clock[after], other[after]
    return ends
