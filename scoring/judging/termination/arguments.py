"""A proof that a loop ends, or that it need not, and how one is stored."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.assertions.scope import Scope
from scoring.assertions.statements import read_statement
from scoring.judging.moves import Json, Termination, tuples
from scoring.level import Inputs, Row
from scoring.programs.form import Program
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.termination.claims import TerminationClaim


@dataclass(frozen=True)
class Witness:
    """A real state from which a loop diverges, and all the inputs that lead there."""

    row: Row
    inputs: Inputs


@dataclass(frozen=True)
class Argument:
    claim: TerminationClaim
    # The invariants that it rests on, which are inductive together.
    support: tuple[Claim, ...] = ()
    witness: Witness | None = None
    # The machine that found it, if one did.
    detector: str = ""


def termination_given(arguments: Collection[Argument], program: Program) -> Termination:
    if not all(each.claim.is_measure for each in arguments):
        return "refuted"
    wanted = {number for number, scope in program.scopes.items() if scope.comes_round}
    return "proved" if wanted <= {each.claim.loop for each in arguments} and not program.spins else "open"


def stored_claim(claim: TerminationClaim) -> tuple[int, str]:
    return claim.loop, claim.statement.stored


def loaded_claim(stored: tuple[int, str], scopes: Mapping[int, Scope]) -> TerminationClaim:
    loop, text = stored
    return TerminationClaim(loop, read_statement(text, scopes[loop], limited=False))


def stored_argument(argument: Argument) -> Json:
    witness = argument.witness
    return {
        "claim": stored_claim(argument.claim),
        "support": [[each.loop, to_c(each.formula)] for each in argument.support],
        "witness": witness and [witness.row.state, witness.row.iteration, witness.inputs],
        "detector": argument.detector,
    }


def loaded_argument(stored: Json, scopes: Mapping[int, Scope]) -> Argument:
    witness = None
    if stored["witness"]:
        state, iteration, inputs = tuples(stored["witness"])
        witness = Witness(Row(state, 0, iteration), inputs)
    support = tuple(Claim(loop, read(text, scopes[loop], limited=False)) for loop, text in stored["support"])
    return Argument(loaded_claim(stored["claim"], scopes), support, witness, stored["detector"])
