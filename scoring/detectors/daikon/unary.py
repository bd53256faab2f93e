"""Templates of one integer, which also serve for all the elements of an array."""

from collections.abc import Iterator

from scoring.assertions.formulas import one_of
from scoring.assertions.tree import Node, make
from scoring.detectors.columns import always, stride
from scoring.detectors.daikon.terms import ENOUGH_ROWS, PRINTED_BOUNDS, Found, Guess, IntegerSlot

_MOST_LISTED = 3
_ROWS_FOR_A_BOUND = 5
# In judging whether a missing zero is chance, Daikon takes no range for wider than this.
_WIDEST_RANGE = 50


def values_taken(term: IntegerSlot, provable: bool) -> Found:
    """One-of and bounds. What is stated is recorded in the term's floor and ceiling."""
    listed = len(term.some_values) <= _MOST_LISTED
    if listed and not (term.floor == term.low and term.ceiling == term.high == term.low + len(term.some_values) - 1):
        yield one_of(term.node, term.some_values)
    # A short list may be an accident that cannot be proved, where a bound can.
    if not term.constant and (provable if listed else len(term.values) >= _ROWS_FOR_A_BOUND):
        for op, bound, known in ((">=", term.low, term.floor), ("<=", term.high, term.ceiling)):
            if bound != known and bound in PRINTED_BOUNDS:
                yield make(op, term.node, bound)
            elif bound != known and provable and term.column and not term.column.earlier:
                yield Guess(make(op, term.node, bound))
        term.floor = term.low if term.low in PRINTED_BOUNDS else term.floor
        term.ceiling = term.high if term.high in PRINTED_BOUNDS else term.ceiling
    if listed:
        term.floor, term.ceiling = term.low, term.high


def patterns(term: IntegerSlot) -> Iterator[Node]:
    """Non-zero, and power of two."""
    count = len(term.values)
    if len(term.some_values) <= _MOST_LISTED or count < ENOUGH_ROWS:
        return
    if term.low < 0 < term.high and term.values.all():
        width = min(_WIDEST_RANGE, (term.high - term.low) // stride(term.values) + 1)
        if (1 - 1 / width) ** count < 0.01:
            yield make("!=", term.node, 0)
    if term.low > 0 and always(lambda x: x & (x - 1) == 0, term.values):
        yield make("pow2", term.node)
        term.floor = max(1, term.floor or 0)
