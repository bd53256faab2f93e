"""One level in play: judges each move, and revises the earlier ones that it proves or breaks."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from scoring.budget import Deadline, OutOfTime
from scoring.errors import InvalidAssertion
from scoring.judging import reasons
from scoring.judging.board import read_at
from scoring.judging.display import shown_failure
from scoring.judging.evidence import Sighting
from scoring.judging.moves import Award, Goal, Json, Judgement, Move, Outcome, Status
from scoring.judging.points import bonus
from scoring.judging.pool import Waiting, key, text
from scoring.judging.position import Position
from scoring.judging.puzzle import Puzzle
from scoring.judging.screening import Entry, Screen, waiting_key
from scoring.limits import LIMITS
from scoring.programs.failures import Failure
from scoring.programs.prover import Claim
from scoring.programs.search import Search
from scoring.solver import NORMAL

Recall = Callable[[Collection[str]], Iterable[Move]]

_MOVE_SECONDS = 15
# Helpers have their verdicts already, and every player can add some, so a loop keeps only the latest.
_MOST_HELPERS = 30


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
        self._pool, self._evidence, self._entries = position.pool, position.evidence, position.entries
        self._past = Position(puzzle, replaying, only_discoveries=True) if replaying else None
        self._screen = Screen(position.pool, position.earnings, position.entries)
        self._search = Search(self.level.program) if self.level.program else None
        self._outcome = Outcome()
        self._queue: dict[int, Move] = {}
        self._seen: dict[int, Move] = {}

    @property
    def goal(self) -> Goal:
        return self._position.progress.goal

    def save(self) -> Json:
        return self._position.save()

    def view(self) -> Json:
        return self._position.view()

    def proof(self) -> tuple[dict[int, list[str]], list[int]] | None:
        """The invariants that the goal's proof needs, by loop, and the players who found them."""
        claims = self._position.progress.needed()
        if claims is None:
            return None
        invariants = {
            loop.number: [text(each) for each in claims if each.loop == loop.number] for loop in self.level.loops
        }
        return invariants, list(dict.fromkeys(each.move.player for each in self._provers()))

    def play(self, move: Move) -> Outcome:
        self._position.now = max(self._position.now, move.id)
        return self._step(move, self._judge)

    def give_up(self, move: Move) -> Outcome:
        return self._step(move, lambda move: self._tell(Judgement(move.id, "undecided", reasons.UNDECIDED)))

    def accept(self, move: Move) -> Outcome:
        return self._step(move, self._accept)

    def reject(self, move: Move) -> Outcome:
        return self._step(move, self._reject)

    def _step(self, move: Move, act: Callable[[Move], None]) -> Outcome:
        self._outcome, self._seen = Outcome(), {move.id: move}
        revealed = len(self._evidence.revealed)
        act(move)
        while self._queue:
            self._judge(self._queue.pop(min(self._queue)))
        self._outcome.changed |= len(self._evidence.revealed) > revealed
        return self._outcome

    def _tell(self, judgement: Judgement) -> None:
        self._outcome.judgements[judgement.move] = judgement

    def _enter(self, entry: Entry) -> None:
        self._entries[entry.move.id] = entry
        self._outcome.changed = True
        self._tell(entry.judgement)

    def _leave(self, move: int) -> None:
        """Take a move out of the pool, and judge again whatever was a duplicate of it."""
        entry = self._entries.pop(move)
        self._outcome.changed = True
        is_fact = entry.claim in self.puzzle.unproved and entry.claim not in self._evidence.broken_facts
        if not is_fact and all(each.claim != entry.claim for each in self._entries.values()):
            self._pool.waiting.pop(entry.claim, None)
        if entry.standing != "helper":
            self._reopen([waiting_key(move)])

    def _reopen(self, keys: Collection[str]) -> None:
        told = self._outcome.judgements
        stored = [move for move in (self._recall(keys) if self._recall and keys else ()) if move.id not in told]
        known = {**{each.move.id: each.move for each in self._entries.values()}, **self._seen}
        fresh = [known[move] for move in told if move in known and not set(keys).isdisjoint(told[move].rests_on)]
        for move in (*stored, *fresh):
            self._queue[move.id] = self._seen[move.id] = move

    def _examine(self, move: Move, deadline: Deadline) -> tuple[Claim, Judgement] | None:
        """The move's claim and how it stands short of a proof. None, once told, if it is invalid or false."""
        try:
            claim = Claim(
                move.loop,
                read_at({each.number: each.scope for each in self.level.loops if each.rows}, move.loop, move.text),
            )
        except InvalidAssertion as error:
            self._tell(Judgement(move.id, "invalid", reasons.invalid(error)))
            return None
        for sighting in self._past.sightings_at(self._position.now) if self._past else ():
            self._witness(sighting)
        if sighting_ := self._evidence.breaking(claim, deadline.within(5)):
            self._tell_false(move.id, claim, sighting_)
            return None
        return claim, self._screen.judge(move, claim, deadline)

    def _judge(self, move: Move) -> None:
        deadline = Deadline(_MOVE_SECONDS)
        if move.id in self._entries:
            self._leave(move.id)
        try:
            examined = self._examine(move, deadline.within(10))
        except OutOfTime:
            return self._tell(Judgement(move.id, "undecided", reasons.UNDECIDED))
        if examined is None:
            return None
        claim, judgement = examined
        self._tell(judgement)
        if self._pool.houdini is None:
            if judgement.verdict == "novel":
                self._wait(
                    Entry(move, claim, "waiting", replace(judgement, verdict="unproved", reason=reasons.ON_A_TABLE))
                )
        elif judgement.verdict in ("novel", "undecided"):
            self._prove_new(move, claim, judgement, deadline)
        elif not judgement.proved and claim not in self._pool.waiting:
            self._pool.waiting[claim] = Waiting(None)
            self._wait(Entry(move, claim, "helper", judgement))
            self._settle(deadline.within(3))
        return None

    def _prove_new(self, move: Move, claim: Claim, judgement: Judgement, deadline: Deadline) -> None:
        assert self._pool.houdini is not None and self._search is not None
        statuses: dict[str, Status] = {"entry": "holds", "preserved": "holds"}
        failures: list[Failure] = []
        proved_earlier = self._past.pool.proved.get(claim) if self._past else None
        if claim not in self._pool.proved and (proved_earlier is None or proved_earlier > self._position.now):
            for obligation in statuses:
                result = self._pool.houdini.prover.keeps(
                    claim, list(self._pool.proved), NORMAL, deadline.within(5), [obligation]
                )
                statuses[obligation] = result.status
                failures += filter(None, [result.model])
        obligations = {**statuses, "goal": self._position.progress.status_with(claim, deadline)}
        judgement = replace(judgement, obligations=obligations)
        if set(statuses.values()) == {"holds"}:
            self._pool.mark_proved([claim], self._position.now)
        elif self._found_false(move, claim, failures):
            return
        elif judgement.verdict == "undecided":
            return self._tell(judgement)
        else:
            self._pool.waiting[claim] = Waiting(failures[0].states if failures else None)
            judgement = self._unproved(judgement, claim, failures[0] if failures else None)
        self._wait(Entry(move, claim, "waiting", judgement))
        self._settle(Deadline(_MOVE_SECONDS / 2))

    def _unproved(self, judgement: Judgement, claim: Claim, failure: Failure | None) -> Judgement:
        if failure is None:
            return replace(judgement, verdict="undecided", reason=reasons.UNDECIDED)
        shown = shown_failure(failure, self.level.scopes, claim.loop, claim.formula)
        return replace(
            judgement, verdict="unproved", reason=reasons.unproved(shown, claim.formula), counterexample=shown
        )

    def _found_false(self, move: Move, claim: Claim, failures: Iterable[Failure]) -> bool:
        """Search for a real run that breaks the claim."""
        assert self._search is not None
        run = self._search.breaking(claim, [failure.inputs for failure in failures], Deadline(3))
        if run and run.refutation and self.goal == "open":
            self._position.progress.refute(run.refutation)
            self._outcome.changed = True
        if run is None or run.caught is None:
            return False
        sighting = Sighting(claim.loop, run.caught[1], run.inputs[:200], self._position.now)
        self._tell_false(move.id, claim, sighting)
        self._witness(sighting)
        return True

    def _tell_false(self, move: int, claim: Claim, sighting: Sighting) -> None:
        shown = self._evidence.counterexample(sighting, claim.formula)
        self._tell(Judgement(move, "false", reasons.false(shown, claim.formula), counterexample=shown))

    def _witness(self, sighting: Sighting) -> None:
        """A new row may break facts, and assertions that were waiting."""
        self._outcome.changed = True
        fallen = self._evidence.add(sighting)
        for claim in fallen:
            self._pool.waiting.pop(claim, None)
        for entry in list(self._entries.values()):
            if entry.standing != "proved" and self._evidence.breaks(sighting, entry.claim):
                self._tell_false(entry.move.id, entry.claim, sighting)
                self._leave(entry.move.id)
        self._reopen([key(claim) for claim in fallen])

    def _wait(self, entry: Entry) -> None:
        """Add an entry, and make room for it among its player's and its loop's."""
        self._enter(entry)
        if entry.claim in self._pool.proved:
            return
        alike = [
            each
            for _, each in sorted(self._entries.items())
            if (each.standing, each.claim.loop) == (entry.standing, entry.claim.loop)
        ]
        crowded = [each for each in alike if each.move.player == entry.move.player][: -LIMITS.waiting_per_player]
        for each in crowded or (alike[:-_MOST_HELPERS] if entry.standing == "helper" else ()):
            self._leave(each.move.id)

    def _settle(self, deadline: Deadline) -> None:
        """Retry what has a chance, then judge what is newly proved in the order in which it was accepted."""
        now, before = self._position.now, self._position.settled
        if self._past:
            self._pool.mark_proved(
                [each for each in self._pool.waiting if self._past.pool.proved.get(each) == now], now
            )
        failed = self._pool.retry(now, deadline)
        for move, entry in sorted(self._entries.items()):
            if entry.standing not in ("waiting", "helper"):
                continue
            if entry.claim in self._pool.proved:
                self._promote(entry)
            elif entry.standing == "waiting" and (failure := failed.get(entry.claim)):
                # The failure may rest on other players' waiting assertions, but it shows only a state.
                if entry.judgement.verdict == "undecided":
                    self._enter(replace(entry, judgement=self._unproved(entry.judgement, entry.claim, failure)))
            elif entry.claim not in self._pool.waiting:
                self._leave(move)
        self._position.settled = len(self._pool.proved)
        if self._position.settled > before:
            self._reach_for_goal()

    def _promote(self, entry: Entry) -> None:
        judgement = entry.judgement
        if entry.standing == "waiting" and judgement.verdict != "novel":
            try:
                judgement = self._screen.judge(entry.move, entry.claim, Deadline(5))
            except OutOfTime:
                judgement = replace(judgement, verdict="undecided")
        if judgement.verdict == "undecided":
            judgement = replace(judgement, reason=reasons.PROVED_BUT_UNDECIDED)
        elif judgement.verdict == "novel":
            judgement = self._pay(judgement, entry.claim, accepted=False)
        goal = self._position.progress.status_with(entry.claim, Deadline(1))
        obligations = {"entry": "holds", "preserved": "holds", "goal": goal}
        self._enter(
            replace(entry, standing="proved", judgement=replace(judgement, proved=True, obligations=obligations))
        )

    def _pay(self, judgement: Judgement, claim: Claim, *, accepted: bool) -> Judgement:
        impostors, points = self._position.earnings.earn(judgement.move, claim)
        if points and not self.practice:
            self._outcome.awards.append(Award(judgement.move, "impostors", points))
        reason = reasons.novel(impostors, points, accepted=accepted, practice=self.practice)
        return replace(judgement, verdict="novel", reason=reason, impostors=impostors, counterexample=None, rests_on=())

    def _reach_for_goal(self) -> None:
        progress, now = self._position.progress, self._position.now
        assertions = [each.claim for _, each in sorted(self._entries.items()) if each.standing == "proved"]
        past = self._past.progress if self._past else None
        if (
            past
            and past.bonus_settled
            and past.proved_at == now
            and past.proof
            and set(past.proof) <= self._pool.proved.keys()
        ):
            due = not progress.bonus_settled
            progress.proof, progress.proved_at, progress.bonus_settled = past.proof, now, True
        else:
            due = progress.advance(assertions, now, Deadline(5))
        earliest = {each.move.player: each.move.id for each in reversed(self._provers())}
        if due and earliest and not self.practice and (share := bonus(self.puzzle) // len(earliest)):
            self._outcome.awards += [Award(move, "bonus", share) for move in sorted(earliest.values())]

    def _provers(self) -> list[Entry]:
        """The novel assertions in the goal's proof."""
        needed, rejected = set(self._position.progress.proof or ()), self._position.earnings.rejected
        novel = (
            each
            for move, each in sorted(self._entries.items())
            if each.judgement.verdict == "novel" and move not in rejected
        )
        return [each for each in novel if each.standing == "proved" and each.claim in needed]

    def _accept(self, move: Move) -> None:
        self._position.earnings.rejected.discard(move.id)
        self._outcome.changed = True
        entry = self._entries.get(move.id)
        if entry is not None and entry.standing == "proved":
            if entry.judgement.verdict in ("novel", "undecided"):
                self._enter(replace(entry, judgement=self._pay(entry.judgement, entry.claim, accepted=True)))
            return
        try:
            examined = self._examine(move, Deadline(_MOVE_SECONDS))
        except OutOfTime:
            # Too heavy to try on every row is too heavy to try on the impostors.
            reason = reasons.novel(0, 0, accepted=True, practice=self.practice)
            return self._tell(Judgement(move.id, "novel", reason))
        if examined and examined[1].verdict in ("novel", "undecided"):
            claim, judgement = examined
            self._pool.waiting.pop(claim, None)
            self._enter(Entry(move, claim, "accepted", self._pay(judgement, claim, accepted=True)))
        elif examined:
            self._tell(examined[1])
            if entry is not None:
                self._leave(move.id)

    def _reject(self, move: Move) -> None:
        self._position.earnings.withdraw(move.id)
        self._outcome.changed = True
        self._outcome.awards += [Award(move.id, "impostors", 0), Award(move.id, "bonus", 0)]
        entry = self._entries.get(move.id)
        if entry is not None and entry.standing == "accepted":
            verdict = "undecided" if self.level.program else "unproved"
            self._tell(replace(entry.judgement, verdict=verdict, reason=reasons.REJECTED, impostors=0))  # type: ignore[arg-type]
        elif entry is not None:
            self._enter(replace(entry, judgement=replace(entry.judgement, reason=reasons.REJECTED, impostors=0)))
        if entry is not None and entry.standing != "proved":
            self._leave(move.id)
