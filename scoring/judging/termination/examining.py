"""Proves one claim about termination, or seeks the real pass that breaks it."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, takewhile
from typing import Literal

from scoring import budgets
from scoring.assertions.evaluation import checker
from scoring.budgets import NORMAL, Deadline
from scoring.judging.explaining import Explanation
from scoring.judging.moves import Json
from scoring.judging.termination.arguments import Argument, Witness
from scoring.level import Row, SampledLevel
from scoring.programs.form import Script
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.failures import Failure
from scoring.programs.proofs.termination.claims import TerminationClaim, fall_checker
from scoring.programs.proofs.termination.divergence import inner_loops, must_leave
from scoring.programs.proofs.termination.prover import TerminationProver
from scoring.programs.runs.passes import RealPass, Replay, never_met, pass_leaving, pass_not_lowering
from scoring.programs.runs.repeating import script_of
from scoring.programs.runs.search import search_of
from scoring.solver.entailment import Status

_MOST_REPLAYS = 3


@dataclass(frozen=True)
class Examination:
    status: Status
    # Where it holds.
    argument: Argument | None = None
    # Where it fails: a real pass that breaks it, or else a pass that the invariants do not exclude.
    broken: RealPass | None = None
    failure: Failure | None = None
    # What a claim that no run breaks is short of, where that is not just an invariant.
    lacks: Literal["", "a bound", "a run", "an inner measure"] = ""
    # For a measure's failure, the trees of its paths.
    paths: Sequence[Json] = ()


class Examiner:
    """The rows of a `level`, and the `witnesses` that are known, spare it some searching."""

    def __init__(
        self, prover: TerminationProver, level: SampledLevel | None = None, witnesses: Sequence[Argument] = ()
    ) -> None:
        self.prover, self.program, self.level, self.witnesses = prover, prover.program, level, witnesses

    def examine(self, claim: TerminationClaim, invariants: Sequence[Claim], ending: Set[int]) -> Examination:
        result = self.explained(claim, invariants, ending, Deadline(budgets.TERMINATION))
        if result.argument or result.lacks == "a run":
            return result
        broken = self._breaking(claim, result.failure)
        if broken:
            return Examination("fails", broken=broken)
        if claim.is_measure and result.failure:
            explanation = Explanation(self.prover.unbounded.prover, invariants)
            return replace(result, paths=explanation.paths_of_measure(claim, result.failure))
        return result

    def prove(
        self,
        claim: TerminationClaim,
        invariants: Sequence[Claim],
        ending: Set[int],
        deadline: Deadline,
        effort: int = NORMAL,
        scripts: Sequence[Script] = (),
    ) -> Examination:
        """`scripts` are inputs that may lead to where it diverges."""
        result = self.prover.check(claim, invariants, ending, effort, deadline)
        if result.status != "holds":
            return Examination(result.status, failure=result.model)
        if claim.is_measure:
            return Examination("holds", Argument(claim, result.uses))
        witness = self.witness(claim, scripts)
        if witness is None:
            return Examination("unknown", lacks="a run")
        return Examination("holds", Argument(claim, result.uses, witness))

    def explained(
        self, claim: TerminationClaim, invariants: Sequence[Claim], ending: Set[int], deadline: Deadline
    ) -> Examination:
        """As `prove`, and with what a claim that fails `lacks`."""
        result = self.prove(claim, invariants, ending, deadline)
        if result.failure is None:
            return result
        if claim.is_measure and self.prover.rests_on_ranges(claim, invariants, Deadline(budgets.ONLY_BY_RANGES)):
            return replace(result, lacks="a bound")
        if not claim.is_measure and not inner_loops(self.program, claim.loop) <= ending:
            return replace(result, lacks="an inner measure")
        return result

    def witness(self, claim: TerminationClaim, scripts: Sequence[Script] = ()) -> Witness | None:
        inside, deadline = checker(claim.condition, self.program.scopes[claim.loop]), Deadline(budgets.BREAKING_RUN)
        for row, _ in self._rows(claim.loop, deadline):
            if self.level and inside(row.state):
                return Witness(row, self.level.inputs[row.run])
        for known in self.witnesses:
            if known.claim.loop == claim.loop and known.witness and inside(known.witness.row.state):
                return known.witness
        run = search_of(self.program).breaking(never_met(claim), scripts, deadline)
        return Witness(run.caught[1], run.inputs) if run and run.caught else None

    def _rows(self, loop: int, deadline: Deadline) -> Iterator[tuple[Row, Row | None]]:
        """Each known row, with the next if that seems to be one pass later. Only a replay can tell for sure."""
        rows = self.level.loop(loop).rows if self.level else ()
        for row, later in takewhile(lambda _: deadline.left, zip(rows, [*rows[1:], None], strict=False)):
            yield row, later if later and (later.run, later.iteration) == (row.run, row.iteration + 1) else None

    def _breaking(self, claim: TerminationClaim, failure: Failure | None) -> RealPass | None:
        search, deadline = search_of(self.program), Deadline(budgets.BREAKING_RUN)
        scope, rows = self.program.scopes[claim.loop], self._rows(claim.loop, deadline.within(budgets.SUSPECT_ROWS))
        if claim.is_measure:
            falls = fall_checker(claim.parts, scope)
            doubted = (row for row, later in rows if later and falls(row.state, later.state) is False)
        else:
            inside = checker(claim.condition, scope)
            doubted = (row for row, later in rows if inside(row.state) and not (later and inside(later.state)))
        replays = [
            Replay(script_of(search.interpreter, self.level.inputs[row.run]), row.iteration)
            for row in islice(doubted, _MOST_REPLAYS)
            if self.level
        ]
        if claim.is_measure:
            return pass_not_lowering(search, claim, replays, [failure.inputs] if failure else [], deadline)
        certain = partial(must_leave, self.prover.real.prover.obligations, claim)
        return pass_leaving(
            search, claim, certain, replays, failure.state_at(claim.loop) if failure else None, deadline
        )
