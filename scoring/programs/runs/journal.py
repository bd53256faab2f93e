"""The rows that one run keeps: the first ones, then fewer and fewer, and the last.

Arrays change in place, so a visit holds the live lists and a place in the log of stores. Only once the run is over
are the stores undone and the arrays copied, for the few visits that are left.
"""

from collections import defaultdict
from random import Random
from typing import Any

from scoring.level import Row

# The steps left, the count of the loop's visits, the iteration, the length of the log, and the columns.
Visit = tuple[int, int, int, int, tuple[Any, ...]]

NEVER = 1 << 62
# A run keeps no more array elements than this for one loop, beyond those of its first and last rows.
_MOST_CELLS = 400_000


class Journal:
    def __init__(self, keep: int, seed: int) -> None:
        self._keep, self._seed = keep, seed
        self._random: Random | None = None
        self._visits: dict[int, list[Visit]] = defaultdict(list)
        self._gaps: dict[int, int] = defaultdict(lambda: 1)
        self.last: dict[int, Visit] = {}
        # For each store: the array, the index and what was there.
        self.stores: list[tuple[list[int], int, int]] = []
        # The calls of procedures that are in progress.
        self.calls: list[Any] = []

    def note(self, loop: int, visit: Visit) -> int:
        """Keep a visit, and say which to keep next. Even gaps would show only, say, the even values of a counter."""
        visits = self._visits[loop]
        visits.append(visit)
        if len(visits) > self._keep:
            self._random = self._random or Random(self._seed)
            first = self._keep // 3 + 1
            visits[first:] = sorted(self._random.sample(visits[first:], len(visits[first:]) // 2), reverse=True)
            self._gaps[loop] *= 2
        gap = self._gaps[loop]
        return visit[1] + (1 + int(self._random.random() * (2 * gap - 1)) if self._random else 1)

    def rows(self, with_arrays: bool) -> tuple[tuple[int, Row], ...]:
        """Call once: it undoes the run's stores."""
        kept = []
        for loop, last in self.last.items() if self._keep else ():
            earlier = [each for each in self._visits[loop] if each is not last][: self._keep - 1]
            cells = sum(len(each) for each in last[4] if type(each) is list) if with_arrays else 0
            stride = 1 + cells * len(earlier) // _MOST_CELLS
            kept += [(visit, loop) for visit in (*earlier[:: stride | 1], last)]
        kept.sort(key=lambda pair: pair[0][0])
        rows, copies = [], dict[int, tuple[int, ...]]()
        for (_, _, iteration, logged, state), loop in kept:
            if with_arrays:
                while len(self.stores) > logged:
                    array, index, array_had = self.stores.pop()
                    array[index] = array_had
                    copies.pop(id(array), None)
                for each in state:
                    if type(each) is list and id(each) not in copies:
                        copies[id(each)] = tuple(each)
                state = tuple([copies[id(each)] if type(each) is list else each for each in state])
            rows.append((loop, Row(state, 0, iteration)))
        return tuple(reversed(rows))
