"""Takes an unbroken assertion to the prover, and follows up whatever its arrival proves."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from scoring import budgets
from scoring.assertions.tree import split
from scoring.budgets import LIGHT, NORMAL, Deadline, OutOfTime
from scoring.judging import reasons
from scoring.judging.display import MOST_INPUTS
from scoring.judging.entries import Entry, key, waiting_key
from scoring.judging.evidence import Sighting
from scoring.judging.explaining import Explanation
from scoring.judging.implication import follows
from scoring.judging.moves import Judgement, Move, Payment
from scoring.judging.points.planting import Planting
from scoring.judging.points.worth import bonus
from scoring.judging.position import Position
from scoring.judging.screening import Screen
from scoring.judging.turn import Turn
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.failures import Failure
from scoring.programs.proofs.prover import Check, Prover
from scoring.programs.runs.search import search_of
from scoring.solver.entailment import Hardness, hardness


class Proving:
    """`past` is the game that is being replayed, if any. What it had proved by a move is proved by that move again."""

    def __init__(self, position: Position, screen: Screen, prover: Prover, past: Position | None) -> None:
        self.position, self.pool, self.screen, self.prover, self.past = position, position.pool, screen, prover, past

    def add_helper(self, turn: Turn, move: Move, claim: Claim, judgement: Judgement) -> None:
        """A `detectable` or `duplicate` assertion can be inductive where the facts that imply it are not."""
        if claim in self.pool.proved and self.pool.proved[claim].at and claim not in self.position.puzzle.unproved:
            # A helper that was proved and is now judged again. With no entry, its claim would pass for a fact.
            if all(each.claim != claim for each in self.pool.entries.values()):
                turn.enter(Entry(move, claim, "proved", judgement))
        elif not judgement.proved and claim not in self.pool.waiting and not self._restates_facts(claim, judgement):
            turn.wait(Entry(move, claim, "helper", judgement))
            self._settle(
                turn,
                claim,
                Deadline(budgets.RETRYING_FOR_HELPER if self.pool.prized() else budgets.RETRYING_FOR_NOTHING),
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
        checks = {"entry": Check("holds"), "preserved": Check("holds")}
        self._inherit([claim])
        if claim not in self.pool.proved:
            for obligation, seconds in (("entry", budgets.ENTRY), ("preserved", budgets.PRESERVED)):
                checks[obligation] = self.prover.keeps(
                    claim, list(self.pool.proved), NORMAL, Deadline(seconds), [obligation], for_people=True
                )
        statuses = {obligation: each.status for obligation, each in checks.items()}
        failures = [each.model for each in checks.values() if each.model]
        if set(statuses.values()) == {"holds"}:
            self.pool.mark_proved([claim], self.position.now)
        elif self._found_false(turn, move, claim, failures):
            return
        judgement, failure = self.screen.with_detectors(judgement, claim), next(iter(failures), None)
        if claim not in self.pool.proved:
            judgement = replace(judgement, obligations={**statuses, "goal": self.position.progress.status_with(claim)})
            if judgement.verdict == "undecided":
                return turn.tell(judgement)
            judgement = self._unproved(judgement, claim, checks)
        # What the replayed game proved later must wait until then, even with no counterexample to wait on.
        blocker = failure.states if failure else () if self.past and claim in self.past.pool.proved else None
        turn.wait(Entry(move, claim, "waiting", judgement), blocker, stalled="unknown" in statuses.values())
        self._settle(turn, claim, Deadline(budgets.RETRYING))

    def _inherit(self, claims: Sequence[Claim]) -> None:
        """Take the replayed game's word for those of the claims that it had proved by now."""
        for claim in claims:
            if self.past and (proved := self.past.pool.proved.get(claim)) and 0 < proved.at <= self.position.now:
                self.pool.mark_proved([claim], self.position.now, proved.stamp)

    def _unproved(self, judgement: Judgement, claim: Claim, checks: Mapping[str, Check]) -> Judgement:
        failure = next((each.model for each in checks.values() if each.model), None)
        if failure is None:
            return replace(judgement, verdict="undecided", reason=reasons.UNDECIDED)
        explanation = Explanation(self.prover, self.pool.proved)
        paths = {name: explanation.paths(claim.loop, name, claim.formula, each) for name, each in checks.items()}
        shown = explanation.step(failure, claim.loop, claim.formula) | {"paths": paths}
        reason = reasons.unproved(shown, claim.formula, self.prover.program.scopes[claim.loop])
        return replace(judgement, verdict="unproved", reason=reason, counterexample=shown)

    def _found_false(self, turn: Turn, move: Move, claim: Claim, failures: Sequence[Failure]) -> bool:
        run = search_of(self.prover.program).breaking(
            claim, [each.inputs for each in failures], Deadline(budgets.BREAKING_RUN)
        )
        if run and run.refutation and self.position.progress.goal != "refuted":
            self.position.progress.refute(run.refutation)
            turn.outcome.changed = True
        if run is None or run.caught is None:
            return False
        sighting = Sighting(claim.loop, run.caught[1], run.inputs[:MOST_INPUTS], self.position.now)
        turn.tell_false(move.id, claim, sighting)
        turn.witness(sighting)
        return True

    def _settle(self, turn: Turn, newcomer: Claim, deadline: Deadline) -> None:
        """Retry what has a chance, then judge what is newly proved in the order in which it was accepted."""
        position, promoted = self.position, False
        self._inherit(list(self.pool.waiting))
        failed = self.pool.retry(newcomer, position.now, deadline)
        pending = [entry for entry in self.pool.in_order() if entry.standing in ("waiting", "helper")]
        earning = self._without_planted(pending, newcomer)
        for entry in pending:
            if entry.claim in self.pool.proved:
                judge_again = promoted or entry.judgement.verdict != "novel"
                self._promote(turn, entry, earning.get(entry.claim, entry.claim), judge_again=judge_again)
                promoted = True
            elif entry.claim not in self.pool.waiting:
                turn.leave(entry.move.id)
            elif entry.judgement.verdict == "undecided" and (failure := failed.get(entry.claim)):
                checks = {failure.obligation: Check("fails", model=failure)}
                turn.enter(replace(entry, judgement=self._unproved(entry.judgement, entry.claim, checks)))
        if promoted or len(self.pool.proved) > position.settled:
            position.settled = len(self.pool.proved)
            self._reach_for_goal(turn)
        for move, judgement in turn.outcome.judgements.items():
            if judgement.proved and move in self.pool.entries and judgement.obligations is None:
                obligations = {"entry": "holds", "preserved": "holds", "goal": position.progress.status}
                turn.enter(replace(self.pool.entries[move], judgement=replace(judgement, obligations=obligations)))

    def _without_planted(self, pending: Sequence[Entry], newcomer: Claim) -> dict[Claim, Claim | None]:
        """For each claim that waited and is now proved, the part of it that may earn."""
        arrived = [entry for entry in pending if entry.claim in self.pool.proved]
        waited = [entry.claim for entry in arrived if entry.may_earn and entry.claim != newcomer]
        if not waited:
            return {}
        claims = [entry.claim for entry in arrived]
        known = [claim for claim in self.pool.proved if claim not in claims]
        planting = Planting(self.position.evidence, known, claims, Deadline(budgets.PLANTING))
        return {claim: planting.own_part(claim) for claim in waited}

    def _promote(self, turn: Turn, entry: Entry, earning: Claim | None, *, judge_again: bool) -> None:
        judgement = entry.judgement
        if earning is None and entry.may_earn:
            judgement = Judgement(entry.move.id, "duplicate", reasons.PLANTED, judgement.detected_by)
        elif judge_again and entry.may_earn:
            judgement = replace(judgement, verdict="undecided")
            with suppress(OutOfTime):
                result = self.screen.judge(entry.move, entry.claim)
                assert isinstance(result, Judgement), f"a run breaks a proved claim: {entry.move}"
                is_open = result.verdict in ("novel", "undecided")
                judgement = replace(result, detected_by=judgement.detected_by) if is_open else result
        if judgement.verdict == "undecided":
            judgement = replace(judgement, reason=reasons.PROVED_BUT_UNDECIDED, counterexample=None)
        elif judgement.verdict == "novel":
            judgement = turn.pay(judgement, earning or entry.claim, accepted=False)
        turn.enter(replace(entry, standing="proved", judgement=replace(judgement, proved=True, obligations=None)))
        if entry.standing == "waiting" and judge_again:
            turn.reopen([waiting_key(entry.move.id)])

    def _reach_for_goal(self, turn: Turn) -> None:
        position, progress = self.position, self.position.progress
        assertions = [each.claim for each in self.pool.in_order() if each.standing == "proved"]
        if not progress.advance(assertions, position.now, self.past.progress if self.past else None):
            return
        # A proved assertion that may or may not be new has its share kept until an admin accepts it.
        novel = position.provers()
        sharing = [*novel, *position.provers("undecided")]
        earliest = {each.move.player: each.move.id for each in reversed(sharing)}
        if earliest and not turn.practice and (share := bonus(position.puzzle).points // len(earliest)):
            position.earnings.shares = dict.fromkeys(earliest.values(), share)
            paid = [each.move.id for each in novel if each.move.id in position.earnings.shares]
            turn.outcome.awards += [Payment(move, "bonus", *position.earnings.share_worth(move)) for move in paid]
