"""Checks afresh what an earlier prover said of termination."""

from collections.abc import Sequence, Set

from scoring import budgets
from scoring.assertions.evaluation import checker
from scoring.budgets import Deadline
from scoring.judging.termination.arguments import Argument
from scoring.programs.proofs.prover import patiently
from scoring.programs.proofs.rechecking import Recheck
from scoring.programs.proofs.termination.divergence import inner_loops
from scoring.programs.proofs.termination.prover import TerminationProver
from scoring.programs.runs.repeating import reaches
from scoring.programs.runs.search import search_of
from scoring.solver.entailment import Status


def recheck_arguments(
    prover: TerminationProver, arguments: Sequence[Argument], ending: Set[int], invariants: Recheck
) -> dict[Argument, Status]:
    """`ending` are loops that have other measures. `invariants` is what checking those afresh has shown."""
    statuses: dict[Argument, Status] = {}

    def check(argument: Argument) -> Status:
        claim, witness, program = argument.claim, argument.witness, prover.program
        if any(each in invariants.withdrawn for each in argument.support):
            return "fails"
        if witness and not (
            checker(claim.condition, program.scopes[claim.loop])(witness.row.state)
            and reaches(search_of(program).interpreter, witness.inputs, [(claim.loop, witness.row.state)])
        ):
            return "fails"
        measures = {each.claim.loop: status for each, status in statuses.items() if each.claim.is_measure}
        kept = ending | {loop for loop, status in measures.items() if status != "fails"}
        deadline = Deadline(budgets.RECHECKING)
        status = patiently(lambda effort: prover.check(claim, argument.support, kept, effort, deadline)).status
        inner = () if claim.is_measure else inner_loops(program, claim.loop) - ending
        doubts = [
            *(x in invariants.unconfirmed for x in argument.support),
            *(measures.get(x) == "unknown" for x in inner),
        ]
        return "unknown" if any(doubts) else status

    for argument in sorted(arguments, key=lambda each: not each.claim.is_measure):
        statuses[argument] = check(argument)
    return statuses
