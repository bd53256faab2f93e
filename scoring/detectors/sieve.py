"""Sifts guesses about one loop: true on its rows, and telling, which is to rule out something that others do not.

Every fact costs a little in each later verdict, so a machine that guesses by the hundred keeps only a few.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property, lru_cache
from random import Random

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import State
from scoring.assertions.tree import Node, all_of, is_costly
from scoring.budgets import Deadline
from scoring.detectors.columns import spread
from scoring.detectors.landmarks import Landmarks, landmarks_of
from scoring.detectors.leaping import far_rows
from scoring.detectors.protocol import Finding, Scene
from scoring.forgery import forgeries
from scoring.level import Loop, Row
from scoring.programs.runs.showing import cells_of
from scoring.solver.entailment import Hardness, hardness

_SAMPLE_ROWS, _COSTLY_ROWS = 600, 120
_FORGERIES, _MOST_DECOYS = 600, 160
# Rows with no more array elements than this are quick to test a quantifier on.
_FEW_CELLS = 50


@lru_cache(maxsize=2)
def _sample_and_forgeries(loop: Loop) -> tuple[list[Row], list[State]]:
    rows = [loop.rows[at] for at in spread(len(loop.rows), _SAMPLE_ROWS)]
    if any(column.kind == "array" for column in loop.scope.columns):
        rows.sort(key=lambda row: cells_of(row.state))
        rows = rows[: max(_COSTLY_ROWS // 2, sum(cells_of(row.state) <= _FEW_CELLS for row in rows))]
    forged = forgeries(replace(loop, rows=tuple(sorted(rows, key=lambda row: (row.run, row.iteration)))), _FORGERIES)
    real = {row.state for row in rows}
    return rows, [state for state in forged if state not in real]


def sieves_of(scene: Scene, is_open: bool) -> list[tuple[Landmarks, "Sieve"]]:
    """For each loop of a program. Only a goal that is still open is worth a look beyond the rows."""
    return [
        (marks, Sieve(marks.loop, scene.proved, scene.deadline, far_rows(marks) if is_open else ()))
        for marks in landmarks_of(scene.level)
    ]


class Sieve:
    def __init__(self, loop: Loop, known: Iterable[Finding], deadline: Deadline, far: Sequence[Row] = ()) -> None:
        """`far` has states beyond the end of the runs, which guesses must fit too."""
        self.loop, self.scope, self.deadline = loop, loop.scope, deadline
        self.known = list(dict.fromkeys(each.formula for each in known if each.loop == loop.number))
        sample, self._forged = _sample_and_forgeries(loop)
        self.rows = [*sample, *far]
        Random(0).shuffle(self.rows)
        self.states = list(dict.fromkeys(row.state for row in self.rows))

    def learn(self, formulas: Iterable[Node]) -> None:
        self.known += formulas
        for stale in ("decoys", "at_large"):
            vars(self).pop(stale, None)

    @cached_property
    def decoys(self) -> list[State]:
        """Forged states that pass what is known and linear, much as impostors pass the baseline."""
        passes = checker(all_of(each for each in self.known if hardness(each) == Hardness.LINEAR), self.scope)
        return [state for state in self._forged if passes(state)][:_MOST_DECOYS]

    @cached_property
    def at_large(self) -> frozenset[int]:
        """The places of the decoys that nothing known rules out."""
        passes = checker(all_of(each for each in self.known if hardness(each) != Hardness.LINEAR), self.scope)
        return frozenset(at for at, state in enumerate(self.decoys) if passes(state) is not False)

    def holds(self, formula: Node) -> bool:
        """A costly formula meets only some of the rows here. Preparing a level tries it on the others."""
        self.deadline.check()
        holds = checker(formula, self.scope)
        if is_costly(formula):
            return False not in map(holds, self.states[:_COSTLY_ROWS])
        return False not in map(holds, self.states) and not self.loop.breaks(formula)

    def meeting(self, condition: Node) -> list[State]:
        return list(filter(checker(condition, self.scope), self.states))

    def telling(self, tiers: Iterable[Iterable[Finding]], standing_out: Set[Finding], room: int) -> Iterator[Finding]:
        """A few true guesses that rule out as many decoys as all do, taken from the earlier tiers first.

        One that stands out is worth stating even where another machine's non-linear fact does the same work.
        """
        taken: set[int] = set()
        for tier in tiers if self.decoys else ():
            catches = {guess: self._caught(guess.formula, guess in standing_out) for guess in tier}
            while room and (catches := {guess: left for guess, caught in catches.items() if (left := caught - taken)}):
                best = max(catches, key=lambda guess: (len(catches[guess]), -guess.formula.size))
                caught = catches.pop(best)
                if self.holds(best.formula):
                    yield best
                    room, taken = room - 1, taken | caught

    def _caught(self, formula: Node, stands_out: bool) -> set[int]:
        self.deadline.check()
        places = range(len(self.decoys)) if stands_out else self.at_large
        if not places:
            return set()
        holds = checker(formula, self.scope)
        return {at for at in places if holds(self.decoys[at]) is False}
