"""Where a string ends. The solver knows that by a lemma that leaves it just one value."""

from collections.abc import Iterator

from scoring.assertions.translation.terms import (
    WINDOW,
    Application,
    Array,
    Symbol,
    Term,
    both,
    call,
    digest,
    implies,
    named,
    negation,
    parameter,
    quantified,
    use,
)


def length(array: Array, start: Term) -> tuple[Term, Term]:
    """`strlen` from this index, and the condition under which it has a value."""
    function = Symbol(f"end.{digest(array.element.name + array.length.text)}", "Int", ("a",))
    end = named(use(function, start), Application("strlen", (start,), array=array))
    return call("-", end, start), both(call("<=", 0, start), call("<=", start, end), call("<", end, array.length))


def lemmas(array: Array, start: Term, end: Term) -> Iterator[Term]:
    """`end` is the index of the first 0 from `start` on, or else the array's length."""
    k, inside = parameter("z!"), both(call("<=", 0, start), call("<=", start, array.length))
    yield implies(negation(inside), call("=", end, array.length))
    yield implies(inside, both(call("<=", start, end), call("<=", end, array.length)))
    yield implies(call("<", end, array.length), call("=", use(array.element, end), 0))
    before = implies(both(inside, call("<=", start, k), call("<", k, end)), call("distinct", use(array.element, k), 0))
    yield quantified("forall", k, before, call("<=", array.length, WINDOW[-1]))
