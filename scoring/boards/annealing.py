"""Local search: simulated annealing, with every variable of a group moved in one NumPy step."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scoring.boards.graph import strangers
from scoring.boards.merging import merged
from scoring.boards.problem import HARD, Bits, Numbers, Problem, starts_of
from scoring.budgets import Deadline

# A wider clause would need a group for each of its variables.
WIDEST = 8
# A step costs the same up to about so many literals, so a small problem is annealed in several copies at once.
LITERALS_AT_ONCE = 24_000
MOST_COPIES = 16
# Temperatures, in units of the mean weight and of the least.
HOT, COLD = 0.42, 0.28
# Runs that end in different places give `merged` something to choose from, which beats one slow run.
RUN_SWEEPS = 200


@dataclass(frozen=True)
class _Group:
    """Variables that share no clause, and their literals, by variable."""

    variables: Numbers
    degrees: Numbers
    starts: Numbers
    clauses: Numbers
    positive: Bits
    # The clause's weight, negated if it wants the variable false.
    pull: np.ndarray


def annealed(problem: Problem, values: Bits, seed: int, deadline: Deadline) -> Iterator[Bits]:
    """A job for `process.run`. Each answer is no worse than the one before, nor than `values`."""
    random = np.random.default_rng(seed)
    narrow = _narrowed(problem.tidied(), values, random)
    if not len(narrow.literals):
        yield values
        return
    copies = int(np.clip(LITERALS_AT_ONCE // len(narrow.literals), 1, MOST_COPIES))
    soft = narrow.weights[narrow.weights != HARD].astype(float) if (narrow.weights != HARD).any() else np.ones(1)
    weights = np.where(narrow.weights == HARD, 3 * soft.max(), narrow.weights) / soft.mean()
    groups = [_group(narrow, weights, each, copies) for each in strangers(narrow)]
    temperatures = np.append(np.geomspace(HOT, COLD * soft.min() / soft.mean(), RUN_SWEEPS), [1e-9] * 4)
    noise = random.logistic(size=2 * copies * problem.variables + 50_000).astype(np.float32)
    waiting: dict[int, Bits] = {}
    while deadline.left:
        state = np.tile(values, copies)
        counts = np.bincount(narrow.clause_of[narrow.true_literals(values)], minlength=len(narrow))
        true_counts = np.tile(counts.astype(np.int8), copies)
        for temperature in _paced(temperatures, deadline):
            for group, offset in zip(groups, random.integers(len(noise) - len(state), size=len(groups)), strict=True):
                _step(group, state, true_counts, noise[offset : offset + len(group.variables)] * temperature)
        for copy in state.reshape(copies, -1):
            for winner in _tournament(problem, waiting, copy):
                values = merged(problem, values, winner, sideways=True)
        yield values


def _tournament(problem: Problem, waiting: dict[int, Bits], entrant: Bits) -> Iterator[Bits]:
    """Merges runs in pairs, then pairs of those, and so on. Good ones differ in smaller patches, and so mix better."""
    rank = 0
    yield entrant
    while rank in waiting:
        entrant = merged(problem, waiting.pop(rank), entrant)
        rank += 1
        yield entrant
    waiting[rank] = entrant


def _paced(temperatures: np.ndarray, deadline: Deadline) -> Iterator[float]:
    """All of them, or as few as it takes to be cold by the deadline."""
    whole, place = deadline.left, 0
    while whole and place < len(temperatures):
        yield float(temperatures[place])
        place = max(place + 1, min(int(len(temperatures) * (1 - deadline.left / whole)), len(temperatures) - 3))


def _step(group: _Group, state: Bits, true_counts: np.ndarray, noise: np.ndarray) -> None:
    others = true_counts.take(group.clauses) - (state.take(group.variables).repeat(group.degrees) == group.positive)
    chosen = np.add.reduceat(group.pull * (others == 0), group.starts) > noise
    state[group.variables] = chosen
    true_counts[group.clauses] = others + (chosen.repeat(group.degrees) == group.positive)


def _group(problem: Problem, weights: np.ndarray, variables: Numbers, copies: int) -> _Group:
    member = np.zeros(problem.variables, bool)
    member[variables] = True
    places = np.flatnonzero(member[problem.variable_of])
    places = places[np.argsort(problem.variable_of[places], kind="stable")]
    used, degrees = np.unique(problem.variable_of[places], return_counts=True)
    clauses, positive = problem.clause_of[places], problem.literals[places] > 0
    copy = np.arange(copies)[:, None]
    return _Group(
        variables=(used + copy * problem.variables).ravel(),
        degrees=np.tile(degrees, copies),
        starts=starts_of(np.tile(degrees, copies))[:-1],
        clauses=(clauses + copy * len(problem)).ravel(),
        positive=np.tile(positive, copies),
        pull=np.tile(np.where(positive, weights[clauses], -weights[clauses]).astype(np.float32), copies),
    )


def _narrowed(problem: Problem, values: Bits, random: np.random.Generator) -> Problem:
    """Wide clauses lose literals at random, the false ones first. What satisfies the rest satisfies the whole."""
    order = np.lexsort((random.random(len(problem.literals)), ~problem.true_literals(values), problem.clause_of))
    kept = np.empty(len(order), bool)
    kept[order] = np.arange(len(order)) - problem.starts[problem.clause_of] < WIDEST
    return problem.keeping(kept)
