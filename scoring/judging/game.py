"""One level in play: judges each move, and revises the earlier ones that it proves or breaks."""

from collections.abc import Callable
from dataclasses import replace

from scoring.budgets import OutOfTime
from scoring.errors import InvalidAssertion
from scoring.judging import reasons
from scoring.judging.entries import Entry, text
from scoring.judging.moves import Goal, Json, Judgement, Move, Outcome, Payment, Verdict
from scoring.judging.position import Position
from scoring.judging.preview import read_at
from scoring.judging.proving import Proving
from scoring.judging.puzzle.puzzle import Puzzle
from scoring.judging.screening import Screen
from scoring.judging.turn import Recall, Turn
from scoring.programs.proofs.claims import Claim

_REMEMBERED = 500


class Game:
    """`saved` resumes a game. `replaying` starts one afresh, but keeps the proofs and runs that an earlier one found.

    `recall` gives the moves whose stored judgement has one of the given keys in its `rests_on`. A game does not keep
    those moves itself, since most of a campaign's are among them.
    """

    def __init__(
        self,
        puzzle: Puzzle,
        saved: Json | None = None,
        *,
        practice: bool = False,
        recall: Recall | None = None,
        replaying: Json | None = None,
    ) -> None:
        self.puzzle, self.level, self.practice, self._recall = puzzle, puzzle.level, practice, recall
        self._position = position = Position(puzzle, saved)
        self._past = Position(puzzle, replaying, only_discoveries=True) if replaying else None
        self._screen = Screen(position.pool, position.earnings)
        houdini = position.pool.houdini
        self._proving = Proving(position, self._screen, houdini.prover, self._past) if houdini else None
        self._scopes = {loop.number: loop.scope for loop in self.level.loops if loop.rows}
        # Judgements that only a fallen fact could change, by loop and text: a crowd sends the same things often.
        self._settled: dict[tuple[int, str], Judgement] = {}
        self._fallen = len(position.evidence.broken_facts)

    @property
    def goal(self) -> Goal:
        return self._position.progress.goal

    def save(self) -> Json:
        return self._position.save()

    def view(self) -> Json:
        points, beyond = self.left()
        return {**self._position.view(), "points_left": points, "beyond_left": beyond}

    def left(self) -> tuple[int, int]:
        """The points that a player could still earn, and how many of those are beyond the machines."""
        return (0, 0) if self.practice or self.level.unreadable else self._position.left()

    def beyond(self) -> dict[tuple[int, str], int]:
        """By move and kind, the part of each award that no machine could have earned."""
        earnings = self._position.earnings
        moves = {move for earned in earnings.earned.values() for move in earned.values()}
        impostors = {(move, "impostors"): earnings.impostor_worth(move).beyond for move in moves}
        return impostors | {(move, "bonus"): earnings.share_worth(move).beyond for move in earnings.shares}

    def proof(self) -> tuple[dict[int, list[str]], list[int]] | None:
        """The invariants that the goal's proof needs, by loop, and the players who found them."""
        claims = self._position.progress.needed()
        if claims is None:
            return None
        invariants = {loop: [text(each) for each in claims if each.loop == loop] for loop in self.level.scopes}
        return invariants, list(dict.fromkeys(each.move.player for each in self._position.provers()))

    def play(self, move: Move) -> Outcome:
        if self.level.unreadable:
            return Outcome({move.id: Judgement(move.id, "undecided", reasons.unreadable(self.level.unreadable))})
        self._position.now = max(self._position.now, move.id)
        return self._step(move, self._judge)

    def give_up(self, move: Move) -> Outcome:
        return Outcome({move.id: Judgement(move.id, "undecided", reasons.UNDECIDED)})

    def accept(self, move: Move) -> Outcome:
        return self._step(move, self._accept)

    def reject(self, move: Move) -> Outcome:
        return self._step(move, self._reject)

    def _step(self, move: Move, act: Callable[[Turn, Move], None]) -> Outcome:
        turn = Turn(self._position, move, self._recall, practice=self.practice)
        for sighting in self._past.sightings_at(self._position.now) if self._past else ():
            turn.witness(sighting)
        act(turn, move)
        while turn.reopened:
            self._judge(turn, turn.reopened.pop(min(turn.reopened)))
        return turn.outcome

    def _examine(self, turn: Turn, move: Move) -> tuple[Claim, Judgement] | None:
        """The move's claim and how it stands short of a proof. None, once told, if it is invalid or false."""
        try:
            claim = Claim(move.loop, read_at(self._scopes, move.loop, move.text))
        except InvalidAssertion as error:
            turn.tell(Judgement(move.id, "invalid", reasons.invalid(error)))
            return None
        result = self._screen.judge(move, claim)
        if isinstance(result, Judgement):
            return claim, result
        turn.tell_false(move.id, claim, result)
        return None

    def _judge(self, turn: Turn, move: Move) -> None:
        if move.id in self._position.pool.entries:
            turn.leave(move.id)
        if self._fallen != (fallen := len(self._position.evidence.broken_facts)) or len(self._settled) > _REMEMBERED:
            self._settled, self._fallen = {}, fallen
        if known := self._settled.get((move.loop, move.text)):
            return turn.tell(replace(known, move=move.id))
        try:
            if examined := self._examine(turn, move):
                self._place(turn, move, *examined)
        except OutOfTime:
            turn.tell(Judgement(move.id, "undecided", reasons.UNDECIDED))
        told = turn.outcome.judgements[move.id]
        final = told.verdict == "trivial" or (told.verdict == "detectable" and (told.proved or not self._proving))
        if len(move.text) < 500 and final:
            self._settled[move.loop, move.text] = told

    def _place(self, turn: Turn, move: Move, claim: Claim, judgement: Judgement) -> None:
        turn.tell(judgement)
        if self._proving is None:
            if judgement.verdict == "novel":
                waits = replace(judgement, verdict="unproved", reason=reasons.ON_A_TABLE)
                turn.wait(Entry(move, claim, "waiting", self._screen.with_detectors(waits, claim)))
            elif judgement.verdict == "undecided":
                turn.tell(self._screen.with_detectors(judgement, claim))
        elif judgement.verdict in ("novel", "undecided"):
            self._proving.add_new(turn, move, claim, judgement)
        else:
            self._proving.add_helper(turn, move, claim, judgement)

    def _accept(self, turn: Turn, move: Move) -> None:
        self._position.earnings.rejected.discard(move.id)
        turn.outcome.changed = True
        entry = self._position.pool.entries.get(move.id)
        if entry is not None and entry.standing == "proved":
            if entry.judgement.verdict in ("novel", "undecided"):
                turn.enter(replace(entry, judgement=turn.pay(entry.judgement, entry.claim, accepted=True)))
            if move.id in self._position.earnings.shares:
                turn.outcome.awards.append(Payment(move.id, "bonus", *self._position.earnings.share_worth(move.id)))
            return
        try:
            examined = self._examine(turn, move)
        except OutOfTime:
            # Too heavy to try on every row is too heavy to try on the impostors.
            return turn.tell(Judgement(move.id, "novel", reasons.novel(0, 0, accepted=True, practice=self.practice)))
        if examined and examined[1].verdict in ("novel", "undecided"):
            claim, judgement = examined[0], self._screen.with_detectors(examined[1], examined[0])
            turn.enter(Entry(move, claim, "accepted", turn.pay(judgement, claim, accepted=True)))
        elif examined:
            turn.tell(examined[1])
            if entry is not None:
                turn.leave(move.id)

    def _reject(self, turn: Turn, move: Move) -> None:
        self._position.earnings.rejected.add(move.id)
        turn.outcome.changed = True
        turn.outcome.awards += [Payment(move.id, "impostors", 0), Payment(move.id, "bonus", 0)]
        if entry := self._position.pool.entries.get(move.id):
            unaccepted: Verdict = "undecided" if self._proving else "unproved"
            verdict = unaccepted if entry.standing == "accepted" else entry.judgement.verdict
            judgement = replace(entry.judgement, verdict=verdict, reason=reasons.REJECTED, impostors=0)
            turn.enter(replace(entry, judgement=judgement))
            # A proved assertion stays proved and keeps its impostors, so that sending it again earns nothing.
            if entry.standing != "proved":
                self._position.earnings.release(move.id)
                turn.leave(move.id)
