"""What a cost is worth. Points depend only on the best cost reached, so small steps earn what one big step does."""

from dataclasses import dataclass
from typing import NamedTuple

TO_SEARCH = 500
BEYOND_RATE = 5
# Reached only where `search` gains next to nothing on `greedy`, and the rate is absurd.
MOST_BEYOND = 1_000_000


class Takings(NamedTuple):
    """`points` include `beyond`."""

    points: int
    beyond: int


@dataclass(frozen=True)
class Tariff:
    greedy: int
    search: int

    def at(self, cost: int) -> Takings:
        """All that is paid on the way down from `greedy`'s cost to this one."""
        # Where the machines tie there is no rate to go by, so the whole cost stands for the gap.
        gap = self.greedy - self.search or self.greedy or 1
        within = TO_SEARCH * max(self.greedy - max(cost, self.search), 0) // gap
        beyond = min(BEYOND_RATE * TO_SEARCH * max(self.search - cost, 0) // gap, MOST_BEYOND)
        return Takings(within + beyond, beyond)

    def between(self, before: int, after: int) -> Takings:
        old, new = self.at(before), self.at(after)
        return Takings(new.points - old.points, new.beyond - old.beyond)
