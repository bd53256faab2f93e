"""Terms for the solver, as SMT-LIB text that knows which declarations it needs.

A query then sends only what its terms reach, and a term built once can be used in any number of queries.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from scoring.assertions.translation.recursion import Call

Sort = Literal["Int", "Bool"]

# A longer term is named, so that using it twice does not double the text.
_LONGEST = 160
# The values that a quantifier's variable takes when a small model is sought.
WINDOW = range(-1, 7)


@dataclass(frozen=True, slots=True, eq=False)
class Symbol:
    name: str
    sort: Sort
    parameters: tuple[str, ...] = ()
    # None for an unknown.
    body: "Term | None" = None
    # What is known of an unknown, such as its type's range, in terms of its name alone.
    axiom: str = ""
    # Set on a use of a function that the solver knows only through lemmas.
    application: "Application | None" = None
    # Set on a quantifier: its instances over `WINDOW`, and the condition under which those are all that matter.
    instances: "tuple[Term, Term] | None" = None

    @property
    def command(self) -> str:
        if self.body is not None:
            parameters = " ".join(f"({name} Int)" for name in self.parameters)
            return f"(define-fun {self.name} ({parameters}) {self.sort} {self.body.text})"
        declaration = f"(declare-fun {self.name} ({' '.join('Int' for _ in self.parameters)}) {self.sort})"
        return f"{declaration}(assert {self.axiom})" if self.axiom else declaration


@dataclass(frozen=True, slots=True, eq=False)
class Term:
    text: str
    sort: Sort
    needs: tuple[Symbol, ...] = ()
    # The quantified variables that it mentions.
    bound: frozenset[str] = frozenset()
    number: int | None = None
    # Whether it multiplies or divides by an unknown.
    nonlinear: bool = False


@dataclass(frozen=True, eq=False)
class Array:
    """An array as a function of the index. `prefix(j) - prefix(i)` is the sum of the elements from i up to j."""

    element: Symbol
    prefix: Symbol
    length: Term
    # The array that this one was made from by writes, and the indices outside which the two are the same.
    origin: "Array | None" = None
    writes: tuple[Term, ...] = ()


@dataclass(frozen=True, eq=False)
class Summand:
    """What a sum adds at each index. `prefix(j) - prefix(i)` is the sum from i up to j."""

    at: Callable[[Term], Term]
    prefix: Callable[[Term], Term]
    kind: Literal["elements", "numbers", "conditions"]
    # False where a term uses a function that the solver knows only through lemmas.
    exact: bool = True


@dataclass(frozen=True, eq=False)
class Application:
    function: str
    args: tuple[Term, ...]
    summand: Summand | None = None
    # The string that `strlen` measures.
    array: Array | None = None
    call: "Call | None" = None


YES, NO = Term("true", "Bool"), Term("false", "Bool")
_CONDITIONS = frozenset({"=", "<", "<=", ">", ">=", "not", "and", "or", "=>", "distinct"})
_ON_NUMBERS: dict[str, Callable[..., int | None]] = {
    "+": lambda *terms: sum(terms),
    "-": lambda *terms: terms[0] - sum(terms[1:]) if terms[1:] else -terms[0],
    "*": lambda *terms: math.prod(terms) if sum(term.bit_length() for term in terms) < 4_096 else None,
    "div": lambda *terms: terms[0] // terms[1] if terms[1] > 0 else None,
    "mod": lambda *terms: terms[0] % terms[1] if terms[1] > 0 else None,
    "=": int.__eq__,
    "distinct": int.__ne__,
    "<": int.__lt__,
    "<=": int.__le__,
    ">": int.__gt__,
    ">=": int.__ge__,
}


def integer(value: int) -> Term:
    return Term(str(value) if value >= 0 else f"(- {-value})", "Int", number=value)


def use(symbol: Symbol, *args: Term) -> Term:
    """The symbol itself, or its value at these arguments."""
    nonlinear = symbol.body is not None and symbol.body.nonlinear
    if not args:
        return Term(symbol.name, symbol.sort, (symbol,), nonlinear=nonlinear)
    term = _join(symbol.name, args, symbol.sort)
    return Term(term.text, symbol.sort, (symbol, *term.needs), term.bound, nonlinear=nonlinear or term.nonlinear)


def unknown(name: str, sort: Sort = "Int", low: int | None = None, high: int | None = None) -> Term:
    limits = [f"({op} {name} {integer(limit).text})" for op, limit in ((">=", low), ("<=", high)) if limit is not None]
    return use(Symbol(name, sort, axiom=f"(and {' '.join(limits)})" if limits else ""))


def parameter(name: str) -> Term:
    return Term(name, "Int", bound=frozenset([name]))


def digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=10).hexdigest()


def define(body: Term, parameters: tuple[str, ...], application: Application | None = None) -> Symbol:
    """Name a term by its content, so that equal terms from different translations share one name."""
    return Symbol(f"t{digest(f'{parameters}{body.text}')}", body.sort, parameters, body, application=application)


def named(term: Term, application: Application | None = None) -> Term:
    parameters = tuple(sorted(term.bound))
    return use(define(term, parameters, application), *map(parameter, parameters))


def _join(op: str, args: Iterable[Term], sort: Sort, nonlinear: bool = False) -> Term:
    texts, bound = [op], frozenset[str]()
    needs: list[Symbol] = []
    for arg in args:
        texts.append(arg.text)
        needs += arg.needs
        nonlinear = nonlinear or arg.nonlinear
        if arg.bound:
            bound |= arg.bound
    return Term(f"({' '.join(texts)})", sort, tuple(needs), bound, nonlinear=nonlinear)


def call(op: str, *args: Term | int) -> Term:
    terms = [arg if isinstance(arg, Term) else integer(arg) for arg in args]
    numbers = [term.number for term in terms if term.number is not None]
    if len(numbers) == len(terms) and (value := _ON_NUMBERS[op](*numbers)) is not None:
        return (YES if value else NO) if op in _CONDITIONS else integer(value)
    nonlinear = len(terms) - len(numbers) > 1 if op == "*" else op in ("div", "mod") and terms[1].number is None
    term = _join(op, terms, "Bool" if op in _CONDITIONS else terms[-1].sort, nonlinear)
    return named(term) if len(term.text) > _LONGEST else term


def negation(term: Term) -> Term:
    return NO if term is YES else YES if term is NO else call("not", term)


def _connect(op: str, terms: Iterable[Term], neutral: Term, deciding: Term) -> Term:
    kept = [term for term in terms if term is not neutral]
    if deciding in kept:
        return deciding
    return call(op, *kept) if len(kept) > 1 else kept[0] if kept else neutral


def both(*terms: Term) -> Term:
    return _connect("and", terms, YES, NO)


def either(*terms: Term) -> Term:
    return _connect("or", terms, NO, YES)


def implies(condition: Term, consequence: Term) -> Term:
    return either(negation(condition), consequence)


def choice(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition is YES or then.text == otherwise.text:
        return then
    return otherwise if condition is NO else call("ite", condition, then, otherwise)


def quantified(kind: str, variable: Term, body: Term, in_window: Term) -> Term:
    if variable.text not in body.bound:
        return body
    whole = replace(body, text=f"({kind} (({variable.text} Int)) {body.text})", bound=body.bound - variable.bound)
    each = " ".join(f"(let (({variable.text} {integer(value).text})) {body.text})" for value in WINDOW)
    instances = replace(whole, text=f"({'and' if kind == 'forall' else 'or'} {each})")
    parameters = tuple(sorted(whole.bound))
    return use(replace(define(whole, parameters), instances=(instances, in_window)), *map(parameter, parameters))


def listed(kind: str, variable: Term, body: Term, values: range) -> Term:
    """A quantifier as the list of its instances, where no other values can matter."""
    if variable.text not in body.bound:
        return body
    others = sorted(body.bound - variable.bound)
    instance = define(body, (variable.text, *others))
    join = both if kind == "forall" else either
    return join(*(use(instance, integer(value), *map(parameter, others)) for value in values))


_INDEX = parameter("i!")
# The length of a lemma's array, which has a cell at every index.
ENDLESS = Term("0", "Int")


def unknown_array(name: str, length: Term, low: int | None = None, high: int | None = None) -> Array:
    element = Symbol(name, "Int", ("i!",))
    if low is not None and high is not None:
        # Clamping keeps every element in its type without a quantified axiom.
        free = use(element, _INDEX)
        element = define(choice(both(call("<=", low, free), call("<=", free, high)), free, integer(0)), ("i!",))
    return Array(element, Symbol(f"{name}.sum", "Int", ("i!",)), length)


def _array(element: Term, prefix: Term, length: Term, origin: Array | None = None, *writes: Term) -> Array:
    distinct = tuple({each.text: each for each in writes}.values())
    return Array(define(element, ("i!",)), define(prefix, ("i!",)), length, origin, distinct)


def zeros(length: Term) -> Array:
    return _array(integer(0), integer(0), length)


def stored(array: Array, index: Term, value: Term) -> Array:
    change = choice(call(">", _INDEX, index), call("-", value, use(array.element, index)), integer(0))
    element = choice(call("=", _INDEX, index), value, use(array.element, _INDEX))
    prefix = call("+", use(array.prefix, _INDEX), change)
    return _array(element, prefix, array.length, array.origin or array, *array.writes, index)


def filled(array: Array, name: str, start: Term, stop: Term, value_at: Callable[[Term], Term]) -> Array:
    """The array with new elements over a range. Its sums are unknown ones, under this name."""
    inside = both(call("<=", start, _INDEX), call("<", _INDEX, stop))
    element = choice(inside, value_at(_INDEX), use(array.element, _INDEX))
    return Array(define(element, ("i!",)), Symbol(f"{name}.sum", "Int", ("i!",)), array.length)


def array_choice(condition: Term, then: Array, otherwise: Array) -> Array:
    if then is otherwise:
        return then
    element = choice(condition, use(then.element, _INDEX), use(otherwise.element, _INDEX))
    prefix = choice(condition, use(then.prefix, _INDEX), use(otherwise.prefix, _INDEX))
    if (origin := then.origin or then) is (otherwise.origin or otherwise):
        return _array(element, prefix, origin.length, origin, *then.writes, *otherwise.writes)
    return _array(element, prefix, choice(condition, then.length, otherwise.length))


def reach(terms: Iterable[Term], known: dict[str, Symbol]) -> list[Symbol]:
    """The symbols that these terms need and `known` lacks, each after those it needs. They are added to `known`."""
    found = []
    stack = [(symbol, False) for term in terms for symbol in term.needs]
    stack.reverse()
    while stack:
        symbol, ready = stack.pop()
        if symbol.name in known:
            continue
        if ready or symbol.body is None:
            known[symbol.name] = symbol
            found.append(symbol)
        else:
            stack.append((symbol, True))
            stack += [(need, False) for need in symbol.body.needs if need.name not in known]
    return found
