"""One step of a game: the changes that it makes to the pool's entries, and the judgements and awards that it gives."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from scoring.judging import reasons
from scoring.judging.entries import Entry, key, waiting_key
from scoring.judging.evidence import Sighting
from scoring.judging.moves import Judgement, Move, Outcome, Payment
from scoring.judging.position import Position
from scoring.programs.proofs.claims import Blocker, Claim

Recall = Callable[[Collection[str]], Iterable[Move]]


class Turn:
    def __init__(self, position: Position, move: Move, recall: Recall | None, *, practice: bool) -> None:
        self.position, self.practice, self.outcome = position, practice, Outcome()
        # Moves whose verdicts rested on something that fell in this turn.
        self.reopened: dict[int, Move] = {}
        self._recall, self._moves = recall, {move.id: move}

    def tell(self, judgement: Judgement) -> None:
        self.outcome.judgements[judgement.move] = judgement

    def tell_false(self, move: int, claim: Claim, sighting: Sighting) -> None:
        evidence = self.position.evidence
        revealed = len(evidence.revealed)
        shown = evidence.counterexample(sighting, claim.formula)
        self.outcome.changed |= len(evidence.revealed) > revealed
        reason = reasons.false(shown, claim.formula, evidence.level.scopes[claim.loop])
        self.tell(Judgement(move, "false", reason, counterexample=shown))

    def enter(self, entry: Entry) -> None:
        self.position.pool.enter(entry)
        self._moves[entry.move.id], self.outcome.changed = entry.move, True
        self.tell(entry.judgement)

    def wait(self, entry: Entry, blocker: Blocker | None = None, *, stalled: bool = False) -> None:
        self.enter(entry)
        for crowded_out in self.position.pool.admit(entry, blocker, stalled=stalled):
            self.leave(crowded_out.move.id)

    def leave(self, move: int) -> None:
        """Take a move out of the pool, and reopen whatever was a duplicate of it."""
        self.outcome.changed = True
        if self.position.pool.remove(move).standing != "helper":
            self.reopen([waiting_key(move)])

    def witness(self, sighting: Sighting) -> None:
        """A new row may break facts, and assertions that were waiting."""
        position, self.outcome.changed = self.position, True
        fallen = position.evidence.add(sighting)
        position.pool.drop_facts(fallen)
        for entry in position.pool.in_order():
            if entry.standing != "proved" and position.evidence.breaks(sighting, entry.claim):
                self.tell_false(entry.move.id, entry.claim, sighting)
                self.leave(entry.move.id)
        if fallen:
            self.reopen([key(claim) for claim in fallen])

    def pay(self, judgement: Judgement, claim: Claim, *, accepted: bool) -> Judgement:
        impostors, worth = self.position.earnings.earn(judgement.move, claim)
        if worth.points and not self.practice:
            self.outcome.awards.append(Payment(judgement.move, "impostors", *worth))
        reason = reasons.novel(impostors, worth.points, accepted=accepted, practice=self.practice)
        return replace(judgement, verdict="novel", reason=reason, impostors=impostors, counterexample=None, rests_on=())

    def reopen(self, keys: Collection[str]) -> None:
        told = self.outcome.judgements
        stored = [move for move in (self._recall(keys) if self._recall else ()) if move.id not in told]
        fresh = [self._moves[move] for move, each in told.items() if not set(keys).isdisjoint(each.rests_on)]
        for move in (*stored, *fresh):
            self.reopened[move.id] = self._moves[move.id] = move
