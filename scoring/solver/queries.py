"""Asks Z3 whether terms can all be true. Only the `horn` detector talks to it in another way."""

import logging
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Generic, Literal, TypeVar

from scoring import budgets
from scoring.assertions.scope import Value
from scoring.assertions.translation import functions
from scoring.assertions.translation.logic import Meaning
from scoring.assertions.translation.terms import (
    NO,
    WINDOW,
    YES,
    Array,
    Symbol,
    Term,
    call,
    define,
    digest,
    integer,
    reach,
    use,
)
from scoring.budgets import NORMAL
from scoring.solver.process import Stopped, Z3Process

T = TypeVar("T")
log = logging.getLogger(__name__)

_LINEAR_CORRECTIONS, _NONLINEAR_CORRECTIONS = 12, 4
_REMEMBERED = 5_000
# Z3 tends to make an array as long as it may be, and every element has to be read, so short ones are sought first.
_ARRAY_LENGTHS = (4, 24, 128, 512, 2_000)

_EXPANDED = "(using-params simplify :som true :som_blowup 1000 :arith_lhs true :sort_sums true)"
_SUBSTITUTED = "simplify propagate-values solve-eqs"
# Polynomial identities vanish once equalities are substituted and products expanded, branch by branch.
_NONLINEAR_CHECKS = (
    f"(check-sat-using (then {_SUBSTITUTED} {_EXPANDED} smt))",
    f"(check-sat-using (then {_SUBSTITUTED} cofactor-term-ite {_EXPANDED} smt))",
)

# A reset leaves options as they are, so each use of the process gives all that the other changes.
_OPTIONS = "(set-option :produce-proofs false)(set-option :produce-unsat-cores {0})(set-option :model.completion {0})"


class _Solver(threading.local):
    """One thread's Z3."""

    def __init__(self) -> None:
        self.process: Z3Process | None = None
        self.takes_queries = False
        # Those with no model, since a crowd, and a class above all, brings the same questions again and again.
        self.answers: dict[str, Answer[Any]] = {}

    def running(self) -> Z3Process:
        if self.process is None or not self.process.usable:
            self.reset()
            self.process = Z3Process()
        return self.process

    def for_queries(self) -> Z3Process:
        process = self.running()
        if not self.takes_queries:
            process.ask(_OPTIONS.format("true") + "(push)", budgets.Z3_START)
            self.takes_queries = True
        return process

    def reset(self) -> None:
        self.takes_queries = False
        if self.process:
            self.process.reset()


_local = _Solver()


class Unreadable(Exception):
    """A model holds something that is too large to read, or is not a number."""


@dataclass(frozen=True)
class Answer(Generic[T]):
    status: Literal["sat", "unsat", "unknown"]
    # After `unsat`, the places of the optional terms that it took.
    core: tuple[int, ...] = ()
    # After `sat`, what `read` gave.
    model: T | None = None
    # False where a quantifier hides a function from `functions.corrections`, so that the model may be spurious.
    exact: bool = True
    # Whether the model needed a long array, which makes it slow to find, to read and to evaluate.
    large: bool = False


def expressions(text: str) -> list[Any]:
    """Z3's output as nested lists of words."""
    stack: list[list[Any]] = [[]]
    for word in re.findall(r"[()]|[^\s()]+", text):
        if word == "(":
            stack.append([])
        elif word == ")":
            stack[-2].append(stack.pop())
        else:
            stack[-1].append(word)
    return stack[0]


class Model:
    """The solver's current model. It can be read only during `solve`'s call of `read`."""

    def __init__(self, process: Z3Process, known: dict[str, Symbol]) -> None:
        self._process, self._known = process, known
        # A failure has several states, and most of their arrays are the same ones.
        self._arrays: dict[tuple[str, int], tuple[int, ...]] = {}

    @property
    def longest(self) -> int:
        """The length of the longest array that has been read."""
        return max((length for _, length in self._arrays), default=0)

    def values(self, terms: Sequence[Term]) -> list[int]:
        return self._get(_declare(terms, self._known), [term.text for term in terms])

    def _get(self, declarations: str, texts: Sequence[str]) -> list[int]:
        if not texts:
            return []
        answer = self._process.ask(f"{declarations}(get-value ({' '.join(texts)}))", budgets.Z3_READING)
        try:
            return [_literal(value) for _, value in expressions(answer)[0]]
        except (ValueError, TypeError) as error:
            raise Unreadable from error

    def state(self, meanings: Sequence[Meaning]) -> tuple[Value, ...]:
        terms = [each.value.length if isinstance(each.value, Array) else each.number for each in meanings]
        found = iter(self.values([*terms, *(each.defined for each in meanings if each.defined is not YES)]))
        numbers = [next(found) for _ in meanings]
        return tuple(
            self._value(each, number) if each.defined is YES or next(found) else None
            for each, number in zip(meanings, numbers, strict=True)
        )

    def _value(self, meaning: Meaning, number: int) -> Value:
        if not isinstance(meaning.value, Array):
            return number
        if number > _ARRAY_LENGTHS[-1]:
            raise Unreadable
        name = meaning.value.element.name
        if number and (name, number) not in self._arrays:
            declarations = _declare([use(meaning.value.element, integer(0))], self._known)
            self._arrays[name, number] = tuple(self._get(declarations, [f"({name} {k})" for k in range(number)]))
        return self._arrays.get((name, number), ())


