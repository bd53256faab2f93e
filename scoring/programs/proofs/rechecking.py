"""Checks afresh what an earlier prover called proved."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from scoring import budgets
from scoring.budgets import Deadline
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.prover import Check, Prover, patiently
from scoring.solver.entailment import Status


@dataclass(frozen=True)
class Recheck:
    withdrawn: frozenset[Claim]
    # Those that the solver can now neither prove nor fault, and those that rest on them.
    unconfirmed: frozenset[Claim]
    # Whether the goal's proof stands. None where there was none.
    goal: Status | None


def recheck(
    prover: Prover,
    claims: Sequence[Claim],
    *,
    proof: Sequence[Claim] | None,
    false: Collection[Claim],
    trusted: Sequence[Claim] = (),
) -> Recheck:
    """Withdraw each claim that is `false` or fails an obligation, and each whose proof then does not go through.

    `proof` is the claims that gave the goal, if any did.
    """
    given = dict.fromkeys([*trusted, *claims])
    checks: dict[Claim, Check] = {}

    def check(claim: Claim) -> Check:
        deadline = Deadline(budgets.RECHECKING)
        return (
            Check("fails")
            if claim in false
            else patiently(lambda effort: prover.keeps(claim, list(given), effort, deadline))
        )

    due = list(claims)
    while due:
        for claim in due:
            result, earlier = check(claim), checks.get(claim)
            lost_its_proof = earlier and earlier.status == "holds" and result.status == "unknown"
            checks[claim] = Check("fails") if lost_its_proof else result
        fallen = {claim for claim in given if claim in checks and checks[claim].status == "fails"}
        given = dict.fromkeys(claim for claim in given if claim not in fallen)
        due = [
            claim
            for claim, result in checks.items()
            if fallen and (result.status == "unknown" or (result.status == "holds" and fallen & set(result.uses)))
        ]
    unsure = {claim for claim, result in checks.items() if result.status == "unknown"}
    while more := {claim for claim, result in checks.items() if unsure & set(result.uses)} - unsure:
        unsure |= more
    goal: Status | None = None
    if proof is not None and all(claim in given for claim in proof):
        deadline = Deadline(budgets.RECHECKING)
        result = patiently(lambda effort: prover.gives_goal(proof, effort, deadline))
        goal = "unknown" if result.status == "holds" and unsure & set(result.uses) else result.status
    elif proof is not None:
        goal = "fails"
    return Recheck(frozenset(claims).difference(given), frozenset(unsure), goal)
