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
    # Whether the others give the goal.
    goal: Status


def recheck(
    prover: Prover, claims: Sequence[Claim], trusted: Sequence[Claim] = (), false: Collection[Claim] = ()
) -> Recheck:
    """Withdraw each claim that is `false` or fails an obligation, and each whose proof then does not go through."""
    given, deadline = dict.fromkeys([*trusted, *claims]), Deadline(budgets.PROOF)
    checks: dict[Claim | None, Check] = {}

    def check(claim: Claim | None) -> Check:
        """None stands for the goal."""
        if claim in false:
            return Check("fails")
        if claim is None:
            return patiently(lambda effort: prover.gives_goal(list(given), effort, deadline))
        own = deadline.within(budgets.RECHECKING_A_CLAIM)
        return patiently(lambda effort: prover.keeps(claim, list(given), effort, own))

    due = [None, *(claim for claim in claims if claim not in trusted)]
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
    goal: Status = "unknown" if None in unsure else checks[None].status
    return Recheck(frozenset(claims).difference(given), frozenset(filter(None, unsure)), goal)
