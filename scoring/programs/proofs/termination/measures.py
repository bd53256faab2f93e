"""Whether a measure falls at every step, with no help from the ranges of types that stand for unbounded integers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scoring.assertions.translation.logic import Bindings
from scoring.assertions.translation.terms import Array, Term
from scoring.assertions.tree import Node, fold, with_args
from scoring.budgets import Deadline
from scoring.integers import TYPES
from scoring.programs.form import Instruction, Program
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.obligations import Arrival, Obligations
from scoring.programs.proofs.prover import Check, Prover
from scoring.programs.proofs.termination.claims import TerminationClaim, does_not_fall
from scoring.programs.proofs.termination.descent import indirect_calls
from scoring.solver.entailment import every


def steps(obligations: Obligations, loop: int) -> Iterator[tuple[Bindings, Arrival]]:
    """Each way in which control comes round again: the columns that it set out with, and where it arrives."""
    for arrival in obligations.arrivals:
        if arrival.loop == loop and arrival.obligation == "preserved":
            yield obligations.cuts[arrival.head].columns, arrival
    if obligations.program.scopes[loop].is_recursive:
        yield from indirect_calls(obligations, loop)


def falls(
    prover: Prover, claim: TerminationClaim, hypotheses: Sequence[Claim], effort: int, deadline: Deadline
) -> Check:
    return every(
        prover.excludes(arrival, does_not_fall(claim.parts, before, arrival.columns), hypotheses, effort, deadline)
        for before, arrival in steps(prover.obligations, claim.loop)
    )


class _UnboundedInputs(Obligations):
    def any_value(self, name: str, *, is_input: bool, length: Term | None = None) -> Term | Array:
        return super().any_value(name, is_input=False, length=length)


def unbounded_prover(program: Program) -> Prover:
    """A prover for which an `int` or a `long` input may be any integer, and no overflow ends a run.

    Every real run is one of these, so what it proves is true. But it cannot prove `INT_MAX - x`.
    """
    if program.integers == "checked":
        program = replace(program, integers="math", code=tuple(map(_without_overflow, program.code)))
    return Prover(program, _UnboundedInputs(program))


def _without_overflow(instruction: Instruction) -> Instruction:
    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        return args[0] if node.op == "fit" and TYPES[node.name].signed else with_args(node, args)

    nodes = {name: fold(value, rebuild) for name, value in vars(instruction).items() if isinstance(value, Node)}
    return replace(instruction, **nodes)  # type: ignore[arg-type]
