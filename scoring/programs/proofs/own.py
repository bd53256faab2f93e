"""Checks a file's own loop annotations, together with any other invariants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import SupportsFloat

from scoring import budgets
from scoring.assertions.scope import earlier
from scoring.assertions.tree import LogicFunction, Node, fold, make, num, split, with_args
from scoring.budgets import LIGHT, NORMAL, Deadline
from scoring.programs.form import OwnInvariant
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.prover import Proof, Prover
from scoring.solver.entailment import Status
from scoring.solver.queries import solve

_OUTSIDE = "outside "

Invariants = Mapping[int, Sequence[Node]]


@dataclass(frozen=True)
class OwnProof:
    proof: Proof
    # All that were checked together.
    invariants: Invariants
    # Whether each annotation holds on entry and is preserved, given all of them.
    statuses: Sequence[tuple[OwnInvariant, Status]]
    notices: Sequence[str]


def prove_own(prover: Prover, others: Invariants, seconds: SupportsFloat = budgets.PROOF) -> OwnProof:
    """An annotation that cannot be read leaves the proof unknown."""
    program, deadline = prover.program, Deadline(seconds)
    annotations = [*program.own_invariants, *program.own_frames]
    formulas = {each: each.formula for each in annotations if each.formula}

    def together() -> dict[int, list[Node]]:
        own = {loop: [formula for each, formula in formulas.items() if each.loop == loop] for loop in program.scopes}
        return {loop: [*own[loop], *others.get(loop, ())] for loop in own}

    def status_of(each: OwnInvariant, formula: Node) -> Status:
        claims = [Claim(loop, part) for loop, nodes in together().items() for node in nodes for part in split(node)]
        return prover.keeps(Claim(each.loop, formula), claims, NORMAL, deadline.within(budgets.ONE_CLAIM)).status

    def fails_with_values(each: OwnInvariant, formula: Node) -> bool:
        return status_of(each, make("==>", make("defined", formula), formula)) == "fails"

    statuses: dict[OwnInvariant, Status] = dict.fromkeys(annotations, "unknown")
    for each, formula in formulas.items():
        statuses[each] = status_of(each, formula)
        if statuses[each] != "holds" and (total := _reading_anywhere(formula)) != formula:
            formulas[each] = total
            status = status_of(each, total)
            # Where only a missing value was shown to break it, it has not been shown to fail.
            if status == "holds" or (
                status == "unknown" and statuses[each] == "fails" and not fails_with_values(each, formula)
            ):
                statuses[each] = status
            else:
                formulas[each] = formula
    proof = prover.prove(together(), deadline.left)
    if proof.entry == proof.preserved == "holds":
        statuses |= dict.fromkeys(formulas, "holds")
    if len(formulas) < len(statuses):
        proof = replace(proof, entry=_at_best_unknown(proof.entry), preserved=_at_best_unknown(proof.preserved))
    needed = {loop: [_as_written(each) for each in nodes] for loop, nodes in proof.needed.items()}
    return OwnProof(replace(proof, needed=needed), together(), list(statuses.items()), _notices(prover))


def _reading_anywhere(formula: Node) -> Node:
    """As in ACSL, where a read outside an array has some value, which stays. It has to hold whatever that is."""

    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        node = with_args(node, args)
        if node.op != "index" or node.size > 40:
            return node
        inside = make("&&", make("<=", num(0), args[1]), make("<", args[1], make("len", args[0])))
        array = (earlier(args[0].name) or [args[0].name])[0]
        return make("?:", inside, node, Node("call", (args[1],), LogicFunction(_OUTSIDE + array, (0,))))

    return fold(formula, rebuild)


def _as_written(formula: Node) -> Node:
    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        is_added = node.op == "?:" and args[2].op == "call" and args[2].function.name.startswith(_OUTSIDE)
        return args[1] if is_added else with_args(node, args)

    return fold(formula, rebuild)


def _at_best_unknown(status: Status) -> Status:
    return "fails" if status == "fails" else "unknown"


def _notices(prover: Prover) -> list[str]:
    program, found = prover.program, []
    if not program.own_invariants:
        found.append("The file has no loop invariant of its own.")
    for loop in program.scopes:
        ways = [each.point.path for each in prover.obligations.arrivals if each.loop == loop]
        if all(solve(path, effort=LIGHT).status == "unsat" for path in ways):
            found.append(f"No run reaches loop {loop}, so anything holds there. Check the preconditions.")
    return found
