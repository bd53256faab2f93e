"""What a proved assertion earns: the impostors that it is the first to rule out, unless it only lists cases."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from scoring.assertions.evaluation import checker
from scoring.assertions.scope import Value
from scoring.assertions.tree import Node, free_names, split
from scoring.detectors.registry import NO_MACHINE
from scoring.judging.points.impostors import TEMPLATES, Impostor
from scoring.judging.points.listing import listings
from scoring.judging.puzzle.puzzle import Fact, Puzzle
from scoring.level import Loop

LARGEST_PART = 80
ITERATIONS_NEEDED = 25
BONUS_PER_WEIGHT, TERMINATION_PER_WEIGHT = 500, 250
MOST_PARTS = 64


class Worth(NamedTuple):
    points: int
    # The part of them that no machine could have earned.
    beyond: int


def total(worths: Iterable[Worth]) -> Worth:
    return Worth(*map(sum, zip(Worth(0, 0), *worths, strict=True)))


@lru_cache(maxsize=8)
def _iterations_by_value(loop: Loop, name: str) -> dict[Value, set[int]]:
    place, iterations = loop.scope.positions[name], defaultdict(set)
    for row in loop.rows[:5_000]:
        iterations[row.state[place]].add(loop.stage(row))
    return dict(iterations)


def _pins_a_column(part: Node, loop: Loop, caught: Sequence[Impostor], needed: int) -> bool:
    """Whether the part catches only impostors that pose as a few passes.

    `i == 3 ==> s == 5` catches impostors made from every pass, namely those whose `i` was changed to 3.
    """
    for name in free_names(part):
        if loop.scope.column(name).changes:
            real = _iterations_by_value(loop, name)
            values = {each.state[loop.scope.positions[name]] for each in caught}
            posing_as = set().union(*(real[value] for value in values if value in real))
            if 2 * (len(posing_as) + len(values - real.keys())) < needed:
                return True
    return False


def iterations_needed(impostors: Sequence[Impostor]) -> int:
    return min(ITERATIONS_NEEDED, (len({impostor.iteration for impostor in impostors}) + 1) // 2)


def claimable(
    formula: Node, loop: Loop, impostors: Sequence[Impostor], at_large: Callable[[Node], Set[int]]
) -> set[int]:
    """The places of the impostors that this assertion would earn, given the unearned ones that each part rules out."""
    needed = iterations_needed(impostors)
    parts = [part for part in dict.fromkeys(split(formula)) if part.size <= LARGEST_PART]
    listed = listings(parts, loop)
    claimed: set[int] = set()
    for part in [part for part in parts if part not in listed][:MOST_PARTS]:
        caught = [impostors[place] for place in at_large(part)]
        if len({each.iteration for each in caught}) >= needed and not _pins_a_column(part, loop, caught, needed):
            claimed |= at_large(part)
    return claimed


def _lowest(puzzle: Puzzle, detectors: Iterable[str], times: int) -> Worth:
    beyond = times * puzzle.weights[NO_MACHINE]
    return min((Worth(times * puzzle.weight(name), 0) for name in detectors), default=Worth(beyond, beyond))


def prices(puzzle: Puzzle, loop: int, facts: Iterable[Fact]) -> list[Worth]:
    """Each impostor is worth the lowest weight among the facts that rule it out too. A template is one more fact."""
    scope, hidden = puzzle.level.scopes[loop], [fact for fact in facts if puzzle.weight(fact.detector)]
    hidden.sort(key=lambda fact: (puzzle.weight(fact.detector), fact.formula.size))
    checks = [(fact.detector, checker(fact.formula, scope)) for fact in hidden]

    def price(impostor: Impostor) -> Worth:
        cheapest = islice((name for name, holds in checks if holds(impostor.state) is False), 1)
        return _lowest(puzzle, [*cheapest, *([TEMPLATES] if impostor.plain else [])], 1)

    return [price(each) for each in puzzle.impostors[loop]]


def bonus(puzzle: Puzzle) -> Worth:
    return _lowest(puzzle, (report.detector for report in puzzle.reports if report.proves_goal), BONUS_PER_WEIGHT)


def termination_price(puzzle: Puzzle, loop: int) -> Worth:
    """What the first measure or divergence of a loop earns."""
    beyond = TERMINATION_PER_WEIGHT * puzzle.weights[NO_MACHINE]
    weights = (puzzle.weight_of(each) for each in puzzle.arguments if each.claim.loop == loop)
    return min((Worth(TERMINATION_PER_WEIGHT * each, 0) for each in weights), default=Worth(beyond, beyond))
