"""All that the machines do with a board: simplify it, split it, solve the parts that they can, and search the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import SupportsFloat

import numpy as np

from scoring import budgets
from scoring.boards import exact, greedy, process
from scoring.boards.formats.source import BoardSource
from scoring.boards.graph import parts_of
from scoring.boards.merging import merged
from scoring.boards.problem import Bits, Numbers, Problem
from scoring.boards.search import searched
from scoring.boards.simplifying import simplified
from scoring.budgets import Deadline
from scoring.errors import Refusal
from scoring.progress import report

# Parts are given to the solver together up to so many variables, since a call costs more than a tiny part does.
_BATCH = 60
_SHOWN_LINES = 8


@dataclass(frozen=True, eq=False)
class Solved:
    """Each assignment is of the original variables, and keeps the hard clauses."""

    # `greedy`'s, with the settled variables at their optimum.
    greedy: Bits
    search: Bits
    # The variables that nobody needs to change: some optimum gives them these values.
    settled: Bits

    @property
    def optimal(self) -> bool:
        return bool(self.settled.all())


def feasible(source: BoardSource) -> Bits:
    """Values that keep the hard clauses. Raises Refusal if there are none."""
    try:
        return greedy.feasible(source.problem)
    except greedy.Contradiction as contradiction:
        lines = sorted(set(source.lines[contradiction.clauses].tolist()))
        named = ", ".join(map(str, lines[:_SHOWN_LINES]))
        more = f" and {len(lines) - _SHOWN_LINES} more" if len(lines) > _SHOWN_LINES else ""
        which = f"those on lines {named}{more} contradict each other" if len(lines) > 1 else "see this line"
        raise Refusal(f"the hard clauses cannot all hold: {which}", line=lines[-1]) from None


def solved(source: BoardSource, seconds: SupportsFloat) -> Solved:
    """The seconds are of CPU time."""
    report("simplifying")
    problem, start = source.problem, feasible(source)
    deadline = Deadline(seconds)
    values, free, rest = simplified(problem)
    # Simplifying only ever satisfies hard clauses, or obeys them, so what is left of these values keeps the rest.
    first = greedy.descended(rest, start[free])
    best, unsolved = _solve_parts(rest, first, deadline.within(float(seconds) * budgets.BOARD_EXACT_PART))
    if len(unsolved):
        report("searching")
        best[unsolved] = searched(rest.within(unsolved, best), best[unsolved], deadline)

    settled = np.ones(problem.variables, bool)
    if rest.within(unsolved, best).tab(best[unsolved]).cost:
        settled[free[unsolved]] = False
    values[free] = best
    start[free] = first
    result = Solved(np.where(settled, values, start), values, settled)
    if problem.tab(result.greedy).hard or problem.tab(result.search).hard:
        raise AssertionError("a machine broke a hard clause")
    return result


def _solve_parts(problem: Problem, start: Bits, deadline: Deadline) -> tuple[Bits, Numbers]:
    """The best values so far, and the variables of the parts whose optimum is not proved."""
    values, unsolved = start.copy(), list(_batches(parts_of(problem)))
    # The first round is shared out fairly. What the easy parts leave of it goes to the others.
    for _ in range(2):
        parts, unsolved = unsolved, []
        left = sum(map(len, parts))
        for number, free in enumerate(parts, 1):
            report(f"solving part {number} of {len(parts)}")
            part = problem.within(free, values)
            seconds = deadline.left * max(len(free) / left, 1 / (len(parts) - number + 2))
            left -= len(free)
            if not part.tab(values[free]).cost:
                continue
            found = process.run(exact.optimum, part, values[free], seconds=seconds) if seconds else None
            if found:
                values[free] = merged(part, values[free], found.values)
            if not (found and found.optimal):
                unsolved.append(free)
    return values, np.concatenate([np.zeros(0, np.int64), *unsolved])


def _batches(parts: list[Numbers]) -> Iterator[Numbers]:
    batch: list[Numbers] = []
    size = 0
    for part in parts:
        if batch and size + len(part) > _BATCH:
            yield np.concatenate(batch)
            batch, size = [], 0
        batch.append(part)
        size += len(part)
    if batch:
        yield np.concatenate(batch)