def _literal(value: Any) -> int:
    if isinstance(value, list) and len(value) == 2 and value[0] == "-":
        return -int(value[1])
    return int(value == "true") if value in ("true", "false") else int(value)


def _declare(terms: Sequence[Term], known: dict[str, Symbol]) -> str:
    return "".join(symbol.command for symbol in reach(terms, known))


def _assert(terms: Sequence[Term], known: dict[str, Symbol]) -> str:
    return _declare(terms, known) + "".join(f"(assert {term.text})" for term in terms if term is not YES)


def _at_most(lengths: Sequence[Term], limit: int) -> list[Term]:
    return [call("<=", length, limit) for length in lengths]


def start_afresh() -> None:
    """Forget the earlier queries. Near its limit, Z3's answer depends on them."""
    _local.answers = {}
    _local.reset()


@contextmanager
def bare_z3() -> Iterator[Z3Process]:
    """This thread's Z3 as if just started. No query may be asked within the block."""
    _local.reset()
    try:
        process = _local.running()
        process.ask(_OPTIONS.format("false"), budgets.Z3_START)
        yield process
    finally:
        _local.reset()


def mentions(meanings: Sequence[Meaning]) -> list[Term]:
    """Terms that cover all that `Model.state` will ask about these values."""
    terms = [each.defined for each in meanings]
    for each in meanings:
        value = each.value
        terms += [value.length, use(value.element, integer(0))] if isinstance(value, Array) else [value]
    return terms


def solve(
    terms: Sequence[Term],
    optional: Sequence[Term] = (),
    *,
    effort: int = NORMAL,
    read: Callable[[Model], T] | None = None,
    wanted: Sequence[Term] = (),
    lengths: Sequence[Term] = (),
) -> Answer[T]:
    """Can `terms` and `optional` all hold?

    `wanted` covers what `read` will ask for. A model is sought in which the `lengths` are small enough to show.
    """
    if NO in terms:
        return Answer("unsat")
    try:
        query = _Query(terms, optional, wanted, effort)
        known, key = _local.answers, query.key(read is not None, lengths)
        answer = known.get(key) or query.answer(read, lengths)
    except (Stopped, Unreadable):
        return Answer("unknown")
    if answer.model is None:
        known[key] = answer
        if len(known) > _REMEMBERED:
            del known[next(iter(known))]
    return answer


def narrowed(terms: Sequence[Term], optional: Sequence[Term], effort: int) -> Sequence[int]:
    """The places of few optional terms that cannot hold with `terms`, given that all of them cannot.

    The core of a nonlinear query is all of them. Asked again with names, Z3 can often tell which it used.
    """
    with suppress(Stopped, Unreadable):
        query = _Query(terms, optional, (), effort, naming=True)
        if query.nonlinear and query.attempt() == "unsat" and len(core := query.core()) < len(optional):
            # A proof must not rest on how well Z3's tactics keep track of names.
            answer: Answer[None] = solve(terms, [optional[place] for place in core], effort=effort)
            if answer.status == "unsat":
                return [core[place] for place in answer.core]
    return range(len(optional))


