"""Settling the variables that need no search, without losing the optimum."""

import numpy as np

from scoring.boards.problem import HARD, Bits, Numbers, Problem, sums

# A long chain gives up one variable a round. What is left of it is easy for the exact solver.
MOST_ROUNDS = 40


def simplified(problem: Problem) -> tuple[Bits, Numbers, Problem]:
    """Values, the variables whose values are still open, and the problem over those. The hard clauses must be able to
    hold. An optimum of that problem, put in the open places, is an optimum of this one."""
    values, free = np.zeros(problem.variables, bool), np.arange(problem.variables)
    rest = problem.tidied().within(free, values)
    for _ in range(MOST_ROUNDS):
        true, false = _never_worse(rest, 1), _never_worse(rest, -1)
        left = np.flatnonzero(~(true | false))
        if len(left) == len(free):
            break
        values[free[true]] = True
        free, rest = free[left], rest.within(left, true)
    return values, free, rest


def _never_worse(problem: Problem, sign: int) -> Bits:
    """The variables that lose nothing by taking this sign, whatever the others do.

    A hard clause of one literal demands it. Or no hard clause wants the other sign, and the soft ones that do weigh no
    more than the clauses that are this literal alone. A variable that is only ever wanted one way is such a one.
    """
    weight, variable = problem.weights[problem.clause_of], problem.variable_of
    hard, against = weight == HARD, np.sign(problem.literals) != sign
    alone = ~against & (problem.widths == 1)[problem.clause_of]
    gain = sums(variable[alone & ~hard], weight[alone & ~hard], problem.variables)
    loss = sums(variable[against & ~hard], weight[against & ~hard], problem.variables)
    safe = gain >= loss
    safe[variable[against & hard]] = False
    safe[variable[alone & hard]] = True
    return safe
