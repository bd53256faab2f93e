"""Checks exactly the measures and divergences that are given, with exactly the invariants that are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scoring import progress
from scoring.assertions.tree import Node, split
from scoring.judging.moves import Json, Termination
from scoring.judging.termination import showing
from scoring.judging.termination.arguments import Argument, termination_given
from scoring.judging.termination.examining import Examiner
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.prover import Prover
from scoring.programs.proofs.termination.claims import TerminationClaim
from scoring.programs.proofs.termination.prover import TerminationProver


@dataclass(frozen=True)
class TerminationProof:
    status: Termination
    arguments: list[Argument]
    # For each claim: its `loop`, `kind`, `text`, `status`, `reason` and `counterexample`.
    checks: list[Json]

    @property
    def measures(self) -> dict[int, Sequence[Node]]:
        """The parts of each loop's shortest, since Frama-C checks only a measure of one."""
        claims = sorted((each.claim for each in self.arguments if each.claim.is_measure), key=lambda x: -len(x.parts))
        return {claim.loop: claim.parts for claim in claims}

    def with_invariants(self, needed: Mapping[int, Sequence[Node]]) -> dict[int, list[Node]]:
        """These invariants, and those that the measures need."""
        support = [claim for each in self.arguments if each.claim.is_measure for claim in each.support]
        return {
            loop: list(dict.fromkeys([*nodes, *(each.formula for each in support if each.loop == loop)]))
            for loop, nodes in needed.items()
        }


def prove_termination(
    prover: Prover, invariants: Mapping[int, Sequence[Node]], claims: Sequence[TerminationClaim]
) -> TerminationProof:
    """An invariant helps only if it is inductive with the others."""
    examiner, scopes = Examiner(TerminationProver(Houdini(prover))), prover.program.scopes
    given = [Claim(loop, part) for loop, nodes in invariants.items() for node in nodes for part in split(node)]
    arguments, checks = list[Argument](), list[Json]()
    for claim in sorted(dict.fromkeys(claims), key=lambda each: not each.is_measure):
        progress.report(f"loop {claim.loop}: {claim.statement.kind}")
        result = examiner.examine(claim, given, {each.claim.loop for each in arguments if each.claim.is_measure})
        arguments += [result.argument] if result.argument else []
        shown = showing.shown_counterexample(claim, result, scopes)
        reason = "" if result.argument else showing.why_not(claim, result, shown, scopes[claim.loop])
        named = {"loop": claim.loop, "kind": claim.statement.kind, "text": claim.text}
        checks.append({**named, "status": result.status, "reason": reason, "counterexample": shown})
    return TerminationProof(termination_given(arguments, prover.program), arguments, checks)
