"""The machine `greedy`: the side with more weight for each variable, and then every single flip that helps."""

import numpy as np

from scoring import budgets
from scoring.boards import exact, process
from scoring.boards.problem import HARD, Bits, Problem, sums
from scoring.errors import Refusal

MOST_ROUNDS = 100


class Contradiction(Exception):
    """These hard clauses cannot hold together."""

    def __init__(self, clauses: list[int]) -> None:
        super().__init__(clauses)
        self.clauses = clauses


def feasible(problem: Problem) -> Bits:
    """Values that keep the hard clauses. Raises Contradiction, or Refusal if the solver cannot tell."""
    pull = np.sign(problem.literals) * np.maximum(problem.weights, 0)[problem.clause_of]
    values = np.bincount(problem.variable_of, pull, problem.variables) > 0
    numbers = np.flatnonzero(problem.weights == HARD)
    hard = problem.only(numbers)
    if (hard.widths == 0).any():
        raise Contradiction([int(numbers[np.argmin(hard.widths)])])
    if not hard.tab(values).hard:
        return values
    seconds = float(budgets.BOARD_FEASIBLE)
    found = process.run(exact.feasible, hard, values, seconds=seconds)
    if isinstance(found, list):
        raise Contradiction(numbers[found].tolist())
    if found is None or hard.tab(found).hard:
        raise Refusal(f"no way to keep the hard clauses was found in {seconds:g} s. Raise LOOPWRIGHT_BOARD_SECONDS.")
    return found


def descended(problem: Problem, values: Bits) -> Bits:
    """`values` keep the hard clauses, and so does the result."""
    problem, values = problem.tidied(), values.copy()
    variable, clause = problem.variable_of, problem.clause_of
    weight = problem.weights[clause]
    for _ in range(MOST_ROUNDS):
        true = problem.true_literals(values)
        counts = np.bincount(clause[true], minlength=len(problem))[clause]
        makes, breaks = counts == 0, true & (counts == 1)
        gain = sums(variable[makes], weight[makes], len(values)) - sums(variable[breaks], weight[breaks], len(values))
        gain[variable[breaks & (weight == HARD)]] = 0
        helpful = np.flatnonzero(gain > 0)
        if not len(helpful):
            break
        # Only the best of each clause flips, so the gains add up. The shuffle keeps a chain from going one a round.
        rank = np.zeros(len(values), np.int64)
        rank[helpful[np.lexsort((helpful * 2654435761 % 2**32, gain[helpful]))]] = np.arange(1, len(helpful) + 1)
        best = np.zeros(len(problem), np.int64)
        np.maximum.at(best, clause, rank[variable])
        rank[variable[rank[variable] < best[clause]]] = 0
        values ^= rank > 0
    return values
