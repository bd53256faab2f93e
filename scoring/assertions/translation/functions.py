"""Functions that the solver has no theory for.

Recursive definitions and quantified axioms make easy proofs time out. So each function is left unknown, and every
query gets true lemmas about just the arguments that it uses. That makes `unsat` sound but `sat` doubtful, so a model
is believed only once `corrections` finds nothing to correct.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, product
from typing import Any

from scoring.assertions import operations
from scoring.assertions.translation import strings, sums
from scoring.assertions.translation.terms import (
    Application,
    Symbol,
    Term,
    both,
    call,
    choice,
    either,
    implies,
    integer,
    named,
    negation,
    reach,
    use,
)

_SYMBOLS = {
    "pow": Symbol("f.pow", "Int", ("a", "b")),
    "fact": Symbol("f.fact", "Int", ("a",)),
    "gcd": Symbol("f.gcd", "Int", ("a", "b")),
    "and": Symbol("f.and", "Int", ("a", "b")),
    "quotient": Symbol("f.quotient", "Int", ("a", "b")),
    "pow2": Symbol("f.pow2", "Bool", ("a",)),
}
_TRUE_VALUES: dict[str, Callable[..., int]] = {
    "pow": operations.power,
    "fact": operations.factorial,
    "gcd": math.gcd,
    "and": lambda a, b: a & b,
    "quotient": operations.divide,
    "pow2": operations.is_power_of_two,
}
# Lemmas about pairs grow with the square of the uses.
_MOST_PAIRED = 10
_LONGEST_SUM = 80
_UNFOLDINGS, _MOST_UNFOLDED = 2, 80
_SMALL = range(-2, 7)

Use = tuple[Application, Term]


def _raw(function: str, *args: Term) -> Term:
    return use(_SYMBOLS[function], *args)


def _known(function: str, values: Sequence[int]) -> Term | None:
    try:
        value = _TRUE_VALUES[function](*values)
    except (operations.NoValue, operations.TooLarge):
        return None
    return call("=", int(value), 1) if function == "pow2" else integer(value)


def apply(function: str, *args: Term) -> Term:
    numbers = [arg.number for arg in args if arg.number is not None]
    known = _known(function, numbers) if len(numbers) == len(args) else None
    return known or named(_raw(function, *args), Application(function, args))


def absolute(a: Term) -> Term:
    return choice(call(">=", a, 0), a, call("-", a))


def truncated(op: str, a: Term, b: Term) -> Term:
    """C's `/` or `%`, from the solver's `div` or `mod`, which agree with C only for a dividend that is not negative."""
    return choice(call(">=", a, 0), call(op, a, b), call("-", call(op, call("-", a), b)))


def exact_quotient(a: Term, b: Term) -> Term:
    """`a / b`, where that is known to leave no remainder."""
    quotient = call("div", a, b)
    return (
        quotient if a.bound or a.number is not None else named(_raw("quotient", a, b), Application("quotient", (a, b)))
    )


def power(base: Term, exponent: Term) -> Term:
    if base.number is None and exponent.number is not None and 0 <= exponent.number <= 16:
        return call("*", 1, *[base] * exponent.number) if exponent.number else integer(1)
    return apply("pow", base, exponent)


def bitwise_and(a: Term, b: Term) -> Term:
    value, mask = (a, b.number) if b.number is not None else (b, a.number)
    if mask is None or value.number is not None or mask.bit_length() > 64:
        return apply("and", a, b)
    if mask < 0:
        return call("-", value, bitwise_and(value, integer(~mask)))
    # Each run of ones in the mask keeps the difference of two remainders.
    edges = [bit for bit in range(mask.bit_length() + 1) if (mask ^ mask << 1) >> bit & 1]
    runs = zip(edges[::2], edges[1::2], strict=True)
    kept = [call("-", call("mod", value, 1 << high), call("mod", value, 1 << low)) for low, high in runs]
    return call("+", 0, *kept) if kept else integer(0)


def _is(a: Term, b: Term | int) -> Term:
    return call("=", a, b)


def _even(a: Term) -> Term:
    return _is(call("mod", a, 2), 0)


def _about_one(application: Application, r: Term) -> Iterator[Term]:
    a, b = application.args[0], application.args[-1]
    match application.function:
        case "pow":
            natural = call(">=", b, 0)
            yield implies(either(_is(b, 0), both(natural, _is(a, 1))), _is(r, 1))
            yield implies(_is(b, 1), _is(r, a))
            yield implies(call(">", b, 0), _is(r, call("*", a, _raw("pow", a, call("-", b, 1)))))
            yield implies(both(natural, call(">=", a, 0)), call(">=", r, choice(_is(a, 0), a, integer(1))))
            yield implies(both(natural, call(">=", a, 2)), call(">", r, b))
            yield implies(both(natural, _is(a, -1)), _is(r, choice(_even(b), integer(1), integer(-1))))
        case "quotient":
            yield _is(call("*", b, r), a)
        case "fact":
            yield implies(either(_is(a, 0), _is(a, 1)), _is(r, 1))
            yield implies(call(">=", a, 0), both(call(">=", r, 1), call(">=", r, a)))
            yield implies(call(">", a, 0), _is(r, call("*", a, _raw("fact", call("-", a, 1)))))
        case "gcd":
            for x, y in ((a, b), (b, a)):
                yield implies(either(_is(y, 0), _is(x, y)), _is(r, absolute(x)))
                yield implies(negation(_is(x, 0)), both(call("<=", 1, r), call("<=", r, absolute(x))))
        case "and":
            yield _is(_even(r), either(_even(a), _even(b)))
            negative = both(call("<", a, 0), call("<", b, 0))
            yield implies(negative, both(call("<=", r, a), call("<=", r, b), call(">", r, call("+", a, b))))
            for x, y in ((a, b), (b, a)):
                yield implies(call(">=", x, 0), both(call("<=", 0, r), call("<=", r, x)))
                yield implies(either(_is(x, y), _is(y, -1)), _is(r, x))
                yield implies(both(call(">", x, 0), _is(y, call("-", x, 1))), _is(_is(r, 0), _raw("pow2", x)))
        case "pow2":
            yield implies(r, either(_is(a, 1), both(call(">", a, 1), _even(a))))
            yield implies(_is(a, 1), r)
            half, quarter = call("div", a, 2), call("div", a, 4)
            yield implies(_even(a), _is(r, _raw("pow2", half)))
            yield implies(both(r, call(">", a, 2)), both(_is(call("mod", a, 4), 0), _raw("pow2", quarter)))


def _about_two(first: Use, second: Use) -> Iterator[Term]:
    (one, r), (other, s) = first, second
    a, b, c, d = one.args[0], one.args[-1], other.args[0], other.args[-1]
    match one.function, other.function:
        case "pow", "pow":
            natural = call(">=", d, 0)
            same, squared = both(natural, _is(a, c)), both(natural, _is(c, call("*", a, a)))
            yield implies(both(same, _is(b, call("+", d, 2))), _is(r, call("*", a, a, s)))
            yield implies(both(same, call(">=", a, 1), call("<", d, b)), call("<=", call("*", a, s), r))
            if a.number is None:
                yield implies(both(squared, _is(b, call("*", 2, d))), _is(r, s))
                yield implies(both(squared, _is(b, call("+", call("*", 2, d), 1))), _is(r, call("*", a, s)))
        case "gcd", "gcd":
            for x, y in ((a, b), (b, a)):
                for kept, reduced in ((c, d), (d, c)):
                    step = either(_is(reduced, x), _is(reduced, call("-", x, y)))
                    # A remainder makes the whole query non-linear, so it is offered only where one may be in use.
                    if reduced.nonlinear:
                        step = either(step, both(negation(_is(y, 0)), _is(reduced, truncated("mod", x, y))))
                    yield implies(both(_is(kept, y), step), _is(r, s))
            halved = _is(a, call("*", 2, c)), _is(b, call("*", 2, d))
            yield implies(both(*halved), _is(r, call("*", 2, s)))
            yield implies(both(halved[0], _is(b, d), negation(_even(b))), _is(r, s))
            yield implies(both(halved[1], _is(a, c), negation(_even(a))), _is(r, s))
        case "and", "and":
            yield implies(both(_is(a, d), _is(b, c)), _is(r, s))
        case "pow2", "pow2":
            yield implies(both(r, s, call("<", a, c)), call("<=", call("*", 2, a), c))
            yield implies(_is(a, call("*", 4, c)), implies(s, r))
        case "pow", "pow2":
            yield implies(both(_is(a, 2), call(">=", b, 0)), _raw("pow2", r))


def lemmas(uses: Sequence[Use]) -> list[Term]:
    found, uses = _unfoldings(uses)
    found += sums.lemmas(_sums(uses))
    if any(application.summand and not application.summand.exact for application, _ in uses):
        # Unfolding a sum brings out the functions in its term, which need lemmas of their own.
        known = {term.text for _, term in uses}
        inner = [each for each in ground_uses(reach(found, {})) if each[1].text not in known]
        found += sums.lemmas(_sums(inner)[:_MOST_PAIRED])
        found += [each.call.unfolded() for each, _ in inner[:_MOST_UNFOLDED] if each.call]
        uses = [*uses, *inner]
    found += [lemma for each, end in uses if each.array for lemma in strings.lemmas(each.array, each.args[0], end)]
    others = [each for each in uses if not (each[0].summand or each[0].array or each[0].call)]
    found += [lemma for each in others for lemma in _about_one(*each)]
    return found + [lemma for pair in permutations(others[:_MOST_PAIRED], 2) for lemma in _about_two(*pair)]


def _unfoldings(uses: Sequence[Use]) -> tuple[list[Term], list[Use]]:
    """The definition of each recursive function at its uses, and at those that this brings out. Also all those uses."""
    found, known, latest = list[Term](), {term.text: (each, term) for each, term in uses}, uses
    for _ in range(_UNFOLDINGS):
        new = [each.call.unfolded() for each, _ in latest if each.call][: _MOST_UNFOLDED - len(found)]
        latest = [each for each in ground_uses(reach(new, {})) if each[1].text not in known]
        found += new
        known |= {term.text: (each, term) for each, term in latest}
    return found, list(known.values())


def ground_uses(symbols: Sequence[Symbol]) -> list[Use]:
    """The uses of these functions that mention no quantifier's variable."""
    return [(each.application, use(each)) for each in symbols if each.application and not each.parameters]


