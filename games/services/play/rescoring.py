"""Replaying a level from its first submission, beside live play, and then swapping the result in."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from heapq import merge
from itertools import chain

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from games.models import Award, Decision, Level, LevelData, Pool, Reliance, Submission
from games.services.levels import preparing
from games.services.play import pools, recording, weights
from games.services.play.changes import Changes, Earned, Step
from games.services.work import locks, waking
from scoring import engine
from scoring.detectors.protocol import Finding
from scoring.errors import Refusal
from scoring.judging.moves import Json


@dataclass
class RescoringReport:
    """What a replay changes. Each pair is before and after."""

    level: str
    goal: tuple[str, str]
    assertions: int = 0
    # [{id, player, text, verdict: pair, points: pair}]
    changes: list[Json] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return bool(self.changes) or self.goal[0] != self.goal[1]


class Replay:
    """One pool played again. It holds a saved game, not a live one, since a practice level has thousands."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.changes = Changes()
        self.snapshot: recording.Snapshot | None = None
        self._last_submission = self._last_decision = 0

    def catch_up(self, puzzle: engine.Puzzle, pool: Pool) -> None:
        if self.snapshot and pool.stamp == self.pool.stamp:
            return
        self.pool = pool
        game = engine.Game(
            puzzle,
            json.loads(self.snapshot.saved) if self.snapshot else None,
            practice=not pool.pays,
            recall=self.changes.recall,
            replaying=json.loads(Pool.objects.values_list("saved", flat=True).get(pk=pool.pk)),
        )
        for step in self._steps():
            self.changes.play(game, step)
        self.snapshot = recording.Snapshot.of(game)

    def _steps(self) -> Iterator[Step]:
        judged = self.pool.submissions.filter(pk__lte=self.pool.judged_up_to)
        submissions = judged.filter(pk__gt=self._last_submission).order_by("pk")
        applied = Decision.objects.filter(submission__in=judged, after__lte=self.pool.judged_up_to)
        decisions = list(applied.filter(pk__gt=self._last_decision).select_related("submission").order_by("pk"))
        self._last_submission = self.pool.judged_up_to
        self._last_decision = decisions[-1].pk if decisions else self._last_decision
        return merge(
            submissions.only("player", "pool", "loop", "text", "created_at", "given_up"), decisions, key=_place
        )


def _place(step: Step) -> tuple[int, int]:
    return (step.pk, 0) if isinstance(step, Submission) else (step.after or 0, step.pk)


def rescorable() -> QuerySet[Level]:
    return Level.objects.exclude(state__in=[Level.State.PREPARING, Level.State.FAILED]).order_by("pk")


def rescore(
    level: Level, chosen: Mapping[str, int] | None = None, *, findings: Sequence[Finding] = (), dry_run: bool = False
) -> RescoringReport:
    """Replay with these weights, or the current ones, and any new baseline facts. This runs the solver."""
    with locks.hold(locks.RESCORING, level.pk, wait=True):
        level.refresh_from_db()
        stored = puzzle = pools.puzzle_of(level)
        if puzzle.level.unreadable:
            # A replay could prove nothing, and would take away its points.
            raise Refusal(puzzle.level.unreadable, level.slug)
        chosen = chosen or weights.current()
        if dict(chosen) != dict(puzzle.weights):
            puzzle = engine.reweigh(puzzle, chosen)
        if findings:
            puzzle = engine.add_facts(puzzle, findings)
        new_fields = None if puzzle is stored or dry_run else preparing.puzzle_fields(puzzle)

        replays: dict[int, Replay] = {}
        _catch_up(level, puzzle, replays)
        shapes = {} if dry_run else _changed_shapes(level)
        # Live play has gone on meanwhile. Take most of that without the lock, and only the last of it with it.
        _catch_up(level, puzzle, replays)
        with nullcontext() if dry_run else locks.hold(locks.LEVEL, level.pk, wait=True):
            _catch_up(level, puzzle, replays)
            swap = Swap(level, list(replays.values()))
            if not dry_run:
                swap.store(new_fields, shapes)
    if not dry_run:
        waking.judge(level.pk)
    return swap.report


def _catch_up(level: Level, puzzle: engine.Puzzle, replays: dict[int, Replay]) -> None:
    for pool in level.pools.defer("saved", "view", "proof"):
        replays.setdefault(pool.pk, Replay(pool)).catch_up(puzzle, pool)


def _changed_shapes(level: Level) -> dict[int, Json]:
    judged = level.submissions.filter(status=Submission.Status.SCORED, given_up=False)
    return {
        move: fields
        for move, text, detectable, shape in judged.values_list("pk", "text", "shape_detectable", "shape")
        if (fields := recording.shape_fields(text)) != {"shape_detectable": detectable, "shape": shape}
    }


class Swap:
    """The difference between what is stored and what the replays gave. Only that is written."""

    def __init__(self, level: Level, replays: list[Replay]) -> None:
        self.level, self.replays = level, replays
        judgements = {move: each for replay in replays for move, each in replay.changes.judgements.items()}
        earned = dict(chain(*(replay.changes.awards.items() for replay in replays)))
        held = level.awards.filter(submission__isnull=False).values_list("submission", "kind", "earned_at")
        # What the replays did not pay again is withdrawn.
        self.awards = {(move, kind): Earned(0, at) for move, kind, at in held} | earned

        goal = next(each.snapshot.goal for each in replays if each.snapshot and each.pool.player_id is None)
        self.report = RescoringReport(level.slug, (Level.objects.values_list("goal", flat=True).get(pk=level.pk), goal))
        self.revised: dict[int, Json] = {}
        for old in level.submissions.order_by("pk").values(
            "pk", "text", "points", "player__username", *recording.JUDGED_FIELDS
        ):
            if old["pk"] in judgements:
                new = recording.judged_fields(judgements[old["pk"]])
                points = sum(earned.get((old["pk"], kind), (0,))[0] for kind in Award.Kind.values)
                self._compare(old, new, points)

    def _compare(self, old: Json, new: Json, points: int) -> None:
        self.report.assertions += 1
        # The solver may pick another counterexample each time, and the one that the player has seen is as good.
        same_case = old["verdict"] == new["verdict"] and old["counterexample"] and new["counterexample"]
        if any(old[name] != new[name] for name in new.keys() - ({"counterexample", "reason"} if same_case else set())):
            self.revised[old["pk"]] = new
        if (old["verdict"], old["points"]) != (new["verdict"], points):
            self.report.changes.append(
                {
                    "id": old["pk"],
                    "player": old["player__username"],
                    "text": old["text"],
                    "verdict": (old["verdict"], new["verdict"]),
                    "points": (old["points"], points),
                }
            )

    @transaction.atomic
    def store(self, puzzle_fields: tuple[Json, Json] | None, shapes: dict[int, Json]) -> None:
        level, now = self.level, timezone.now()
        for replay in self.replays:
            recording.store_pool(level, replay.pool, replay.snapshot, replay.changes.proved_at)
            Reliance.objects.filter(pool=replay.pool).delete()
            recording.store_reliances(replay.pool, replay.changes.judgements.values())
        for move, fields in self.revised.items():
            Submission.objects.filter(pk=move).update(**fields, changed_at=now)
        for move, fields in shapes.items():
            Submission.objects.filter(pk=move).update(**fields)
        versions = recording.version_fields()
        level.submissions.filter(status=Submission.Status.SCORED).exclude(**versions).update(**versions)
        if puzzle_fields:
            summary, data = puzzle_fields
            Level.objects.filter(pk=level.pk).update(**summary)
            LevelData.objects.filter(level=level).update(**data)
        recording.store_awards(self.awards)
