"""What a player's solution does to the best assignment."""

from dataclasses import dataclass

from scoring.boards.merging import merged
from scoring.boards.problem import Bits, Problem, Tab

# A solution that differs from the best in more variables is taken or left whole, so that no check takes long.
MOST_MERGED = 20_000


@dataclass(frozen=True, eq=False)
class Checked:
    # Of the solution as it was sent.
    tab: Tab
    # The best afterwards.
    best: Bits
    best_cost: int
    # Whether that is neither the solution nor the earlier best, but has patches of both.
    mixed: bool = False


def checked(problem: Problem, best: Bits, best_cost: int, offered: Bits) -> Checked:
    tab = problem.tab(offered)
    if tab.hard:
        return Checked(tab, best, best_cost)
    if (best != offered).sum() > MOST_MERGED:
        return Checked(tab, offered, tab.cost) if tab.cost < best_cost else Checked(tab, best, best_cost)
    result = merged(problem, best, offered)
    if (result == best).all():
        return Checked(tab, best, best_cost)
    changed = (result != best).nonzero()[0]
    # Only the clauses of the changed variables need a second look.
    near = problem.only(problem.touching(changed))
    cost = best_cost - near.tab(best).cost + near.tab(result).cost
    return Checked(tab, offered, cost) if tab.cost == cost else Checked(tab, result, cost, mixed=True)
