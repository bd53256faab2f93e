"""Patterns of updates, each with what such a pass leaves as it was."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from scoring.assertions.fitting import read
from scoring.assertions.scope import Column, Scope
from scoring.assertions.tree import Node, free_names, make, substitute, var
from scoring.detectors.relations.expansion import Expansion, Factors, expand
from scoring.detectors.relations.passes import Pass

Case = Mapping[str, Node]


@dataclass(frozen=True)
class Recognized:
    # The column that each of the recognizer's variables and arrays stands for.
    columns: Mapping[str, str]
    parameters: Mapping[str, Expansion]

    def fill(self, pattern: Node, entry: Mapping[str, Node] | None = None) -> Node:
        """The pattern in the loop's own terms. `x0` becomes what `entry` has for x's column."""
        replacements = {own: var(name) for own, name in self.columns.items()}
        replacements |= {f"{own}0": entry[name] for own, name in self.columns.items() if entry and name in entry}
        return substitute(pattern, replacements | {own: value.node for own, value in self.parameters.items()})

    def expanded(self, pattern: Node) -> Expansion:
        return expand(self.fill(pattern), whole_division=False)


@dataclass(frozen=True, eq=False)
class Recognizer:
    name: str
    cases: tuple[Case, ...]
    arrays: tuple[str, ...]
    may_be_zero: frozenset[str]
    requires: Node | None
    # One of these two: a polynomial that keeps its value, or a claim about now and the loop's entry.
    conserves: Node | None
    relates: Node | None

    def matches(
        self, step: Pass, integers: Sequence[str], arrays: Sequence[str], steady: Collection[str]
    ) -> list[Recognized]:
        """Every way to read a pass as one of the cases. Parameters may speak only of `steady` columns."""
        found = []
        for case in self.cases:
            choices = [(own, arrays) for own in self.arrays] + [(own, integers) for own in case]
            for match in self._extend(Recognized({}, {}), choices, case, step, steady):
                if self.requires is None or not match.expanded(make("-", *self.requires.args)).terms:
                    found.append(match)
        return found

    def _extend(
        self,
        match: Recognized,
        choices: Sequence[tuple[str, Sequence[str]]],
        case: Case,
        step: Pass,
        steady: Collection[str],
    ) -> Iterator[Recognized]:
        """Bind one more name, and test each update as soon as all the names in it are bound."""
        if not choices:
            yield match
            return
        (own, candidates), *later = choices
        unbound = {name for name, _ in later}
        due = [
            target
            for target, pattern in case.items()
            if own in (names := _names(pattern) | {target}) and not names & unbound
        ]
        for name in candidates:
            if name in match.columns.values():
                continue
            columns, parameters = {**match.columns, own: name}, dict(match.parameters)
            if all(self._fits(target, case[target], columns, parameters, step, steady) for target in due):
                yield from self._extend(Recognized(columns, parameters), later, case, step, steady)

    def _fits(
        self,
        target: str,
        pattern: Node,
        columns: Mapping[str, str],
        parameters: dict[str, Expansion],
        step: Pass,
        steady: Collection[str],
    ) -> bool:
        """Compare coefficient by coefficient, and note in `parameters` what each must be."""
        bound = frozenset(columns.values())
        wanted = _coefficients(_instance(pattern, tuple(columns.items())), bound)
        actual = _coefficients(step.get(columns[target]) or Expansion.atom(var(columns[target])), bound)
        if actual.keys() - wanted.keys():
            return False
        for factors, expected in wanted.items():
            value = actual.get(factors, Expansion.number(0))
            if expected.constant is not None:
                if value != expected:
                    return False
                continue
            [((placeholder,), scale)] = expected.terms.items()
            own, value = placeholder.name.removeprefix("$"), value.scaled(1 / scale)
            if not all(name in steady for name in value.names) or parameters.setdefault(own, value) != value:
                return False
            if not value.terms and own not in self.may_be_zero:
                return False
        return True


_names = lru_cache(maxsize=512)(free_names)


@lru_cache(maxsize=4096)
def _instance(pattern: Node, columns: tuple[tuple[str, str], ...]) -> Expansion:
    """The pattern over these columns. A parameter is marked, so that it is never taken for a column."""
    replacements = {own: var(f"${own}") for own in _names(pattern)} | {own: var(name) for own, name in columns}
    return expand(substitute(pattern, replacements), whole_division=False)


def _coefficients(expansion: Expansion, bound: frozenset[str]) -> dict[Factors, Expansion]:
    """For each product of the bound columns, what multiplies it."""
    groups: dict[Factors, dict[Factors, Any]] = {}
    for factors, weight in expansion.terms.items():
        own = tuple(factor for factor in factors if _names(factor) & bound)
        groups.setdefault(own, {})[tuple(factor for factor in factors if factor not in own)] = weight
    return {own: Expansion(terms) for own, terms in groups.items()}


@cache
def recognizers() -> tuple[Recognizer, ...]:
    text = files(__package__).joinpath("recognizers.toml").read_text(encoding="utf-8")
    return tuple(_recognizer(entry) for entry in tomllib.loads(text)["recognizer"])


def _recognizer(entry: Mapping[str, Any]) -> Recognizer:
    arrays = tuple(entry.get("arrays", ()))

    def formula(text: str) -> Node:
        names = dict.fromkeys(re.findall(r"\b[a-z]0?\b", text))
        return read(text, Scope(tuple(Column(name, "array" if name in arrays else "integer") for name in names)))

    def term(text: str) -> Node:
        return formula(f"({text}) == 0").args[0]

    return Recognizer(
        entry["name"],
        tuple({own: term(text) for own, text in case.items()} for case in entry["cases"]),
        arrays,
        frozenset(entry.get("may_be_zero", ())),
        formula(entry["requires"]) if "requires" in entry else None,
        term(entry["conserves"]) if "conserves" in entry else None,
        formula(entry["relates"]) if "relates" in entry else None,
    )
