"""What each operator means on numbers. Compiled assertions and compiled programs both call these."""

import math
import time
from collections.abc import Callable, Sequence
from operator import eq, ge, gt, le, lt, ne

from scoring import budgets
from scoring.limits import LIMITS

# How many values of a quantifier's variable are tried when its range is too wide to try them all.
WIDEST_RANGE, WINDOW = 4_096, 256
COMPARE: dict[str, Callable[..., bool]] = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


class NoValue(Exception):
    """A zero divisor, a bad index, a missing value, or a negative exponent, shift or factorial."""


class TooLarge(Exception):
    """The answer exists, but is past a limit."""


class NotTrue(TooLarge):
    """A `forall` that has an instance with no value. It is false or has no value, but which is past a limit."""


def sized(value: int) -> int:
    if value.bit_length() > LIMITS.number_bits:
        raise TooLarge
    return value


def divide(a: int, b: int) -> int:
    if not b:
        raise NoValue
    return a // b if (a >= 0) == (b > 0) else -(-a // b)


def remainder(a: int, b: int) -> int:
    if not b:
        raise NoValue
    return a % abs(b) if a >= 0 else -(-a % abs(b))


def power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise NoValue
    if abs(base) <= 1:
        return base ** min(exponent, 2 + exponent % 2)
    if (abs(base).bit_length() - 1) * exponent > LIMITS.number_bits:
        raise TooLarge
    return sized(base**exponent)


def shift_left(value: int, by: int) -> int:
    if by < 0:
        raise NoValue
    return sized(value << min(by, LIMITS.number_bits + 1))


def shift_right(value: int, by: int) -> int:
    if by < 0:
        raise NoValue
    return value >> min(by, value.bit_length())


def factorial(value: int) -> int:
    if value < 0:
        raise NoValue
    if value > 2 and value * (value.bit_length() - 3) > LIMITS.number_bits:
        raise TooLarge
    return sized(math.factorial(value))


def is_power_of_two(value: int) -> bool:
    return value > 0 and not value & (value - 1)


def element(array: Sequence[int], index: int) -> int:
    if 0 <= index < len(array):
        return array[index]
    raise NoValue


def total(array: Sequence[int], start: int, stop: int) -> int:
    return sum(_part(array, start, stop))


def occurrences(array: Sequence[int], start: int, stop: int, value: int) -> int:
    return _part(array, start, stop).count(value)


def string_length(array: Sequence[int], start: int) -> int:
    if start < 0:
        raise NoValue
    try:
        return array.index(0, min(start, len(array))) - start
    except ValueError:
        raise NoValue from None


def _part(array: Sequence[int], start: int, stop: int) -> Sequence[int]:
    if stop <= start:
        return ()
    if start < 0 or stop > len(array):
        raise NoValue
    return array[start:stop]


def fit(value: int, low: int, high: int) -> int:
    if low <= value <= high:
        return value
    raise NoValue


def present(value: object) -> object:
    if value is None:
        raise NoValue
    return value


def attempt(compute: Callable[[], int]) -> int | None:
    try:
        return compute()
    except NoValue:
        return None


class Fuel:
    """Bounds the work of all the quantifiers and sums in one evaluation."""

    def __init__(self, nodes: int = 1_000_000, seconds: float = budgets.EVALUATION) -> None:
        self.nodes = nodes
        # Nodes cost very different amounts once numbers are large, so CPU time is a backstop. Reading it takes a call
        # of the system, so that waits until the clock, which is cheap, shows that this evaluation is a long one.
        self._seconds, self._long_after = seconds, time.monotonic() + budgets.BRIEF_EVALUATION
        self._end: float | None = None

    def burn(self, nodes: int) -> None:
        self.nodes -= nodes
        if self.nodes < 0 or (self.nodes % 256 < nodes and time.monotonic() > self._long_after and self._is_late()):
            raise TooLarge

    def _is_late(self) -> bool:
        self._end = self._end or time.thread_time() + self._seconds
        return time.thread_time() > self._end


def add_up(term: Callable[[int, Fuel], int], start: int, stop: int, cost: int, fuel: Fuel | None) -> int:
    fuel, result = fuel or Fuel(), 0
    for first in range(start, stop, 32):
        positions = range(first, min(first + 32, stop))
        fuel.burn(cost * len(positions))
        for k in positions:
            result += term(k, fuel)
    return result


def quantify(
    universal: bool,
    body: Callable[[int, Fuel], object],
    lows: Sequence[int | None],
    highs: Sequence[int | None],
    cost: int,
    fuel: Fuel | None,
) -> bool:
    """One deciding instance settles a quantifier. Without one, an instance that has no value leaves it with none."""
    fuel = fuel or Fuel()
    low = max((each for each in lows if each is not None), default=None)
    high = min((each for each in highs if each is not None), default=None)
    unsure = lacking = False
    if low is None or high is None or high - low > WIDEST_RANGE:
        unsure = True
        if low is not None and low < -WIDEST_RANGE and (high is None or high > -WIDEST_RANGE):
            # Such as a type's least value, which is a poor place to look.
            low, high = None, high if high is not None and high <= WIDEST_RANGE else None
        if low is None:
            low = -WINDOW // 2 if high is None else high - WINDOW
        high = low + WINDOW
    for start in range(low, high + 1, 32):
        stop = min(start + 32, high + 1)
        fuel.burn(cost * (stop - start))
        for k in range(start, stop):
            try:
                if bool(body(k, fuel)) != universal:
                    return not universal
            except NoValue:
                lacking = True
            except TooLarge as error:
                unsure, lacking = True, lacking or isinstance(error, NotTrue)
                fuel.burn(0)
    if unsure:
        raise NotTrue if universal and lacking else TooLarge
    if lacking:
        raise NoValue
    return universal
