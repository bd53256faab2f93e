"""Recursive logic functions. Each is unknown to the solver, which is given its definition at the operands in use.

The front end has shown the recursion to end, so some function meets all of these equations. Where the body has no
value, as when it reads outside an array, nothing is said.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from scoring.assertions import operations
from scoring.assertions.evaluation import compiled_body
from scoring.assertions.recursion import values_of
from scoring.assertions.translation.terms import (
    Application,
    Array,
    Symbol,
    Term,
    both,
    call,
    digest,
    implies,
    integer,
    named,
    use,
)
from scoring.assertions.tree import LogicFunction

Operand = Term | Array
# Gives the body's value at these operands, and the condition under which it has one.
Translate = Callable[[LogicFunction, Sequence[Operand]], tuple[Term, Term]]

# A model with a longer array, or that takes more calls, is not checked.
_LONGEST, _MOST_CALLS = 80, 200


@dataclass(frozen=True, eq=False)
class Call:
    function: LogicFunction
    operands: tuple[Operand, ...]
    translate: Translate

    @property
    def numbers(self) -> tuple[Term, ...]:
        return tuple(each for each in self.operands if isinstance(each, Term))

    @property
    def arrays(self) -> list[Array]:
        return [each for each in self.operands if isinstance(each, Array)]

    @property
    def raw(self) -> Term:
        """There is one unknown function for each choice of arrays."""
        name = digest(f"{self.function}{[(each.element.name, each.length.text) for each in self.arrays]}")
        return use(Symbol(f"r.{name}", "Int", tuple(f"p{place}" for place in range(len(self.numbers)))), *self.numbers)

    @property
    def term(self) -> Term:
        return named(self.raw, Application("call", self.numbers, call=self))

    def unfolded(self) -> Term:
        if self.function.body is None:
            return both(call("<=", 0, self.raw), call("<=", self.raw, 1)) if self.function.is_predicate else both()
        value, defined = self.translate(self.function, self.operands)
        return implies(defined, call("=", self.raw, value))

    def corrections(self, values: Callable[[Sequence[Term]], list[Any]]) -> list[Term] | None:
        """True lemmas that settle its value in a model. None where that cannot be worked out."""
        if self.function.body is None or max(values([each.length for each in self.arrays]), default=0) > _LONGEST:
            return None
        read = [_cells(each, values([each.length])[0]) if isinstance(each, Array) else [each] for each in self.operands]
        found = [values(terms) for terms in read]
        given = [each[:-1] if isinstance(of, Array) else each[0] for of, each in zip(self.operands, found, strict=True)]
        try:
            cost = self.function.body.size
            calls = values_of(compiled_body(self.function), cost, operations.Fuel(), tuple(given))
        except operations.TooLarge:
            return None
        here = (
            call("=", *pair) for terms, each in zip(read, found, strict=True) for pair in zip(terms, each, strict=True)
        )
        settled = implies(both(*here), call("=", self.raw, calls[-1][1]))
        if values([settled])[0]:
            return []
        arrays = {id(each): of for of, each in zip(self.operands, given, strict=True) if isinstance(of, Array)}
        steps = (
            tuple(integer(int(each)) if isinstance(each, int) else arrays[id(each)] for each in operands)
            for operands, _ in calls[-_MOST_CALLS:]
        )
        return [both(settled, *(Call(self.function, each, self.translate).unfolded() for each in steps))]


def _cells(array: Array, length: int) -> list[Term]:
    return [*(use(array.element, integer(k)) for k in range(length)), array.length]
