"""States that are close to a loop's rows, and most likely not real."""

import math
from collections.abc import Sequence
from random import Random

from scoring.assertions.scope import Column, State, Value
from scoring.level import Loop, Row


class Forger:
    """Changes one to three values of a row, in ways that have a chance of keeping the baseline's facts."""

    def __init__(self, loop: Loop, random: Random, *, any_column: bool = False) -> None:
        """It changes the columns that the loop does, or else `any_column`."""
        self.rows, self.columns, self.random = loop.rows, loop.scope.columns, random
        self.changeable = [
            place
            for place, column in enumerate(self.columns)
            if (any_column or column.changes) and column.kind != "pointer"
        ]
        sample = self.rows[:: 1 + len(self.rows) // 2_000]
        self.strides = {place: _stride(sample, place) for place in self.changeable}

    def forge(self, source: int) -> State:
        random, state = self.random, list(self.rows[source].state)
        # Values taken together from one other row keep the linear relations between them.
        near = min(len(self.rows) - 1, max(0, source + random.choice((-3, -2, -1, 1, 2, 3))))
        donor = self.rows[near if random.random() < 0.7 else random.randrange(len(self.rows))].state
        borrowing = random.random() < 0.4
        for _ in range(random.choice((1, 1, 2, 3))):
            place = random.choice(self.changeable)
            value = state[place]
            if isinstance(value, tuple):
                state[place] = self.alter_array(place, value)
            elif value is not None:
                state[place] = donor[place] if borrowing else self.alter(place, value)
        return tuple(state)

    def alter(self, place: int, value: int) -> int:
        random = self.random
        if random.random() < 0.2:
            # A far change is what an inequality catches, when the real value has room to spare.
            stride, shift = self.strides[place], random.randint(1, 1 + value.bit_length())
            far = random.choice((value << shift, value >> shift, value >> shift, random.randint(0, 20), -value))
            changed = far + (value - far) % stride
        else:
            reach = random.choice((1, 3, 10, 1 + abs(value) // self.strides[place] // 4))
            # If most changes were small, a remark about parity would catch half of all impostors.
            step = self.strides[place] * random.choice((1, 2, 12, 12, 60))
            changed = value + random.choice((-1, 1)) * random.randint(1, reach) * step
        return changed if fits(changed, self.columns[place]) else value

    def alter_array(self, place: int, array: tuple[int, ...]) -> Value:
        if not array:
            return array
        changed, (one, other) = list(array), self.random.choices(range(len(array)), k=2)
        changed[one] = array[other] if self.random.random() < 0.3 else self.alter(place, array[one])
        return tuple(changed)


def forgeries(loop: Loop, count: int, *, any_column: bool = False) -> list[State]:
    """Up to so many different ones, the same each time."""
    forger = Forger(loop, random := Random(1), any_column=any_column)
    forged = (forger.forge(random.randrange(len(loop.rows))) for _ in range(count if forger.changeable else 0))
    return list(dict.fromkeys(forged))


def fits(value: int, column: Column) -> bool:
    return (column.low is None or column.low <= value) and (column.high is None or value <= column.high)


def _stride(rows: Sequence[Row], place: int) -> int:
    """The step between a column's values, which a change must keep if it is to keep the column's modulus."""
    values = [value for row in rows if isinstance(value := row.state[place], int)]
    return math.gcd(*(value - values[0] for value in values)) or 1
