"""Sums and counts. Each is a difference of two prefix sums, which the solver knows only through lemmas."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from scoring.assertions.translation.terms import (
    Application,
    Array,
    Summand,
    Term,
    both,
    call,
    choice,
    digest,
    either,
    implies,
    integer,
    named,
    unknown,
    use,
)

Sum = tuple[Summand, Term, Term]

# Lemmas about pairs grow with the square of the sums.
_MOST_PAIRED = 8


def elements(array: Array) -> Summand:
    return Summand(lambda index: use(array.element, index), lambda index: use(array.prefix, index), "elements")


def total(summand: Summand, start: Term, stop: Term) -> Term:
    value = _between(summand, start, stop)
    return value if value.number is not None else named(value, Application("sum", (start, stop), summand))


def corrected(before: Summand, at: Callable[[Term], Term], changed: Sequence[Term]) -> Callable[[Term], Term]:
    """The prefix sums of terms that are those of `before`, except at these positions, of which some may be equal."""
    changes = [
        choice(
            either(*(call("=", position, other) for other in changed[:place])),
            integer(0),
            call("-", at(position), before.at(position)),
        )
        for place, position in enumerate(changed)
    ]

    def prefix(index: Term) -> Term:
        passed = (choice(call(">", index, p), by, integer(0)) for p, by in zip(changed, changes, strict=True))
        return call("+", before.prefix(index), *passed)

    return prefix if changed else before.prefix


def lemmas(sums: Sequence[Sum]) -> Iterator[Term]:
    for each in sums:
        yield from _about_one(*each)
    paired = sorted(sums, key=lambda each: each[0].kind == "elements")[:_MOST_PAIRED]
    for first, second in combinations(paired, 2):
        if first[0].kind != "elements":
            yield from _about_two(first, second)


def _between(summand: Summand, start: Term, stop: Term) -> Term:
    return choice(call("<", start, stop), call("-", summand.prefix(stop), summand.prefix(start)), integer(0))


def _about_one(summand: Summand, start: Term, stop: Term) -> Iterator[Term]:
    for index in (start, call("-", start, 1), stop, call("-", stop, 1)):
        yield call("=", summand.prefix(call("+", index, 1)), call("+", summand.prefix(index), summand.at(index)))
    if summand.kind != "elements":
        yield _some_term_has_the_sign(_between(summand, start, stop), summand.at, start, stop)
    if summand.kind == "conditions":
        yield _bounds_of_count(summand, start, stop)
        missed = call("-", stop, start, _between(summand, start, stop))
        yield implies(
            call("<", start, stop), _some_term_has_the_sign(missed, lambda k: call("-", 1, summand.at(k)), start, stop)
        )


def _about_two(first: Sum, second: Sum) -> Iterator[Term]:
    (one, a, b), (other, c, d) = first, second
    if one.prefix(a).text == other.prefix(a).text:
        if one.kind == "conditions":
            yield from (_bounds_of_count(one, *ends) for ends in ((a, c), (c, a), (b, d), (d, b)))
        return
    # Where the ranges overlap, and again with their starts laid together.
    yield _compared(one, other, choice(call("<", a, c), c, a), choice(call("<", b, d), b, d), integer(0))
    if a.text != c.text:
        shift = call("-", c, a)
        stop = call("-", d, shift)
        yield _compared(one, other, a, choice(call("<", b, stop), b, stop), shift)


def _compared(one: Summand, other: Summand, start: Term, stop: Term, shift: Term) -> Term:
    def moved(index: Term) -> Term:
        return index if shift.number == 0 else call("+", index, shift)

    gap = call("-", _between(one, start, stop), _between(other, moved(start), moved(stop)))
    return _some_term_has_the_sign(gap, lambda k: call("-", one.at(k), other.at(moved(k))), start, stop)


def _some_term_has_the_sign(whole: Term, at: Callable[[Term], Term], start: Term, stop: Term) -> Term:
    """`whole` is the sum of `at` over the range. Of a difference, this says that equal terms have equal sums."""
    witness = unknown(f"s!{digest(whole.text)}")
    inside, term = both(call("<=", start, witness), call("<", witness, stop)), at(witness)
    return both(*(implies(call(op, whole, 0), both(inside, call(op, term, 0))) for op in "<>"))


def _bounds_of_count(summand: Summand, start: Term, stop: Term) -> Term:
    count = call("-", summand.prefix(stop), summand.prefix(start))
    return implies(call("<=", start, stop), both(call("<=", 0, count), call("<=", count, call("-", stop, start))))
