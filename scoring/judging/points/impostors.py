"""Impostors: states close to real rows that the baseline cannot tell from real ones."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import State
from scoring.assertions.tree import Node, all_of
from scoring.forgery import Forger
from scoring.level import Loop
from scoring.programs.runs.showing import cells_of

MOST_IMPOSTORS = 500
# The detector that plain templates count for.
TEMPLATES = "algebra"
_MOST_ITERATIONS = 100
_ATTEMPTS = 30_000
# After this many failures in a row, the baseline leaves no room for more.
_PATIENCE = 2_500
# Checking a state costs about as much as it has cells, so wide states get fewer attempts.
_CELLS = 1_500_000


@dataclass(frozen=True, slots=True)
class Impostor:
    state: State
    # The stage of the row which it was made from.
    iteration: int
    # Whether a plain template rules it out, which any script could try.
    plain: bool = False


def make_impostors(loop: Loop, facts: Sequence[Node], seed: int = 0) -> tuple[Impostor, ...]:
    forger = Forger(loop, Random(seed))
    if not forger.changeable:
        return ()
    passes = checker(all_of(sorted(facts, key=lambda fact: fact.size)), loop.scope)
    seen = set(loop.states)
    by_iteration: dict[int, list[int]] = defaultdict(list)
    for place, row in enumerate(loop.rows):
        by_iteration[loop.stage(row)].append(place)
    counts = sorted(by_iteration)
    spread = min(len(counts), _MOST_ITERATIONS)
    found: dict[int, list[Impostor]] = {counts[step * len(counts) // spread]: [] for step in range(spread)}
    share, cells, failures = MOST_IMPOSTORS // spread, 0, 0
    arrays = sum(column.kind == "array" for column in loop.scope.columns)
    for _ in range(_ATTEMPTS // spread):
        wanting = [iteration for iteration, impostors in found.items() if len(impostors) < share]
        if not wanting or cells > _CELLS or failures > _PATIENCE:
            break
        for iteration in wanting:
            state = forger.forge(forger.random.choice(by_iteration[iteration]))
            cells += len(state) - arrays + (cells_of(state) if arrays else 0)
            failures += 1
            if state not in seen:
                seen.add(state)
                if passes(state):
                    found[iteration].append(Impostor(state, iteration))
                    failures = 0
    return tuple(impostor for impostors in found.values() for impostor in impostors)
