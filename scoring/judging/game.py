"""One level in play: judges each move, and revises the earlier ones that it proves or breaks."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from scoring.assertions.statements import read_statement
from scoring.budgets import OutOfTime
from scoring.errors import InvalidAssertion
from scoring.judging import reasons
from scoring.judging.entries import Entry, text
from scoring.judging.moves import Goal, Json, Judgement, Move, Outcome, Payment, Termination, Verdict
from scoring.judging.position import Position
from scoring.judging.preview import kind_at, read_at
from scoring.judging.proving import Proving
from scoring.judging.puzzle.puzzle import Puzzle
from scoring.judging.screening import Screen
from scoring.judging.termination.arguments import Argument
from scoring.judging.termination.playing import TerminationPlay
from scoring.judging.turn import Recall, Turn
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.termination.claims import TerminationClaim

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
        prover = puzzle.termination_prover
        self._termination = TerminationPlay(position, prover, self._past) if prover else None
        self._scopes = {loop.number: loop.scope for loop in self.level.loops if loop.rows}
        # Judgements that only a fallen fact could change, by loop and text: a crowd sends the same things often.
        self._settled: dict[tuple[int, str], Judgement] = {}
        self._fallen = len(position.evidence.broken_facts)

    @property
    def goal(self) -> Goal:
        return self._position.progress.goal

    @property
    def termination(self) -> Termination:
        return self._position.termination.status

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
        standing = self._position.termination
        shares = {(move, "termination"): standing.worth(move).beyond for x in standing.shares.values() for move in x}
        return impostors | shares | {(move, "bonus"): earnings.share_worth(move).beyond for move in earnings.shares}

    def arguments(self) -> list[Argument]:
        """The measures and divergences that players have been told of, or have proved."""
        return list(self._position.termination.arguments.values())

    def proof(self) -> tuple[dict[int, list[str]], list[int]] | None:
        """The invariants that the goal's proof and the measures need, by loop, and the players who found the goal's.

        A level with no goal has a proof once all of its loops have measures.
        """
        claims = [] if (self.goal, self.termination) == ("none", "proved") else self._position.progress.needed()
        if claims is None:
            return None
        supports = (each.support for each in self.arguments() if each.claim.is_measure)
        claims = list(dict.fromkeys(chain(claims, *supports)))
        invariants = {loop: [text(each) for each in claims if each.loop == loop] for loop in self.level.scopes}
        return invariants, list(dict.fromkeys(each.move.player for each in self._position.provers()))

    def measures(self) -> tuple[dict[int, str], list[int]]:
        """The measures by loop, and the players who found them or the invariants that they need."""
        position, found = self._position, [each for each in self.arguments() if each.claim.is_measure]
        moves = (each.move for each in position.termination.settlements if each.argument in found)
        authors = [move.player for move in moves if move.id not in position.earnings.rejected]
        helpers = position.provers(proof=chain(*(each.support for each in found)))
        players = dict.fromkeys([*authors, *(each.move.player for each in helpers)])
        return {each.claim.loop: each.claim.statement.stored for each in found}, list(players)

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

    def restore(self, move: Move) -> Outcome:
        """Take a rejection back, without accepting anything that is not proved."""
        return self._step(move, self._restore)

    def _step(self, move: Move, act: Callable[[Turn, Move], None]) -> Outcome:
        turn = Turn(self._position, move, self._recall, practice=self.practice)
        for sighting in self._past.sightings_at(self._position.now) if self._past else ():
            turn.witness(sighting)
        act(turn, move)
        while turn.reopened:
            self._judge(turn, turn.reopened.pop(min(turn.reopened)))
        if self._termination:
            self._termination.retry(turn)
        return turn.outcome

    def _of_termination(self, move: Move) -> TerminationClaim | None:
        """The move's claim, if it is a measure or a divergence. Raises `InvalidAssertion`."""
        if self._termination is None or kind_at(self._scopes, move.loop, move.text, termination=True) == "invariant":
            return None
        return TerminationClaim(move.loop, read_statement(move.text, self._scopes[move.loop]))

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
        try:
            claim = self._of_termination(move)
        except InvalidAssertion as error:
            return turn.tell(Judgement(move.id, "invalid", reasons.invalid(error)))
        if claim and self._termination:
            return self._termination.judge(turn, move, claim)
        return self._judge_invariant(turn, move)

    def _judge_invariant(self, turn: Turn, move: Move) -> None:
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

    def _accept(self, turn: Turn, move: Move, *, accepted: bool = True) -> None:
        self._position.earnings.rejected.discard(move.id)
        turn.outcome.changed = True
        with suppress(InvalidAssertion):
            if self._termination and (claim := self._of_termination(move)):
                return self._termination.accept(turn, move, claim)
        entry = self._position.pool.entries.get(move.id)
        if entry is not None and entry.standing == "proved":
            if entry.judgement.verdict in ("novel", "undecided"):
                turn.enter(replace(entry, judgement=turn.pay(entry.judgement, entry.claim, accepted=accepted)))
            if move.id in self._position.earnings.shares:
                turn.outcome.awards.append(Payment(move.id, "bonus", *self._position.earnings.share_worth(move.id)))
            if (share := self._position.termination.worth(move.id)).points:
                turn.outcome.awards.append(Payment(move.id, "termination", *share))
            return
        try:
            examined = self._examine(turn, move)
        except OutOfTime:
            # Too heavy to try on every row is too heavy to try on the impostors.
            return turn.tell(Judgement(move.id, "novel", reasons.novel(0, 0, accepted=True, practice=self.practice)))
        if examined and examined[1].verdict in ("novel", "undecided"):
            invariant, judgement = examined[0], self._screen.with_detectors(examined[1], examined[0])
            turn.enter(Entry(move, invariant, "accepted", turn.pay(judgement, invariant, accepted=True)))
        elif examined:
            turn.tell(examined[1])
            if entry is not None:
                turn.leave(move.id)

    def _restore(self, turn: Turn, move: Move) -> None:
        entry = self._position.pool.entries.get(move.id)
        kept = entry or self._position.termination.contenders.get(move.id)
        if kept and kept.judgement.proved and kept.judgement.verdict == "novel":
            return self._accept(turn, move, accepted=False)
        self._position.earnings.rejected.discard(move.id)
        turn.outcome.changed = True
        if entry and entry.standing == "proved":
            reason = reasons.of_proved(entry.judgement)
            return turn.enter(replace(entry, judgement=replace(entry.judgement, reason=reason)))
        return self._judge(turn, move)

    def _reject(self, turn: Turn, move: Move) -> None:
        self._position.earnings.rejected.add(move.id)
        turn.outcome.changed = True
        turn.outcome.awards += [Payment(move.id, "impostors", 0), Payment(move.id, "bonus", 0)]
        if self._termination:
            turn.outcome.awards.append(Payment(move.id, "termination", 0))
            self._termination.reject(turn, move)
        if entry := self._position.pool.entries.get(move.id):
            unaccepted: Verdict = "undecided" if self._proving else "unproved"
            verdict = unaccepted if entry.standing == "accepted" else entry.judgement.verdict
            judgement = replace(entry.judgement, verdict=verdict, reason=reasons.REJECTED, impostors=0)
            turn.enter(replace(entry, judgement=judgement))
            # A proved assertion stays proved and keeps its impostors, so that sending it again earns nothing.
            if entry.standing != "proved":
                self._position.earnings.release(move.id)
                turn.leave(move.id)
