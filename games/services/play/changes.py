"""Playing steps through a game, and keeping what they change until it is stored."""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from games.models import Decision, Submission
from games.models.levels import Goal
from scoring.engine import Game
from scoring.judging.moves import Judgement, Move

# What happens in a pool, in one order.
Step = Submission | Decision
# A submission's id and an award's kind.
AwardKey = tuple[int, str]


class Earned(NamedTuple):
    points: int
    # When the step that brought the points was accepted.
    at: datetime
    beyond: int = 0


def move_of(submission: Submission) -> Move:
    return Move(submission.pk, submission.player_id, submission.loop, submission.text)


def reliance_key(key: str) -> str:
    # The engine's keys can be longer than a database index allows.
    return hashlib.blake2b(key.encode(), digest_size=16).hexdigest()


class Changes:
    def __init__(self) -> None:
        self.judgements: dict[int, Judgement] = {}
        self.awards: dict[AwardKey, Earned] = {}
        self.changed = False
        self.proved_at: datetime | None = None
        self._resting_on: dict[str, set[int]] = defaultdict(set)

    def play(self, game: Game, step: Step) -> None:
        if isinstance(step, Submission):
            outcome = (game.give_up if step.given_up else game.play)(move_of(step))
        elif step.given_up:
            return
        else:
            act = {"accepted": game.accept, "rejected": game.reject, "restored": game.restore}[step.review]
            outcome = act(move_of(step.submission))

        for move, judgement in outcome.judgements.items():
            if earlier := self.judgements.get(move):
                for key in earlier.rests_on:
                    self._resting_on[key].discard(move)
            for key in judgement.rests_on:
                self._resting_on[key].add(move)
            self.judgements[move] = judgement
        for award in outcome.awards:
            held = self.awards.get((award.move, award.kind))
            if held is None or (held.points, held.beyond) != (award.points, award.beyond):
                self.awards[award.move, award.kind] = Earned(award.points, step.created_at, award.beyond)
        self.changed |= outcome.changed
        if self.proved_at is None and game.goal == Goal.PROVED:
            self.proved_at = step.created_at

    def recall(self, keys: Collection[str], stored: Collection[int] = ()) -> list[Move]:
        """The moves that rest on these keys. `stored` are those that did before these changes."""
        ids = {move for move in stored if move not in self.judgements}
        ids.update(*(self._resting_on.get(key, ()) for key in keys))
        found = Submission.objects.only("player", "loop", "text").in_bulk(ids)
        return [move_of(found[move]) for move in sorted(ids)]
