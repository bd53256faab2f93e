"""Writes a Horn clause over integers alone. Each element of an array that it reads becomes a variable of its own."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

from scoring.assertions.translation.terms import Symbol, Term, reach
from scoring.detectors.spacer_terms import Untranslatable
from scoring.solver.queries import expressions

_MOST_READS, _MOST_LOOKUPS = 40, 150


class HornRule:
    def __init__(self, invariants: Iterable[Symbol]) -> None:
        self._symbols = {each.name: each for each in invariants}
        self._invariants = set(self._symbols)
        self._variables, self._lets, self._facts = ["(unused Int)"], list[str](), list[str]()
        # The name that stands for each use of a function, and among those for each read of an array.
        self._names: dict[tuple[str, ...], str] = {}
        self._reads: dict[tuple[str, str], str] = {}

    @property
    def indices(self) -> list[Term]:
        """Where the terms so far read arrays."""
        return [Term(index, "Int") for index in dict.fromkeys(index for _, index in self._reads)]

    def written(self, term: Term) -> str:
        for symbol in reach([term], self._symbols):
            if not symbol.parameters:
                self._introduce(symbol.name, symbol, {})
                self._facts.append(symbol.axiom)
        return self._without_functions(expressions(term.text)[0], {})

    def text(self, body: Iterable[str], head: str) -> str:
        same = (
            f"(=> (= {one[1]} {other[1]}) (= {self._reads[one]} {self._reads[other]}))"
            for one, other in combinations(self._reads, 2)
            if one[0] == other[0]
        )
        rule = f"(=> (and {' '.join([*body, *self._facts, *same])}) {head})"
        return f"(assert (forall ({''.join(self._variables)}) {''.join(self._lets)}{rule}{')' * len(self._lets)}))"

    def _introduce(self, name: str, symbol: Symbol, arguments: Mapping[str, str]) -> None:
        """A quantifier, or a function that Spacer does not know, may take any value."""
        if symbol.body is None or symbol.application or symbol.instances:
            self._variables.append(f"({name} {symbol.sort})")
        else:
            value = self._without_functions(expressions(symbol.body.text)[0], arguments)
            self._lets.append(f"(let (({name} {value})) ")

    def _without_functions(self, expression: Any, arguments: Mapping[str, str]) -> str:
        if isinstance(expression, str):
            return arguments.get(expression, expression)
        op, args = expression[0], [self._without_functions(each, arguments) for each in expression[1:]]
        if op not in self._symbols or op in self._invariants:
            return f"({op} {' '.join(args)})"
        if (op, *args) not in self._names:
            symbol, name = self._symbols[op], f"e!{len(self._names)}"
            self._names[op, *args] = name
            if symbol.body is None and len(args) == 1:
                self._reads[op, args[0]] = name
            if len(self._reads) > _MOST_READS or len(self._names) > _MOST_LOOKUPS:
                raise Untranslatable
            self._introduce(name, symbol, dict(zip(symbol.parameters, args, strict=True)))
        return self._names[op, *args]
