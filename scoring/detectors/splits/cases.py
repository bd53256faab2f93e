"""Hands each case's rows to the algebra, and keeps what is true of that case and not of the others."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice
from math import comb

import numpy as np

from scoring.assertions.evaluation import checker
from scoring.assertions.formulas import one_of
from scoring.assertions.scope import Column
from scoring.assertions.tree import ORDERS, Node, free_names, make, opposite, var
from scoring.detectors.algebra.octagons import Octagons
from scoring.detectors.algebra.survey import different_columns, equalities
from scoring.detectors.columns import Vector, View, distinct, views
from scoring.detectors.landmarks import Landmarks
from scoring.detectors.protocol import Finding, Scene
from scoring.detectors.sieve import Sieve, sieves_of
from scoring.detectors.splits.conditions import Split, modes_of, splits_of
from scoring.detectors.splits.ranks import Ranks, degree_for
from scoring.detectors.strengthening import Strengthening, frame_of
from scoring.level import Loop
from scoring.solver.entailment import Hardness, hardness

_MOST_SPLITS, _MOST_SEARCHES, _MOST_BOUNDED = 150, 32, 12
_MOST_COLUMNS, _MOST_FACTS = 24, 12
# On a program, each non-linear fact may stall the prover, so few are taken from the splits that were only tried.
_MOST_HARD_FACTS = 2
_ROWS_IN_A_CASE, _PASSES_IN_A_CASE, _RUNS_IN_A_CASE = 5, 3, 3
# The chance that a case's rows would all meet a fact, if they were like the other rows, below which it is believed.
_ACCIDENT = 1e-6


def detect(scene: Scene) -> Iterator[Finding]:
    if scene.level.program is None:
        for loop in scene.level.loops:
            if loop.rows:
                yield from _Cases(Sieve(loop, (), scene.deadline), None, is_open=False).telling()
        return
    strengthening = Strengthening(scene, scene.level.program)
    is_open = strengthening.is_needed()
    loops = sieves_of(scene, is_open)
    facts: list[Finding] = []
    reserve: list[Finding] = []
    for marks, sieve in loops:
        if is_open or sieve.decoys:
            cases = _Cases(sieve, marks, is_open)
            facts += (chosen := list(cases.telling()))
            reserve += cases.found
            yield from chosen
    if is_open and reserve:
        proof = strengthening.proof(loops, facts, reserve)
        yield from (*proof, *frame_of(loops)) if proof else ()


class _Cases:
    def __init__(self, sieve: Sieve, marks: Landmarks | None, is_open: bool) -> None:
        self._sieve, self._marks, self._is_open = sieve, marks, is_open
        self._loop, self._deadline = sieve.loop, sieve.deadline
        # A table that repeats a row has seen it again. A program that does may only have been run in the same way.
        self._rows = list({row.state: row for row in sieve.rows}.values()) if marks else sieve.rows
        self._runs = np.array([row.run for row in self._rows])
        self._iterations = np.array([row.iteration for row in self._rows])
        self._searches, self._bounded = _MOST_SEARCHES, _MOST_BOUNDED
        # Each with whether its split is a named one.
        self.found: dict[Finding, bool] = {}

    @cached_property
    def _columns(self) -> dict[Column, Vector]:
        return self._read(replace(self._loop, rows=tuple(self._rows)))

    @cached_property
    def _ranks(self) -> Ranks:
        return Ranks(list(self._columns.values()))

    @cached_property
    def _is_thorough(self) -> bool:
        """Where nothing is left to prove or to price, only the equalities of the named cases are sought."""
        return self._is_open or bool(self._sieve.at_large)

    def _read(self, loop: Loop) -> dict[Column, Vector]:
        columns, _ = different_columns(next(views(loop, self._deadline)), self._deadline)
        return dict(islice(((each, values) for each, values in columns.items() if not each.earlier), _MOST_COLUMNS))

    def telling(self) -> Iterator[Finding]:
        """The facts of the named splits come first, as the plainest to read."""
        if not self._marks:
            # No fact of a table is proved, so the sieve is told here what holds with no cases.
            self._sieve.learn(equalities(self._columns, self._deadline, degree=1))
            self._sieve.learn(one_of(var(each.name), values) for each, values in modes_of(self._columns).items())
        self._search()
        sure = [each for each in self.found if not each.needs_proof]
        named = [each for each in sure if self.found[each]]
        # Straight lines in cases say more plainly what one polynomial may say too.
        lines = [each for each in named if hardness(each.formula) == Hardness.LINEAR and _is_equation(each.formula)]
        # A doubtful guess is worth the solver's time only where it is easy and the goal is open.
        doubtful = [each for each in self.found if self._is_open and hardness(each.formula) == Hardness.LINEAR]
        equations = [each for each in sure if _is_equation(each.formula)]
        plain = [each for each in equations if not _is_circular(each.formula)]
        tiers = [lines, [each for each in named if each in equations], plain, equations, sure, doubtful]
        room = _MOST_HARD_FACTS
        for each in self._sieve.telling(tiers, set(lines), _MOST_FACTS):
            is_hard = bool(self._marks) and not self.found[each] and hardness(each.formula) != Hardness.LINEAR
            if not is_hard or (room and each in plain):
                room -= is_hard
                yield each

    def _search(self) -> None:
        seen = set()
        is_sample = not self._marks and len(self._rows) < len(self._loop.rows)
        everywhere = self._read(self._loop) if is_sample else self._columns
        for split in islice(splits_of(everywhere, self._marks), _MOST_SPLITS) if self._columns else ():
            self._deadline.check()
            if not self._is_thorough and not split.is_named:
                return
            facts = {}
            for case in split.cases:
                inside = self._meeting(case)
                if inside.any() and not inside.all() and (key := inside.tobytes()) not in seen:
                    seen.add(key)
                    facts[case] = list(self._facts(case, inside, is_named=split.is_named))
            self.found.update(dict.fromkeys(_written(self._loop.number, split, facts), split.is_named))

    def _meeting(self, formula: Node) -> Vector:
        holds = checker(formula, self._loop.scope)
        return np.array([holds(row.state) is not False for row in self._rows])

    def _facts(self, case: Node, inside: Vector, *, is_named: bool) -> Iterator[tuple[Node, bool]]:
        """Each fact of the case, and whether it needs proof."""
        count, with_bounds = int(inside.sum()), is_named and self._is_thorough
        # What is true of a pass or two only lists them, which earns a player nothing.
        is_small = (
            count < _ROWS_IN_A_CASE or len(distinct(self._iterations[inside], _PASSES_IN_A_CASE)) < _PASSES_IN_A_CASE
        )
        if is_small and not (self._is_open and (is_named or case.op == "&&")):
            return
        runs = [len(distinct(each, _RUNS_IN_A_CASE)) for each in (self._runs, self._runs[inside])]
        for fact, is_doubtful in self._guesses(inside, is_small, with_bounds):
            # Between two columns that were only tried, a curve that defines no column is most often a chance fit.
            is_guess = is_doubtful or (
                case.op in ORDERS and not is_named and hardness(fact) != Hardness.LINEAR and not _defines(fact)
            )
            names = free_names(fact) | free_names(case)
            if fact != case and any(self._loop.scope.column(name).changes for name in names):
                meeting = int(self._meeting(fact).sum())
                # Of all the ways to pick as many rows as the case has, the share that would all meet the fact.
                chance = comb(meeting, count) / comb(len(inside), count)
                is_sure = not is_small and not is_guess and runs[0] == runs[1] and chance < _ACCIDENT
                if meeting < len(inside) and (is_sure or self._marks):
                    yield fact, not is_sure

    def _guesses(self, inside: Vector, is_small: bool, with_bounds: bool) -> Iterator[tuple[Node, bool]]:
        with_bounds = with_bounds and self._bounded > 0
        with_equalities = self._searches > 0 and (is_small or self._ranks.is_lower(inside))
        if not with_bounds and not with_equalities:
            return
        view = View(int(inside.sum()), {column: values[inside] for column, values in self._columns.items()}, {})
        columns, plain = different_columns(view, self._deadline)
        if with_equalities:
            self._searches -= 1
            found = (*plain, *equalities(columns, self._deadline, degree_for(len(columns))))
            yield from ((each, False) for each in found)
        if with_bounds:
            self._bounded -= 1
            yield from Octagons(columns, None, self._deadline).findings()


def _defines(fact: Node) -> bool:
    return fact.op == "==" and fact.args[0].op == "var"


def _is_circular(formula: Node) -> bool:
    """Whether the condition already speaks of the column that the equation gives."""
    if formula.op == "==>":
        condition, subject = formula.args[0], formula.args[1].args[0]
    else:
        condition, subject = formula.args[1].args[0], formula.args[0]
    return not free_names(condition).isdisjoint(free_names(subject))


def _is_equation(formula: Node) -> bool:
    fact = formula.args[1] if formula.op == "==>" else formula
    return fact.op == "==" and fact.args[0].op != "%"


def _written(loop: int, split: Split, facts: Mapping[Node, list[tuple[Node, bool]]]) -> Iterator[Finding]:
    """Where both sides of a test define one column, that is `x == (condition ? a : b)`."""
    joined: list[Node] = []
    if len(split.cases) == len(facts) == 2 and split.cases[1] == opposite(split.cases[0]):
        thens, otherwises = (
            {fact.args[0]: fact for fact, is_guess in each if not is_guess and _defines(fact)}
            for each in facts.values()
        )
        for subject, then in thens.items():
            if otherwise := otherwises.get(subject):
                joined += [then, otherwise]
                yield Finding(loop, make("==", subject, make("?:", split.cases[0], then.args[1], otherwise.args[1])))
    for case, each in facts.items():
        yield from (Finding(loop, make("==>", case, fact), is_guess) for fact, is_guess in each if fact not in joined)
