"""Does something follow from a pool of hypotheses, some of which are junk?

Two hard conjectures in the context can turn an instant proof into a timeout. So the solver starts with only the easy
hypotheses. A hard one is added when a model breaks it, and set aside when it stalls the solver.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Generic, Literal, Protocol, TypeVar

from scoring.assertions.tree import COMPARISONS, CONNECTIVES, QUANTIFIERS, Node, all_of, fold, split
from scoring.budgets import LIGHT, Deadline
from scoring.solver.queries import Answer

M = TypeVar("M")
Status = Literal["holds", "fails", "unknown"]

_ROUNDS, _MOST_LARGE_MODELS = 24, 3
_LINEAR = COMPARISONS | CONNECTIVES | {"int", "var", "true", "false", "+", "-", "neg", "~", "?:", "min", "max", "abs"}
_LINEAR |= {"index", "len", "defined", "cast"}
_LINEAR_BY_A_NUMBER = ("*", "/", "%", "&", ">>", "<<")


class Hardness(IntEnum):
    LINEAR = 0
    # A polynomial or function equality, which tends to be the very thing that a proof needs.
    EQUATION = 1
    QUANTIFIED = 2
    OTHER = 3


@lru_cache(maxsize=4_096)
def hardness(formula: Node) -> Hardness:
    def combine(node: Node, args: Sequence[Hardness]) -> Hardness:
        by_number = node.op in _LINEAR_BY_A_NUMBER and node.args[1].op == "int"
        if node.op in _LINEAR or by_number or (node.op == "*" and node.args[0].op == "int"):
            own = Hardness.LINEAR
        elif node.op in QUANTIFIERS:
            own = Hardness.QUANTIFIED
        else:
            own = Hardness.OTHER if node.op in ("/", "%") else Hardness.EQUATION
        worst = max([own, *args])
        return Hardness.OTHER if worst == Hardness.EQUATION and node.op in COMPARISONS - {"=="} else worst

    return Hardness.OTHER if formula.size > 400 else fold(formula, combine)


class Hypothesis(Protocol):
    @property
    def formula(self) -> Node: ...


H = TypeVar("H", bound=Hypothesis)


@dataclass(frozen=True)
class Entailment(Generic[H, M]):
    status: Status
    # Where it holds, the hypotheses that it took.
    uses: tuple[H, ...] = ()
    # Where it fails, a model that meets every hypothesis.
    model: M | None = None


def entail(
    hypotheses: Sequence[H],
    ask: Callable[[Sequence[H]], Answer[M]],
    meets: Callable[[M, H], bool | None],
    effort: int,
    deadline: Deadline,
) -> Entailment[H, M]:
    """`ask` seeks a counterexample under some hypotheses, with this effort, and `meets` evaluates one on it."""
    most_stalls = 6 if effort >= LIGHT else 2
    spare = sorted(hypotheses, key=lambda each: (hardness(each.formula), each.formula.size))
    active = [each for each in spare if hardness(each.formula) == Hardness.LINEAR]
    # A model can be harder to find than a proof. These are tried whole, once each, if the solver stalls.
    wholesale = [[each for each in spare if hardness(each.formula) <= most] for most in list(Hardness)[1:]]
    tried: set[frozenset[H]] = set()
    stalled, wanted = set[H](), list[H]()
    latest: H | None = None
    large = 0
    stalls: list[Answer[M]] = []

    def attempt(chosen: Sequence[H]) -> Answer[M]:
        tried.add(frozenset(chosen))
        answer: Answer[M] = ask(chosen) if deadline.left and len(stalls) < most_stalls else Answer("unknown")
        if answer.status == "unknown":
            stalls.append(answer)
        return answer

    for _ in range(_ROUNDS):
        chosen = active
        answer = attempt(chosen)
        if answer.status == "unknown":
            for many in wholesale:
                if answer.status == "unknown" and frozenset(many) not in tried:
                    chosen = many
                    answer = attempt(chosen)
        if answer.status == "unsat":
            return Entailment("holds", tuple(chosen[place] for place in answer.core))
        if answer.model is not None:
            # Where evaluation cannot tell, an exact model is trusted about the hypotheses that it was asked to meet.
            trusted = set(chosen) if answer.exact else set()
            wanted = [each for each in spare if each not in trusted and not meets(answer.model, each)]
            if not wanted:
                return Entailment("fails", model=answer.model)
            if (large := large + answer.large) >= _MOST_LARGE_MODELS:
                # At this size one hypothesis at a time takes too long. All at once may still give a proof.
                answer = attempt(spare)
                if answer.status == "unsat":
                    return Entailment("holds", tuple(spare[place] for place in answer.core))
                if answer.model is not None and all(meets(answer.model, each) for each in spare):
                    return Entailment("fails", model=answer.model)
                break
        elif latest is not None:
            stalled.add(latest)
            active = active[:-1]
        elif active:
            # Even linear junk can stall the solver, so start again from nothing.
            active = []
            continue
        latest = next((each for each in wanted if each not in stalled and each not in active), None)
        if latest is None:
            break
        active = [*active, latest]
    return Entailment("unknown")


def every(checks: Iterable[Entailment[H, M]]) -> Entailment[H, M]:
    """All of several checks. They are run only until one fails."""
    uses: dict[H, None] = {}
    status: Status = "holds"
    for result in checks:
        if result.status == "fails":
            return result
        if result.status == "unknown":
            status = "unknown"
        uses.update(dict.fromkeys(result.uses))
    return Entailment(status, tuple(uses))


def by_parts(formula: Node, check: Callable[[Node], Entailment[H, M]]) -> Entailment[H, M]:
    """Check a conjunction's easy parts in one go, and each hard part alone."""
    parts = dict.fromkeys(split(formula))
    easy = [part for part in parts if hardness(part) == Hardness.LINEAR]
    hard = [part for part in parts if hardness(part) != Hardness.LINEAR]
    return every(map(check, [all_of(easy), *hard] if easy else hard))
