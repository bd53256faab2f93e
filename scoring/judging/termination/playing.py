"""Judges measures and divergences, retries those that wait for an invariant, and pays the first for each loop."""

from collections.abc import Sequence
from dataclasses import replace

from scoring import budgets
from scoring.budgets import Deadline
from scoring.judging import reasons
from scoring.judging.moves import Judgement, Move, Payment
from scoring.judging.points.listing import listed_in, listings
from scoring.judging.points.worth import termination_price
from scoring.judging.position import Position
from scoring.judging.termination import showing
from scoring.judging.termination.arguments import Argument
from scoring.judging.termination.examining import Examination, Examiner
from scoring.judging.termination.standing import Contender, Settlement
from scoring.judging.turn import Turn
from scoring.limits import LIMITS
from scoring.programs.proofs.claims import Claim, holds_on
from scoring.programs.proofs.termination.claims import TerminationClaim
from scoring.programs.proofs.termination.divergence import inner_loops
from scoring.programs.proofs.termination.prover import TerminationProver


class TerminationPlay:
    """`past` is the game that is being replayed, if any. What it had proved by a move is proved by that move again."""

    def __init__(self, position: Position, prover: TerminationProver, past: Position | None) -> None:
        self.position, self.puzzle, self.standing = position, position.puzzle, position.termination
        self.examiner = Examiner(prover, self.puzzle.level, self.puzzle.arguments)
        self._past = past.termination.settlements if past else []

    def judge(self, turn: Turn, move: Move, claim: TerminationClaim) -> None:
        self._examine(turn, move, claim)
        alike = [each for each in self._waiting() if (each.move.player, each.move.loop) == (move.player, move.loop)]
        for crowded_out in [each for each in alike if each.judgement.verdict != "novel"][: -LIMITS.waiting_per_player]:
            del self.standing.contenders[crowded_out.move.id]

    def retry(self, turn: Turn) -> None:
        """Try again, in the order of acceptance, the claims to which something proved since gives a chance."""
        if not (waiting := self._waiting()):
            return
        deadline, results = Deadline(budgets.RETRYING_TERMINATION), dict[TerminationClaim, Examination]()
        # A divergence may be waiting for an inner loop's measure, and no junk may delay what can still earn.
        for each in sorted(waiting, key=lambda x: (not self.standing.is_open(x.move.loop), not x.claim.is_measure)):
            if result := self._inherited(each.move):
                self._conclude(turn, each, result)
            elif deadline.left and self._has_a_chance(each):
                if each.claim not in results:
                    proved, brief = list(self.position.pool.proved), deadline.within(budgets.ONE_CLAIM)
                    results[each.claim] = self.examiner.explained(each.claim, proved, self.standing.ending, brief)
                if results[each.claim].status != "unknown" or deadline.left:
                    self._conclude(turn, each, results[each.claim])

    def accept(self, turn: Turn, move: Move, claim: TerminationClaim) -> None:
        """An admin's word earns a loop's points, but only a proof settles its termination."""
        if move.id not in self.standing.contenders:
            # It has left the pool, and may since have become false or a duplicate.
            self._examine(turn, move, claim)
        if (contender := self.standing.contenders.get(move.id)) is None:
            return
        if self.standing.is_open(move.loop) and not contender.judgement.proved:
            self.standing.shares[move.loop] = {move.id: termination_price(self.puzzle, move.loop).points}
        if move.id in (shares := self.standing.shares.get(move.loop, {})):
            reason = showing.novel(claim, self._pay(turn, move.id), len(shares), accepted=True)
            judgement = replace(contender.judgement, verdict="novel", reason=reason, counterexample=None)
        elif contender.judgement.proved:
            judgement = replace(contender.judgement, reason=showing.LISTED)
        else:
            judgement = Judgement(move.id, "duplicate", showing.ACCEPTED_TOO_LATE)
        self._keep(turn, replace(contender, judgement=judgement))

    def reject(self, turn: Turn, move: Move) -> None:
        """A proved claim keeps its loop's points from everyone, so that sending it again earns nothing."""
        if contender := self.standing.contenders.get(move.id):
            self._keep(turn, replace(contender, judgement=replace(contender.judgement, reason=reasons.REJECTED)))
            if not contender.judgement.proved:
                if move.id in self.standing.shares.get(move.loop, ()):
                    del self.standing.shares[move.loop]
                    turn.tell(Judgement(move.id, "undecided", reasons.REJECTED))
                del self.standing.contenders[move.id]

    def _examine(self, turn: Turn, move: Move, claim: TerminationClaim) -> None:
        inherited = self._inherited(move)
        result = inherited or self.examiner.examine(claim, list(self.position.pool.proved), self.standing.ending)
        self._conclude(turn, Contender(move, claim, Judgement(move.id, "undecided", "")), result)

    def _waiting(self) -> list[Contender]:
        return [each for _, each in sorted(self.standing.contenders.items()) if not each.judgement.proved]

    def _inherited(self, move: Move) -> Examination | None:
        for each in (x for x in self._past if x.move.id == move.id and x.at <= self.position.now):
            if all(claim in self.position.pool.proved for claim in each.argument.support):
                return Examination("holds", each.argument)
        return None

    def _has_a_chance(self, contender: Contender) -> bool:
        claim, since, blocker = contender.claim, contender.tried_at, contender.blocker
        fresh = (each for each, how in self.position.pool.proved.items() if how.at > since)
        if any(blocker is None or holds_on(blocker, each, self.puzzle.level.scopes) is False for each in fresh):
            return True
        ended = {each.move.loop for each in self.standing.settlements if each.at > since}
        return (
            bool(ended)
            and not claim.is_measure
            and not ended.isdisjoint(inner_loops(self.examiner.program, claim.loop))
        )

    def _keep(self, turn: Turn, contender: Contender) -> None:
        self.standing.contenders[contender.move.id], turn.outcome.changed = contender, True
        turn.tell(contender.judgement)

    def _conclude(self, turn: Turn, contender: Contender, result: Examination) -> None:
        move, claim, earlier = contender.move, contender.claim, contender.judgement
        if result.argument:
            return self._settle(turn, contender, result.argument)
        judgement = showing.judged(move.id, claim, result, self.puzzle.level.scopes)
        if judgement.verdict == "false":
            return turn.tell(judgement)
        if earlier.verdict in ("novel", "duplicate") or (earlier.reason and judgement.verdict == "undecided"):
            judgement = earlier
        blocker = result.failure.states if result.failure else () if result.lacks == "a run" else None
        self._keep(turn, Contender(move, claim, judgement, blocker, self.position.now))

    def _settle(self, turn: Turn, contender: Contender, argument: Argument) -> None:
        move, claim, standing = contender.move, contender.claim, self.standing
        found_by = tuple(dict.fromkeys(each.detector for each in self.puzzle.arguments if each.claim.loop == move.loop))
        judgement = Judgement(move.id, "duplicate", showing.LATER, found_by, proved=True)
        if known := self.puzzle.known_arguments.get(move.loop):
            reason, texts = showing.KNOWN.format(known.claim.text), (known.claim.text,)
            judgement = replace(judgement, verdict="detectable", reason=reason, follows_from=texts)
        elif standing.is_open(move.loop) or move.loop not in standing.arguments:
            argument, is_general = self._shrunk(move, argument)
            if is_general and standing.is_open(move.loop):
                reason = showing.novel(claim, *self._share_out(turn, move, argument))
                judgement = replace(judgement, verdict="novel", reason=reason)
            elif standing.is_open(move.loop) and move.loop not in standing.arguments:
                judgement = replace(judgement, verdict="novel", reason=showing.LISTED)
            if judgement.verdict == "novel" or move.loop not in standing.arguments:
                stamp = next((each.stamp for each in self._past if each.argument == argument), self.puzzle.todays_stamp)
                standing.settlements.append(Settlement(argument, move, self.position.now, stamp))
                turn.outcome.changed = True
        if contender.judgement.verdict == "novel":
            # An admin had accepted it.
            judgement = replace(judgement, verdict="novel", reason=contender.judgement.reason)
        if judgement.verdict == "novel":
            return self._keep(turn, Contender(move, claim, judgement))
        turn.outcome.changed |= standing.contenders.pop(move.id, None) is not None
        return turn.tell(judgement)

    def _shrunk(self, move: Move, argument: Argument) -> tuple[Argument, bool]:
        """The proof from which the latest invariants were dropped first, and whether it does without listing cases."""
        pool, claim, deadline = self.position.pool, argument.claim, Deadline(budgets.SHRINKING)
        assertions = [each.claim for each in pool.in_order() if each.standing == "proved"]
        facts, players = [each for each in pool.proved if each not in assertions], set(assertions)

        def shrunk() -> list[Claim] | None:
            return self.examiner.prover.shrink(claim, facts, assertions, self.standing.ending, deadline)

        support: Sequence[Claim] | None = argument.support
        if not players.isdisjoint(argument.support) and not self._inherited(move):
            support = argument.support if (fewer := shrunk()) is None else fewer
            argument = replace(argument, support=tuple(support))
        while support is not None and (listed := self._listings(claim, [x for x in support if x in players])):
            if not (dropped := listed.intersection(assertions)):
                return argument, False
            assertions = [each for each in assertions if each not in dropped]
            support = shrunk()
        return (argument, False) if support is None else (replace(argument, support=tuple(support)), True)

    def _listings(self, claim: TerminationClaim, needed: Sequence[Claim]) -> set[Claim]:
        """Those of the invariants, and of the claim's own parts, that go through cases one by one."""
        own = [Claim(claim.loop, part) for part in claim.parts]
        found = {Claim(claim.loop, part) for part in listings(claim.parts, self.puzzle.level.loop(claim.loop))}
        return found | listed_in(self.puzzle.level, [*own, *needed])

    def _share_out(self, turn: Turn, move: Move, argument: Argument) -> tuple[int, int]:
        """Each player whose new invariants it needs gets as much as its author. Gives that, and how many they are."""
        needed = set(argument.support)
        novel, kept = self.position.provers("novel", needed), self.position.provers("undecided", needed)
        earliest = {each.move.player: each.move.id for each in reversed([*novel, *kept])} | {move.player: move.id}
        share = 0 if turn.practice else termination_price(self.puzzle, move.loop).points // len(earliest)
        self.standing.shares[move.loop] = dict.fromkeys(earliest.values(), share)
        for each in (move.id, *(entry.move.id for entry in novel)):
            if each in earliest.values():
                self._pay(turn, each)
        return share, len(earliest)

    def _pay(self, turn: Turn, move: int) -> int:
        worth = self.standing.worth(move)
        if worth.points and not turn.practice:
            turn.outcome.awards.append(Payment(move, "termination", *worth))
        return 0 if turn.practice else worth.points
