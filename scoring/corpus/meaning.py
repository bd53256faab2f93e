"""What shape cannot see: assertions that always hold, never hold, or repeat an earlier one."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

from scoring.assertions.translation.logic import Meaning, translate
from scoring.assertions.translation.terms import negation, unknown
from scoring.assertions.tree import Node, fold, make, num, var, with_args
from scoring.budgets import LIGHT
from scoring.corpus.entries import CorpusEntry
from scoring.corpus.fingerprints import fingerprint
from scoring.solver.queries import solve

# A corpus has no memory and no types, so these have values that nothing is known about.
OPAQUE = frozenset({"var", "deref", "field", "index", "sizeof", "valid"})
SMALL = 40


class Meanings:
    def __init__(self) -> None:
        self._first: dict[int, str] = {}

    def judge(self, tree: Node, entry: CorpusEntry) -> tuple[str, str]:
        """The verdict and, for a repeat, the place of the assertion that it repeats."""
        formula, unknowns = _abstracted(tree)
        verdict = (_remembered_truth if formula.size <= SMALL else _truth)(formula, unknowns)
        if verdict in ("tautology", "contradiction"):
            return verdict, ""
        key = fingerprint(tree, f"{entry.kind}:{entry.point}")
        if key in self._first:
            return "repeat", self._first[key]
        if key is not None:
            self._first[key] = entry.place
        return verdict, ""


def _abstracted(tree: Node) -> tuple[Node, int]:
    """The tree as arithmetic on unknowns, and how many it has. Parts share an unknown only if they are written alike.

    Every real state gives the unknowns some values, so what holds for all their values holds of all real states.
    """
    unknowns: dict[Hashable, Node] = {}

    def combine(node: Node, args: Sequence[Node]) -> Node:
        if node.op == "null":
            return num(0)
        key: Hashable
        if node.op in ("const", "error"):
            key = object()
        elif node.op == "valid":
            # A pointer's offsets without values are taken for its usual extent, the same in each mention. That is what
            # makes `FValid p (Const) (Const)` or its negation, as in Figure 10 of the thesis, a tautology.
            offsets = zip(node.args[1:], args[1:], strict=True)
            key = (node.op, args[0], *(None if written.op == "const" else arg for written, arg in offsets))
        elif node.op in OPAQUE:
            key = (node.op, node.value, *args)
        else:
            return with_args(node, args)
        stand_in = unknowns.setdefault(key, var(f"u{len(unknowns)}"))
        return make("!=", stand_in, 0) if node.op == "valid" else stand_in

    return fold(tree, combine), len(unknowns)


def _truth(formula: Node, unknowns: int) -> str:
    names = (f"u{number}" for number in range(unknowns))
    holds = translate(formula, {name: Meaning(unknown(name)) for name in names}).holds
    can_fail = solve([negation(holds)], effort=LIGHT).status
    if can_fail == "unsat":
        return "tautology"
    can_hold = solve([holds], effort=LIGHT).status
    if can_hold == "unsat":
        return "contradiction"
    return "contingent" if can_fail == can_hold == "sat" else "undecided"


_remembered_truth = lru_cache(4096)(_truth)
