"""Which of the sampled rows a loop keeps, and which of those players see."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from scoring.assertions.scope import State
from scoring.level import Row

SHOWN, MOST_ROWS = 32, 3_000
# What a loop's rows may hold in array elements, if that leaves it the fewest rows that are of use.
_MOST_CELLS, _FEWEST_ROWS = 500_000, 3
_BEST_LENGTH, _LONGEST_SHOWN_RUN = 7, 12


def cells_of(state: State) -> int:
    return sum([len(each) for each in state if type(each) is tuple])


def arrange(runs: Sequence[Sequence[Row]], seed: int) -> tuple[list[Row], int]:
    """One loop's distinct rows, from its rows in each run, and how many at the start are shown."""
    shown = _shown([rows for rows in runs if rows])
    seen = {row.state for row in shown}
    hidden = []
    for rows in sorted(runs, key=lambda rows: max((row.iteration for row in rows), default=0)):
        for row in rows:
            if row.state not in seen:
                seen.add(row.state)
                hidden.append(row)
    rows = [*shown, *hidden]
    cells = sum(cells_of(row.state) for row in rows)
    most = min(MOST_ROWS, max(_FEWEST_ROWS, len(rows) * _MOST_CELLS // max(1, cells)))
    shown = shown[:most]
    return [*shown, *_spread(hidden, most - len(shown), Random(seed))], len(shown)


def _spread(rows: list[Row], count: int, random: Random) -> list[Row]:
    """Some of the rows, in their order. Early iterations are the most plentiful, so they give way first."""
    if len(rows) <= count:
        return rows
    order, met = list(range(len(rows))), defaultdict[int, int](int)
    random.shuffle(order)
    ranks = {}
    for place in order:
        ranks[place] = met[rows[place].iteration]
        met[rows[place].iteration] += 1
    # Half are taken by chance alone, as the first passes are also where most kinds of input show.
    by_chance, rest = order[: count // 2], sorted(order[count // 2 :], key=ranks.__getitem__)
    return [rows[place] for place in sorted([*by_chance, *rest[: count - len(by_chance)]])]


def _shown(runs: Sequence[Sequence[Row]]) -> list[Row]:
    openings = sorted(filter(None, map(_opening, runs)), key=_awkwardness)
    shown: list[Row] = []
    seen: set[State] = set()
    lengths: dict[int, int] = defaultdict(int)
    # First runs of different lengths with nothing repeated, then whatever adds a row.
    for choosy in (True, False):
        for rows in openings:
            if len(shown) >= SHOWN - 2:
                return shown
            fresh = list({row.state: row for row in reversed(rows) if row.state not in seen}.values())[::-1]
            if choosy and (
                len(fresh) < max(3, len(rows)) or lengths[len(rows)] >= 1 + (len(rows) > _LONGEST_SHOWN_RUN)
            ):
                continue
            lengths[len(rows)] += 1
            fresh = sorted(fresh, key=rows.index)[: min(_LONGEST_SHOWN_RUN, SHOWN + 4 - len(shown))]
            if not any(row.run == rows[0].run for row in shown):
                shown += fresh
                seen.update(row.state for row in fresh)
    if len({row.run for row in shown}) == 1:
        # All runs are alike, so show more of one.
        only = next(rows for rows in openings if rows[0].run == shown[0].run)
        shown += [row for row in {each.state: each for each in only}.values() if row.state not in seen]
    return shown[:SHOWN]


def _opening(rows: Sequence[Row]) -> list[Row]:
    """A run's rows up to the first that was thinned away."""
    opening: list[Row] = []
    for row in rows[:SHOWN]:
        if opening and row.iteration not in (0, opening[-1].iteration + 1):
            break
        opening.append(row)
    return opening


def _awkwardness(rows: Sequence[Row]) -> int:
    """People read small numbers, short arrays and a handful of rows best, and learn little from rows of 0s and 1s."""
    state = rows[min(len(rows), _LONGEST_SHOWN_RUN) - 1].state
    numbers = {each for each in state if isinstance(each, int)}
    arrays = [each for each in state if isinstance(each, tuple)]
    bits = max((each.bit_length() for each in numbers), default=0)
    longest = max(map(len, arrays), default=0)
    variety = min(5, len(numbers - {-1, 0, 1})) + min(5, max((len(set(each[:16])) for each in arrays), default=0))
    off = len(rows) - _BEST_LENGTH
    return min(8, off if off > 0 else -2 * off) + max(0, bits - 10) + max(0, longest - 8) - 2 * variety
