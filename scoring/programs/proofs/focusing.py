"""Proofs for a file that is written in ACSL's logic, where a few dozen quantified facts lead up to each obligation.

Asked about all of those at once, Z3 stalls. So they are taken apart from the path, and each try gives it only some:
those of the goal's own kind, then those about counts at just the value that the goal asks about, then lemmas too.
Nothing here finds a counterexample.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from scoring.assertions.translation.logic import Bindings, Meaning, assumed, broken, translate
from scoring.assertions.translation.terms import YES, Term, both, implies, negation, reach, use
from scoring.assertions.tree import (
    QUANTIFIERS,
    Node,
    all_of,
    is_quantified,
    make,
    split,
    substitute,
    var,
    walk,
    with_args,
)
from scoring.budgets import Deadline
from scoring.programs.form import Assert
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.lemmas import Lemmas
from scoring.programs.proofs.obligations import Arrival, Obligations, span_of
from scoring.programs.proofs.symbolic import Hazard
from scoring.solver.queries import Answer, solve

_MOST_WITNESSES, _DEEPEST, _LARGEST = 3, 12, 2_000


@dataclass(frozen=True)
class _Fact:
    formula: Node
    bindings: Bindings
    # Where the run has come by the place that states it.
    reached: Term = YES
    claim: Claim | None = None
    # True where it is only known not to be false.
    may_lack_value: bool = False

    @property
    def term(self) -> Term:
        if self.may_lack_value:
            return implies(self.reached, negation(translate(self.formula, self.bindings).fails))
        return implies(self.reached, assumed(self.formula, self.bindings))


class Focus:
    def __init__(self, obligations: Obligations) -> None:
        self.obligations, self.lemmas = obligations, Lemmas(obligations.program.lemmas)

    def proves(
        self, place: Arrival | Hazard, formula: Node | None, claims: Sequence[Claim], effort: int, deadline: Deadline
    ) -> tuple[Claim, ...] | None:
        """The claims that it took to show the formula on arrival, or else this part of the goal. None for no proof."""
        if isinstance(place, Arrival):
            values = place.columns
        elif isinstance(stated := self.obligations.program.code[place.position], Assert):
            formula, values = stated.condition, place.point.values
        if formula is None or (isinstance(place, Hazard) and place.broken.text != broken(formula, values).text):
            return None
        plain = [each for each in place.point.path if not any(symbol.instances for symbol in reach([each], {}))]
        facts, used = list(self._facts(place, claims)), dict[Claim, None]()
        for part in _parts(formula):
            goal = broken(_with_foralls(part), values)
            for chosen, share in self._tries(_Fact(part, values), goal, facts, deadline):
                fixed = [*place.point.turns, *plain, goal, *(each.term for each in chosen if not each.claim)]
                optional = [each for each in chosen if each.claim]
                answer: Answer[None] = solve(fixed, [each.term for each in optional], effort=effort // share)
                if answer.status == "unsat":
                    used |= dict.fromkeys(filter(None, (optional[at].claim for at in answer.core)))
                    break
                if not deadline.left:
                    return None
            else:
                return None
        return tuple(used)

    def _facts(self, place: Arrival | Hazard, claims: Sequence[Claim]) -> Iterator[_Fact]:
        """The claims at the heads on the way, and then what was assumed or asserted, latest first."""
        _, end = span_of(place, self.obligations.program.code)
        for cut in (self.obligations.cuts[head] for head in sorted(place.point.passed, reverse=True)):
            for claim in (each for each in claims if each.loop == cut.loop):
                yield from (_Fact(part, cut.columns, both(*cut.point.turns), claim) for part in _parts(claim.formula))
        procedures = self.obligations.program.procedures.values()
        start = max((each.entry for each in procedures if each.entry <= end), default=0)
        for position, condition, point in reversed(self.obligations.stated):
            if start <= position < end and point.passed <= place.point.passed:
                yield from (_Fact(part, point.values, both(*point.turns)) for part in _parts(condition))

    def _tries(
        self, wanted: _Fact, goal: Term, facts: list[_Fact], deadline: Deadline
    ) -> Iterator[tuple[list[_Fact], int]]:
        """Each with the share of the effort that it gets, as a divisor."""
        light = [each for each in facts if not _counts_every_value(each.formula)]
        witnesses = [use(each) for each in reach([goal], {}) if each.name.startswith("w!")][:_MOST_WITNESSES]
        is_counting = _counts_every_value(wanted.formula)
        heavy = [each for each in facts if is_counting and _counts_every_value(each.formula)]
        ground = [each for each in light if not is_quantified(each.formula)]
        if is_counting:
            yield [*ground, *_at(heavy, witnesses, _counts_every_value)], 4
        else:
            nested = [each for each in light if _is_nested(each.formula)]
            light += _at(nested, witnesses, _is_nested) if witnesses and _is_nested(wanted.formula) else []
            yield light, 2
        formulas = [(each.formula, each.bindings) for each in (wanted, *facts)]
        found = self.lemmas.instances(formulas, self.obligations.type_of, deadline) if self.lemmas else []
        helping = [_Fact(formula, values, may_lack_value=True) for formula, values in found]
        if is_counting:
            yield [*light, *_at([*heavy, *helping], witnesses, _counts_every_value)], 2
        elif easy := [each for each in helping if not _counts_every_value(each.formula)]:
            yield [*light, *easy], 2
        if any(_counts_every_value(each.formula) for each in facts):
            yield [*facts, *helping], 2


def _parts(formula: Node) -> list[Node]:
    """Its conjuncts, without one that only says that others have a value."""
    parts = dict.fromkeys(split(formula))
    return [each for each in parts if each.op != "defined" or not parts.keys() >= set(split(each.args[0]))]


@lru_cache(maxsize=1_024)
def _counts_every_value(formula: Node) -> bool:
    """Whether it has a quantifier over what is counted, as a permutation does."""
    bound = {var(node.name) for node in walk(formula) if node.op == "forall"}
    return any(node.op == "count" and node.args[3] in bound for node in walk(formula))


@lru_cache(maxsize=1_024)
def _is_nested(formula: Node) -> bool:
    """Whether it has a quantifier within one of the other kind. No read of an array tells Z3 what to try there."""
    quantifiers = (node for node in walk(formula) if node.op in QUANTIFIERS)
    return any(inner.op in QUANTIFIERS - {node.op} for node in quantifiers for inner in walk(node))


def _with_foralls(node: Node, depth: int = 0) -> Node:
    """With an outer `!\\exists` as a `\\forall`, which holds only if that does, and is false only if that is."""
    if node.op == "!" and node.args[0].op == "exists":
        inner = node.args[0].args[0]
        denied = make("==>", inner.args[0], make("!", inner.args[1])) if inner.op == "&&" else make("!", inner)
        return make("forall", denied, value=node.args[0].name)
    if node.op == "==>" and depth < _DEEPEST:
        return with_args(node, [node.args[0], _with_foralls(node.args[1], depth + 1)])
    return node


def _at(facts: Sequence[_Fact], witnesses: Sequence[Term], is_hard: Callable[[Node], bool]) -> Iterator[_Fact]:
    """What their hard quantifiers say of these values alone. A fact that still has one is left out."""
    names = {f"#w{place}": Meaning(each) for place, each in enumerate(witnesses)}

    def instance(node: Node, depth: int) -> Node:
        if depth > _DEEPEST or node.size > _LARGEST or not is_hard(node):
            return node
        if (node := _with_foralls(node)).op == "forall":
            return all_of(instance(substitute(node.args[0], {node.name: var(name)}), depth + 3) for name in names)
        if node.op in ("&&", "==>"):
            left = instance(node.args[0], depth + 1) if node.op == "&&" else node.args[0]
            return make(node.op, left, instance(node.args[1], depth + 1))
        return node

    for fact in facts:
        if not is_hard(formula := instance(fact.formula, 0)):
            yield replace(fact, formula=formula, bindings={**fact.bindings, **names}, may_lack_value=True)
