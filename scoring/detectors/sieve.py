"""Sifts guesses about one loop: true on its rows, and telling, which is to rule out something that others do not.

Every fact costs a little in each later verdict, so a machine that guesses by the hundred keeps only a few.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from random import Random

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import State
from scoring.assertions.tree import Node, all_of, is_costly
from scoring.budgets import Deadline
from scoring.detectors.columns import spread
from scoring.detectors.protocol import Finding
from scoring.forgery import Forger
from scoring.level import Loop, Row
from scoring.programs.runs.showing import cells_of
from scoring.solver.entailment import Hardness, hardness

_SAMPLE_ROWS, _COSTLY_ROWS = 600, 120
_FORGERIES, _MOST_DECOYS = 600, 160
# Rows with no more array elements than this are quick to test a quantifier on.
_FEW_CELLS = 50
_MOST_FACTS = 8


@lru_cache(maxsize=2)
def _sample_and_forgeries(loop: Loop) -> tuple[list[Row], list[State]]:
    rows = [loop.rows[at] for at in spread(len(loop.rows), _SAMPLE_ROWS)]
    if any(column.kind == "array" for column in loop.scope.columns):
        rows.sort(key=lambda row: cells_of(row.state))
        rows = rows[: max(_COSTLY_ROWS // 2, sum(cells_of(row.state) <= _FEW_CELLS for row in rows))]
    random = Random(1)
    forger = Forger(replace(loop, rows=tuple(sorted(rows, key=lambda row: (row.run, row.iteration)))), random)
    forged = [forger.forge(random.randrange(len(rows))) for _ in range(_FORGERIES if forger.changeable else 0)]
    real = {row.state for row in rows}
    random.shuffle(rows)
    return rows, [state for state in dict.fromkeys(forged) if state not in real]


class Sieve:
    def __init__(self, loop: Loop, known: Iterable[Finding], deadline: Deadline) -> None:
        self.loop, self.scope, self.deadline = loop, loop.scope, deadline
        self.known = list(dict.fromkeys(each.formula for each in known if each.loop == loop.number))
        self.rows, self._forged = _sample_and_forgeries(loop)
        self.states = list(dict.fromkeys(row.state for row in self.rows))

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
        return False not in map(holds, self.states) and False not in (holds(row.state) for row in self.loop.rows)

    def meeting(self, condition: Node) -> list[State]:
        return list(filter(checker(condition, self.scope), self.states))

    def telling(self, guesses: Sequence[Finding], stands_out: Callable[[Node], bool]) -> Iterator[Finding]:
        """A few true guesses that rule out as many decoys as all do, with those that need no proof taken first.

        One that `stands_out` is worth stating even where another machine's non-linear fact does the same work.
        """
        catches = {}
        for guess in guesses if self.decoys else ():
            self.deadline.check()
            holds = checker(guess.formula, self.scope)
            places = range(len(self.decoys)) if stands_out(guess.formula) else self.at_large
            catches[guess] = {at for at in places if holds(self.decoys[at]) is False}
        room = _MOST_FACTS
        while room and (catches := {guess: caught for guess, caught in catches.items() if caught}):
            best = max(catches, key=lambda guess: (not guess.needs_proof, len(catches[guess]), -guess.formula.size))
            taken = catches.pop(best)
            if self.holds(best.formula):
                yield best
                room -= 1
                catches = {guess: caught - taken for guess, caught in catches.items()}
