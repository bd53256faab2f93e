"""Proves what a machine proposes about termination, with the cheapest facts that will do."""

from collections.abc import Mapping, Sequence

from scoring import budgets
from scoring.budgets import LIGHT, Deadline
from scoring.detectors.protocol import Proposal
from scoring.errors import InvalidAssertion
from scoring.judging.termination.arguments import Argument, loaded_claim, stored_claim
from scoring.judging.termination.examining import Examiner
from scoring.programs.proofs.claims import Claim


def argue(
    examiner: Examiner,
    proposals: Sequence[Proposal],
    facts: Mapping[Claim, int],
    weight: int,
    earlier: Sequence[Argument],
) -> list[Argument]:
    """At most one argument a loop. `facts` are the proved ones, with their weights, and `weight` is the machine's."""
    deadline, found = Deadline(budgets.ARGUING), dict[int, tuple[int, Argument]]()
    tiers = sorted({weight, *(each for each in facts.values() if each > weight)}, reverse=True)
    for proposal in sorted(proposals, key=lambda each: not each.claim.is_measure):
        try:
            claim = loaded_claim(stored_claim(proposal.claim), examiner.program.scopes)
        except InvalidAssertion:
            continue
        arguments = (*earlier, *(argument for _, argument in found.values()))
        ending = {each.claim.loop for each in arguments if each.claim.is_measure}
        for tier in (each for each in tiers if claim.loop not in found or each < found[claim.loop][0]):
            given = [fact for fact, its_weight in facts.items() if its_weight <= tier]
            brief = deadline.within(budgets.ONE_PROPOSAL)
            argument = examiner.prove(claim, given, ending, brief, 2 * LIGHT, proposal.scripts).argument
            if argument is None:
                break
            found[claim.loop] = tier, argument
    return [argument for _, argument in found.values()]
