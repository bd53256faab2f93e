"""Implication between assertions at one loop, over every state that its columns allow."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from scoring import budgets
from scoring.assertions.evaluation import checker
from scoring.assertions.scope import Scope, State
from scoring.assertions.translation.logic import Meaning, assumed, broken, translate, unknown_value
from scoring.assertions.translation.terms import YES, Array, Term
from scoring.assertions.tree import Node, free_names
from scoring.budgets import LIGHT, NORMAL, Deadline
from scoring.solver.entailment import Entailment, H, by_parts, entail
from scoring.solver.queries import Answer, mentions, solve

Aliases = tuple[tuple[str, str], ...]


class _Unknowns:
    """A scope's columns as unknowns. Columns that a hypothesis makes equal arrays share one, as sums of them must."""

    def __init__(self, scope: Scope, aliases: Aliases) -> None:
        columns = {each.name: each for each in scope.columns}
        self.bindings = {each.name: unknown_value(f"c{place}", each) for place, each in enumerate(scope.columns)}
        for one, other in aliases:
            values = (self.bindings[one].value, self.bindings[other].value)
            equal = [name for name, each in self.bindings.items() if each.value in values]
            # Its elements lie in every one of their types.
            low = max((each for name in equal if (each := scope.column(name).low) is not None), default=None)
            high = min((each for name in equal if (each := scope.column(name).high) is not None), default=None)
            columns |= {name: replace(columns[name], low=low, high=high) for name in equal}
            shared = unknown_value(f"c{scope.positions[equal[0]]}", columns[equal[0]]).value
            self.bindings |= {name: Meaning(shared, self.bindings[name].defined) for name in equal}
        # The arrays whose elements are known to be small only because they equal another's.
        self.narrowed = {each.name for each in scope.columns if columns[each.name] != each}
        self.meanings = list(self.bindings.values())
        self.wanted = mentions(self.meanings)
        self.lengths = [each.value.length for each in self.meanings if isinstance(each.value, Array)]
        self.assumed = lru_cache(maxsize=512)(self._assumed)

    def _assumed(self, formula: Node) -> Term:
        return assumed(formula, self.bindings)


_unknowns = lru_cache(maxsize=256)(_Unknowns)


def _alias(formula: Node, scope: Scope) -> tuple[str, str] | None:
    if formula.op != "==" or any(arg.op != "var" for arg in formula.args):
        return None
    one, other = (arg.name for arg in formula.args)
    return (one, other) if scope.column(one).kind == "array" else None


def follows(
    scope: Scope,
    hypotheses: Sequence[H],
    formula: Node,
    *,
    effort: int = NORMAL,
    deadline: Deadline | None = None,
    at_once: bool = False,
) -> Entailment[H, State]:
    """Whether the hypotheses imply the formula: with the ones that do, or with a state that shows that they do not.

    `at_once` asks just one question, with all of the hypotheses, and seeks no such state.
    """
    aliases = {each: pair for each in hypotheses if (pair := _alias(each.formula, scope))}
    unknowns = _unknowns(scope, tuple(aliases.values()))
    holds = checker(formula, scope)
    deadline = deadline or Deadline(budgets.IMPLICATION)

    def check(part: Node) -> Entailment[H, State]:
        goal = broken(part, unknowns.bindings)

        if at_once:
            answer: Answer[State] = solve(
                [goal], [unknowns.assumed(each.formula) for each in hypotheses], effort=effort
            )
            return Entailment(
                "holds" if answer.status == "unsat" else "unknown", tuple(hypotheses[at] for at in answer.core)
            )

        def ask(chosen: Sequence[H]) -> Answer[State]:
            answer = solve(
                [goal],
                [unknowns.assumed(each.formula) for each in chosen],
                effort=effort,
                read=lambda model: model.state(unknowns.meanings),
                wanted=unknowns.wanted,
                lengths=unknowns.lengths,
            )
            spurious = answer.model is not None and not answer.exact and holds(answer.model) is not False
            return Answer("unknown") if spurious else answer

        return entail(hypotheses, ask, lambda state, each: checker(each.formula, scope)(state), effort, deadline)

    result = by_parts(formula, check)
    if result.status != "holds" or not aliases:
        return result
    named = free_names(formula).union(*(free_names(each.formula) for each in result.uses))
    # Sharing an array played a part only where the proof knows it by more than one name, or by another's type.
    arrays = Counter(id(unknowns.bindings[name].value) for name in (*named, *named & unknowns.narrowed))
    shared = [
        each
        for each, (name, _) in aliases.items()
        if each not in result.uses and arrays[id(unknowns.bindings[name].value)] > 1
    ]
    return Entailment("holds", (*result.uses, *shared))


def always_has_value(scope: Scope, formula: Node) -> bool:
    return translate(formula, _unknowns(scope, ()).bindings).defined is YES


def fewest(scope: Scope, hypotheses: Sequence[H], formula: Node, deadline: Deadline) -> tuple[H, ...]:
    """Of hypotheses that imply the formula, a few that still do."""
    kept = list(hypotheses)
    names = free_names(formula)
    # Those about other variables are the likeliest to be idle, and are tried all together first.
    strangers = [each for each in kept if not free_names(each.formula) <= names]
    for dropped in [strangers, *([each] for each in sorted(kept, key=lambda each: each not in strangers))]:
        rest = [each for each in kept if each not in dropped]
        if 0 < len(rest) < len(kept) and deadline.left:
            result = follows(scope, rest, formula, effort=LIGHT // 10, at_once=True)
            if result.status == "holds":
                kept = list(result.uses)
    return tuple(kept)