def is_checked(symbol: Symbol) -> bool:
    """Whether `corrections` would notice a wrong value of it."""
    application = symbol.application
    return application is None or (not symbol.parameters and (not application.summand or application.summand.exact))


def _sums(uses: Sequence[Use]) -> list[sums.Sum]:
    return [(each.summand, each.args[0], each.args[1]) for each, _ in uses if each.summand]


def small_cases(uses: Sequence[Use]) -> Iterator[Term]:
    """That each use has small arguments and its true value. Correcting one model at a time may never get there."""
    for application, term in uses:
        if application.call:
            continue
        start, stop = application.args[0], application.args[-1]
        if application.summand is not None:
            indices = [call("+", start, k) for k in range(_SMALL[-1])]
            summed = (choice(call("<", at, stop), application.summand.at(at), integer(0)) for at in indices)
            yield both(call("<=", call("-", stop, start), _SMALL[-1]), _is(term, call("+", *summed)))
            continue
        if application.function in ("quotient", "strlen"):
            continue
        cases = []
        for values in product(*(_SMALL if arg.number is None else [arg.number] for arg in application.args)):
            known = _known(application.function, values)
            here = (_is(arg, value) for arg, value in zip(application.args, values, strict=True))
            cases.append(both(*here, *([_is(term, known)] if known else [])))
        yield either(*cases)


def corrections(uses: Sequence[Use], values: Callable[[Sequence[Term]], list[Any]]) -> list[Term] | None:
    """True lemmas that a model breaks. None if the model is too large to check."""
    expected = []
    for application, term in uses:
        if application.call:
            if (settling := application.call.corrections(values)) is None:
                return None
            expected += settling
            continue
        args = values(application.args)
        if application.summand is not None:
            if args[1] - args[0] > _LONGEST_SUM:
                return None
            known: Term | None = call("+", 0, 0, *(application.summand.at(integer(k)) for k in range(*args)))
        elif application.array or (application.function in ("pow", "fact") and args[-1] < 0):
            continue
        else:
            known = _known(application.function, args)
        if known is None:
            return None
        here = both(*(_is(arg, value) for arg, value in zip(application.args, args, strict=True)))
        expected.append(implies(here, _is(term, known)))
    return [lemma for lemma, kept in zip(expected, values(expected), strict=True) if not kept]
