"""Takes an unbroken assertion to the prover, and follows up whatever its arrival proves."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from scoring import budgets
from scoring.assertions.tree import split
from scoring.budgets import LIGHT, NORMAL, Deadline, OutOfTime
from scoring.judging import reasons
from scoring.judging.display import MOST_INPUTS, shown_failure
from scoring.judging.evidence import Sighting
from scoring.judging.implication import follows
from scoring.judging.moves import Judgement, Move, Payment
from scoring.judging.points.worth import bonus
from scoring.judging.pool import Waiting, key
from scoring.judging.position import Position
from scoring.judging.screening import Entry, Screen, waiting_key
from scoring.judging.turn import Turn
from scoring.programs.form import Program
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.failures import Failure
from scoring.programs.proofs.prover import Prover
from scoring.programs.runs.search import Search
from scoring.solver.entailment import Hardness, Status, hardness


@lru_cache(maxsize=64)
def _search(program: Program) -> Search:
    return Search(program)


class Proving:
    """`past` is the game that is being replayed, if any. What it had proved by a move is proved by that move again."""

    def __init__(self, position: Position, screen: Screen, prover: Prover, past: Position | None) -> None:
        self.position, self.pool, self.screen, self.prover, self.past = position, position.pool, screen, prover, past

    def add_helper(self, turn: Turn, move: Move, claim: Claim, judgement: Judgement) -> None:
        """A `detectable` or `duplicate` assertion can be inductive where the facts that imply it are not."""
        if self.pool.proved.get(claim) and claim not in self.position.puzzle.unproved:
            # A helper that was proved and is now judged again. With no entry, its claim would pass for a fact.
            if all(each.claim != claim for each in self.position.entries.values()):
                turn.enter(Entry(move, claim, "proved", judgement))
        elif not judgement.proved and claim not in self.pool.waiting and not self._restates_facts(claim, judgement):
            self.pool.waiting[claim] = Waiting(None)
            turn.wait(Entry(move, claim, "helper", judgement))
            self._settle(
                turn, claim, Deadline(budgets.RETRYING_FOR_HELPER if self._prized() else budgets.RETRYING_FOR_NOTHING)
            )

    def _restates_facts(self, claim: Claim, judgement: Judgement) -> bool:
        """Whether it plainly says no less than the waiting facts that imply it, and so can prove only what they can."""
        facts = [each for each in self.pool.waiting if key(each) in judgement.rests_on]
        if not facts or len(facts) < len(judgement.rests_on):
            return False
        scope, parts = self.prover.program.scopes[claim.loop], split(claim.formula)
        # Two ways to quantify one thing can be far apart for the solver, so those must match as written.
        plain = [Claim(claim.loop, part) for part in parts if hardness(part) != Hardness.QUANTIFIED]
        return all(
            set(split(each.formula)) <= set(parts)
            or follows(scope, plain, each.formula, effort=LIGHT // 10, at_once=True).status == "holds"
            for each in facts
        )

    def add_new(self, turn: Turn, move: Move, claim: Claim, judgement: Judgement) -> None:
        statuses: dict[str, Status] = {"entry": "holds", "preserved": "holds"}
        failures: list[Failure] = []
        if claim not in self.pool.proved and not self._was_proved(claim):
            for obligation, seconds in (("entry", budgets.ENTRY), ("preserved", budgets.PRESERVED)):
                result = self.prover.keeps(
                    claim, list(self.pool.proved), NORMAL, Deadline(seconds), [obligation], for_people=True
                )
                statuses[obligation] = result.status
                failures += filter(None, [result.model])
        if set(statuses.values()) == {"holds"}:
            self.pool.mark_proved([claim], self.position.now)
        elif self._found_false(turn, move, claim, failures):
            return
        judgement = self.screen.with_detectors(judgement, claim)
        if claim not in self.pool.proved:
            judgement = replace(judgement, obligations={**statuses, "goal": self.position.progress.status_with(claim)})
            if judgement.verdict == "undecided":
                return turn.tell(judgement)
            self.pool.waiting[claim] = Waiting(
                failures[0].states if failures else None, stalled="unknown" in statuses.values()
            )
            judgement = self._unproved(judgement, claim, failures[0] if failures else None)
        turn.wait(Entry(move, claim, "waiting", judgement))
        self._settle(turn, claim, Deadline(budgets.RETRYING))

    def _was_proved(self, claim: Claim) -> bool:
        return self.past is not None and 0 < self.past.pool.proved.get(claim, 0) <= self.position.now

    def _unproved(self, judgement: Judgement, claim: Claim, failure: Failure | None) -> Judgement:
        if failure is None:
            return replace(judgement, verdict="undecided", reason=reasons.UNDECIDED)
        shown = shown_failure(failure, self.prover.program.scopes, claim.loop, claim.formula)
        reason = reasons.unproved(shown, claim.formula)
        return replace(judgement, verdict="unproved", reason=reason, counterexample=shown)

    def _found_false(self, turn: Turn, move: Move, claim: Claim, failures: Sequence[Failure]) -> bool:
        run = _search(self.prover.program).breaking(
            claim, [each.inputs for each in failures], Deadline(budgets.BREAKING_RUN)
        )
        if run and run.refutation and self.position.progress.goal == "open":
            self.position.progress.refute(run.refutation)
            turn.outcome.changed = True
        if run is None or run.caught is None:
            return False
        sighting = Sighting(claim.loop, run.caught[1], run.inputs[:MOST_INPUTS], self.position.now)
        turn.tell_false(move.id, claim, sighting)
        turn.witness(sighting)
        return True

    def _prized(self) -> set[Claim]:
        """The waiting claims that may yet earn points. A twin does if it proves where the original could not."""
        return {
            each.claim
            for each in self.position.entries.values()
            if each.standing == "waiting" or (each.standing, each.judgement.reason) == ("helper", reasons.WAITING_TWIN)
        }

    def _settle(self, turn: Turn, newcomer: Claim, deadline: Deadline) -> None:
        """Retry what has a chance, then judge what is newly proved in the order in which it was accepted."""
        position, promoted = self.position, False
        self.pool.mark_proved(list(filter(self._was_proved, self.pool.waiting)), position.now)
        failed = self.pool.retry(newcomer, self._prized(), position.now, deadline)
        for entry in position.in_order():
            if entry.standing not in ("waiting", "helper"):
                continue
            if entry.claim in self.pool.proved:
                self._promote(turn, entry, judge_again=promoted or entry.judgement.verdict != "novel")
                promoted = True
            elif entry.claim not in self.pool.waiting:
                turn.leave(entry.move.id)
            elif entry.judgement.verdict == "undecided" and (failure := failed.get(entry.claim)):
                turn.enter(replace(entry, judgement=self._unproved(entry.judgement, entry.claim, failure)))
        if promoted or len(self.pool.proved) > position.settled:
            position.settled = len(self.pool.proved)
            self._reach_for_goal(turn)
        for move, judgement in turn.outcome.judgements.items():
            if judgement.proved and move in position.entries and judgement.obligations is None:
                obligations = {"entry": "holds", "preserved": "holds", "goal": position.progress.status}
                turn.enter(replace(position.entries[move], judgement=replace(judgement, obligations=obligations)))

    def _promote(self, turn: Turn, entry: Entry, *, judge_again: bool) -> None:
        judgement = entry.judgement
        # The twin of an assertion that still waits has proved what that one could not.
        if judge_again and (entry.standing == "waiting" or judgement.reason == reasons.WAITING_TWIN):
            judgement = replace(judgement, verdict="undecided")
            with suppress(OutOfTime):
                result = self.screen.judge(entry.move, entry.claim)
                assert isinstance(result, Judgement), f"a run breaks a proved claim: {entry.move}"
                is_open = result.verdict in ("novel", "undecided")
                judgement = replace(result, detected_by=judgement.detected_by) if is_open else result
        if judgement.verdict == "undecided":
            judgement = replace(judgement, reason=reasons.PROVED_BUT_UNDECIDED, counterexample=None)
        elif judgement.verdict == "novel":
            judgement = turn.pay(judgement, entry.claim, accepted=False)
        turn.enter(replace(entry, standing="proved", judgement=replace(judgement, proved=True, obligations=None)))
        if entry.standing == "waiting" and judge_again:
            turn.reopen([waiting_key(entry.move.id)])

    def _reach_for_goal(self, turn: Turn) -> None:
        position, progress = self.position, self.position.progress
        assertions = [each.claim for each in position.in_order() if each.standing == "proved"]
        if not progress.advance(assertions, position.now, self.past.progress if self.past else None):
            return
        # A proved assertion that may or may not be new has its share kept until an admin accepts it.
        novel = position.provers()
        sharing = [*novel, *position.provers("undecided")]
        earliest = {each.move.player: each.move.id for each in reversed(sharing)}
        if earliest and not turn.practice and (share := bonus(position.puzzle) // len(earliest)):
            position.earnings.shares = dict.fromkeys(earliest.values(), share)
            turn.outcome.awards += [
                Payment(each.move.id, "bonus", share) for each in novel if each.move.id in earliest.values()
            ]