class _Query:
    def __init__(
        self,
        terms: Sequence[Term],
        optional: Sequence[Term],
        wanted: Sequence[Term],
        effort: int,
        *,
        naming: bool = False,
    ) -> None:
        self.process, self.effort, self.optional, self.naming = _local.for_queries(), effort, optional, naming
        self.known: dict[str, Symbol] = {}
        self.symbols = reach([*terms, *optional, *wanted], self.known)
        self.uses = functions.ground_uses(self.symbols)
        self.exact = all(map(functions.is_checked, self.symbols))
        self.terms = [*terms, *functions.lemmas(self.uses)]
        self.nonlinear = any(term.nonlinear for term in (*self.terms, *optional))
        self.switches = " ".join(f"o!{place}" for place in range(len(optional)))
        self.unsent, self.branches = "", False

    def key(self, reads: bool, lengths: Sequence[Term]) -> str:
        """All that the answer depends on."""
        texts = [[term.text for term in terms] for terms in (self.terms, self.optional, lengths)]
        effort = self.effort, budgets.query_seconds(self.effort)
        return digest(repr([[symbol.command for symbol in self.symbols], texts, reads, effort]))

    def answer(self, read: Callable[[Model], T] | None, lengths: Sequence[Term]) -> Answer[T]:
        model, lengths = Model(self.process, self.known), [length for length in lengths if length.number is None]
        is_small = read is not None and self.small_model(lengths) == "sat"
        status = "sat" if is_small else self.attempt()
        if status == "unsat":
            return Answer("unsat", self.core())
        if read is None:
            return Answer("sat" if status == "sat" else "unknown", exact=self.exact)
        if status == "unknown" and self.uses:
            status = "sat" if self.attempt(list(functions.small_cases(self.uses))) == "sat" else "unknown"
        if status == "sat" and not is_small and max(model.values(lengths), default=0) > 8:
            shorter = (self.attempt(_at_most(lengths, limit)) for limit in _ARRAY_LENGTHS)
            status = "sat" if "sat" in shorter else "unknown"
        if status != "sat":
            return Answer("unknown")
        return Answer("sat", model=read(model), exact=self.exact, large=model.longest > _ARRAY_LENGTHS[1])

    def small_model(self, lengths: Sequence[Term]) -> str:
        """Z3 is poor at finding models of quantifiers. With every range held inside a small window, none is left."""
        quantifiers = [symbol.instances[1] for symbol in self.symbols if symbol.instances]
        if not quantifiers or any(each is NO or len(each.bound) > 2 for each in quantifiers):
            return "unknown"
        if any(len(symbol.parameters) > 2 for symbol in self.symbols):
            return "unknown"
        windows = [
            use(define(each, tuple(each.bound)), *map(integer, values))
            for each in quantifiers
            for values in product(WINDOW, repeat=len(each.bound))
        ]
        return self.attempt([*windows, *_at_most(lengths, WINDOW[-1])], expanded=True)

    def attempt(self, also: Sequence[Term] = (), *, expanded: bool = False) -> str:
        self.known.clear()
        self.known.update((symbol.name, symbol) for symbol in self.symbols)
        symbols = [
            replace(each, body=each.instances[0]) if expanded and each.instances else each for each in self.symbols
        ]
        # The last query is popped only now, so that one exchange does both.
        self.unsent = "(pop)(push)" + "".join(symbol.command for symbol in symbols)
        self.unsent += _assert([*self.terms, *also], self.known)
        if self.naming:
            self.unsent += "".join(f"(assert (! {term.text} :named o!{at}))" for at, term in enumerate(self.optional))
        elif self.nonlinear:
            # Equalities behind a switch could not be substituted. The price is that the core is all of them.
            self.unsent += _assert(self.optional, self.known)
        else:
            for place, term in enumerate(self.optional):
                self.unsent += f"(declare-const o!{place} Bool)(assert (=> o!{place} {term.text}))"
        return self.search()

    def search(self) -> str:
        for _ in range(_NONLINEAR_CORRECTIONS if self.nonlinear else _LINEAR_CORRECTIONS):
            status = self.check()
            if status != "sat" or not self.uses:
                return status
            corrections = functions.corrections(self.uses, Model(self.process, self.known).values)
            if not corrections:
                return "unknown" if corrections is None else "sat"
            self.unsent += _assert(corrections, self.known)
        return "unknown"

    def check(self) -> str:
        checks = _NONLINEAR_CHECKS if self.nonlinear else (f"(check-sat-assuming ({self.switches}))",)
        effort = self.effort // len(checks)
        self.branches |= "(ite " in self.unsent
        # With no branch to split, the second check would only repeat the first.
        for check in checks if self.branches else checks[:1]:
            question, self.unsent = f"{self.unsent}(set-option :rlimit {effort}){check}(set-option :rlimit 0)", ""
            status = self.process.ask(question, budgets.query_seconds(effort)).strip()
            if "(error" in status:
                # Z3 skips a command that it rejects and goes on, so nothing that it says after one can be trusted.
                log.debug("Z3 rejected a query: %s", status[:200])
                self.process.close()
                raise Stopped
            if status in ("sat", "unsat"):
                return status
        return "unknown"

    def core(self) -> tuple[int, ...]:
        if (self.nonlinear and not self.naming) or not self.optional:
            return tuple(range(len(self.optional)))
        core = expressions(self.process.ask("(get-unsat-core)", budgets.Z3_READING))[0]
        return tuple(sorted(int(word[2:]) for word in core))
