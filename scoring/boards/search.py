"""The machine `search`: local search on the whole, and then the players' brushes wherever they gain most."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scoring import budgets
from scoring.boards import exact, process
from scoring.boards.annealing import annealed
from scoring.boards.brushes.exact import EXACT
from scoring.boards.brushes.search import SEARCH
from scoring.boards.graph import around
from scoring.boards.merging import merged
from scoring.boards.problem import Bits, Problem
from scoring.budgets import Deadline

# A larger problem is annealed in windows, to bound the memory.
MOST_ANNEALED = 30_000
# How much a tool's record fades at each use.
_MEMORY = 0.8


@dataclass
class _Tool:
    """A solver for a window around a conflict, and its recent record."""

    solve: Callable[[Problem, Bits, float], Bits | None]
    variables: int
    seconds: float
    gained: float = 0
    spent: float = 0


def searched(problem: Problem, values: Bits, deadline: Deadline) -> Bits:
    """No worse than `values`, which keep the hard clauses."""
    random = np.random.default_rng(0)

    def anneal(window: Problem, start: Bits, seconds: float) -> Bits | None:
        return process.run(annealed, window, start, random.integers(2**32), seconds=seconds)

    def solve(window: Problem, start: Bits, seconds: float) -> Bits | None:
        found = process.run(exact.optimum, window, start, seconds=seconds)
        return found.values if found else None

    assert EXACT.most and SEARCH.most
    share = min(1, MOST_ANNEALED / problem.variables)
    tools = [
        _Tool(anneal, MOST_ANNEALED, max(deadline.left * budgets.BOARD_ANNEALING_PART * share, budgets.SEARCH_STROKE)),
        _Tool(anneal, SEARCH.most, 2 * budgets.SEARCH_STROKE),
        _Tool(solve, 2 * EXACT.most // 3, budgets.EXACT_STROKE / 4),
    ]
    values = values.copy()
    while deadline.left and len(conflicts := problem.broken(values)):
        # One that has not been tried comes first, and among those that gain nothing, the least tried.
        tool = max(tools, key=lambda each: (each.gained / each.spent if each.spent else np.inf, -each.spent))
        started = budgets.spent()
        free = around(problem, problem.only(random.choice(conflicts, 1)).variable_of, tool.variables, random)
        window, before = problem.within(free, values), values[free]
        found = tool.solve(window, before, min(tool.seconds, deadline.left))
        if found is not None:
            values[free] = merged(window, before, found, sideways=True)
        gain = window.tab(before).cost - window.tab(values[free]).cost
        if tool.variables >= problem.variables and not tool.spent:
            # The first pass over the whole takes all the easy gains, which says nothing of a second.
            gain = 0
        tool.gained = _MEMORY * tool.gained + gain
        tool.spent = (_MEMORY if gain else 1) * tool.spent + budgets.spent() - started
    return values
