"""One step of a game: the changes that it makes to the pool's entries, and the judgements and awards that it gives."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from scoring.judging import reasons
from scoring.judging.evidence import Sighting
from scoring.judging.moves import Judgement, Move, Outcome, Payment
from scoring.judging.pool import key
from scoring.judging.position import Position
from scoring.judging.screening import Entry, waiting_key
from scoring.limits import LIMITS
from scoring.programs.proofs.claims import Claim

Recall = Callable[[Collection[str]], Iterable[Move]]

# Helpers have their verdicts already, and every player can add some, so a loop keeps only the latest.
_MOST_HELPERS = 30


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
        self.tell(Judgement(move, "false", reasons.false(shown, claim.formula), counterexample=shown))

    def enter(self, entry: Entry) -> None:
        self.position.entries[entry.move.id], self._moves[entry.move.id] = entry, entry.move
        self.outcome.changed = True
        self.tell(entry.judgement)

    def wait(self, entry: Entry) -> None:
        """Add an entry, and make room for it among its player's and its loop's."""
        self.enter(entry)
        if entry.claim in self.position.pool.proved:
            return
        kind = (entry.standing, entry.claim.loop)
        alike = [each for each in self.position.in_order() if (each.standing, each.claim.loop) == kind]
        crowded = [each for each in alike if each.move.player == entry.move.player][: -LIMITS.waiting_per_player]
        for each in crowded or (alike[:-_MOST_HELPERS] if entry.standing == "helper" else ()):
            self.leave(each.move.id)

    def leave(self, move: int) -> None:
        """Take a move out of the pool, and reopen whatever was a duplicate of it."""
        position = self.position
        entry = position.entries.pop(move)
        self.outcome.changed = True
        is_fact = entry.claim in position.puzzle.unproved and entry.claim not in position.evidence.broken_facts
        if not is_fact and all(each.claim != entry.claim for each in position.entries.values()):
            position.pool.waiting.pop(entry.claim, None)
        if entry.standing != "helper":
            self.reopen([waiting_key(move)])

    def witness(self, sighting: Sighting) -> None:
        """A new row may break facts, and assertions that were waiting."""
        position, self.outcome.changed = self.position, True
        fallen = position.evidence.add(sighting)
        for claim in fallen:
            position.pool.waiting.pop(claim, None)
        for entry in position.in_order():
            if entry.standing != "proved" and position.evidence.breaks(sighting, entry.claim):
                self.tell_false(entry.move.id, entry.claim, sighting)
                self.leave(entry.move.id)
        if fallen:
            self.reopen([key(claim) for claim in fallen])

    def pay(self, judgement: Judgement, claim: Claim, *, accepted: bool) -> Judgement:
        impostors, points = self.position.earnings.earn(judgement.move, claim)
        if points and not self.practice:
            self.outcome.awards.append(Payment(judgement.move, "impostors", points))
        reason = reasons.novel(impostors, points, accepted=accepted, practice=self.practice)
        return replace(judgement, verdict="novel", reason=reason, impostors=impostors, counterexample=None, rests_on=())

    def reopen(self, keys: Collection[str]) -> None:
        told = self.outcome.judgements
        stored = [move for move in (self._recall(keys) if self._recall else ()) if move.id not in told]
        fresh = [self._moves[move] for move, each in told.items() if not set(keys).isdisjoint(each.rests_on)]
        for move in (*stored, *fresh):
            self.reopened[move.id] = self._moves[move.id] = move
