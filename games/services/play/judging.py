"""Draining a level's queue: one worker a pool, in the order of acceptance, a batch a transaction."""

import logging
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import takewhile

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from games.models import Decision, Level, Pool, Reliance, Submission
from games.services.play import hot_queries, pools, recording
from games.services.play.changes import Changes, Step
from games.services.webhooks import events
from games.services.work import attempts, locks, waking
from scoring.judging.moves import Json

log = logging.getLogger(__name__)

BATCH_SIZE = 50
# No verdict is held back for much longer than this by the rest of its batch.
BATCH_SECONDS = 0.1
# After this a task lets other levels have the worker.
TURN_SECONDS = 1.0
# Behind a backlog both stretch, in step with how long the oldest has waited. A few more seconds then hurt nobody,
# and each change of level costs a worker all that its caches held.
SECONDS_A_STRETCH = 4
# A turn is added to the time limit, so it stays small beside it.
MOST_STRETCH = min(8, max(1, settings.JUDGE_SECONDS // 7))
# An attempt on something newer than this is not counted, which saves most verdicts a commit. A later one will be.
FRESH_SECONDS = 1


def judge_waiting(level_id: int) -> None:
    """Judge the level's free pools for one turn. Running this twice, or in two workers at once, changes nothing."""
    start, stretch, got_one = time.monotonic(), 1.0, True
    # Look again once the locks are released: a worker that was woken meanwhile has found one held, and left.
    while got_one:
        got_one = False
        for pool_id in hot_queries.waiting_pools(level_id):
            if time.monotonic() >= start + stretch * TURN_SECONDS:
                return waking.judge(level_id)
            with locks.hold_pool(level_id, pool_id) as held:
                if held:
                    got_one, stretch = True, _judge_next(pool_id)


def _judge_next(pool_id: int) -> float:
    """Judge one batch, if the pool has one. Gives how far its backlog stretches a turn."""
    found = hot_queries.pool_to_judge(pool_id)
    if not found or not (steps := _next_steps(found.pool, found.decision)):
        return 1
    stretch = min(max(1, _waited(steps[0]) / SECONDS_A_STRETCH), MOST_STRETCH)
    _judge(found.level, found.pool, steps, stretch * BATCH_SECONDS, found.watched)
    return stretch


def _waited(step: Step) -> float:
    return (timezone.now() - step.created_at).total_seconds()


def _next_steps(pool: Pool, decision: int | None) -> Sequence[Step]:
    """A waiting decision, or else the next submissions."""
    if decision:
        return [Decision.objects.get(pk=decision)]
    queued = hot_queries.queued(pool, BATCH_SIZE)
    if not queued or queued[0].suspect or queued[0].attempts:
        return queued[:1]
    return list(takewhile(lambda each: not each.attempts, queued))


def _judge(level: Level, pool: Pool, steps: Sequence[Step], seconds: float, watched: bool) -> None:
    opened = pools.take(level, pool)
    try:
        with _attempt(steps):
            if played := _play(level, pool, opened, steps, seconds):
                telling = _telling(pool, opened.changes, played) if watched else nullcontext()
                _store(level, pool, opened.changes, played, steps[len(played.steps) :], telling)
                pools.keep(level, pool, opened)
    except recording.Overtaken:
        log.warning("level=%s was moved on by another worker", level.slug)


def _attempt(steps: Sequence[Step]) -> AbstractContextManager[None]:
    first = steps[0]
    if not first.attempts and _waited(first) < FRESH_SECONDS:
        return nullcontext()
    if len(steps) > 1:
        Submission.objects.filter(pk__in=[each.pk for each in steps]).update(suspect=True)
        return nullcontext()
    first.given_up = attempts.are_spent(first)
    return nullcontext() if first.given_up else attempts.counted(first)


@dataclass(frozen=True)
class _Played:
    steps: Sequence[Step]
    snapshot: recording.Snapshot | None
    # By submission, for those that get their first verdict.
    shapes: dict[int, Json]


def _play(level: Level, pool: Pool, opened: pools.OpenPool, steps: Sequence[Step], seconds: float) -> _Played | None:
    """As many of the steps as there is time for. None if the engine failed on one."""
    start = time.monotonic()
    played: list[Step] = []
    try:
        for step in steps:
            opened.changes.play(opened.game, step)
            played.append(step)
            if time.monotonic() > start + seconds:
                break
        snapshot = recording.Snapshot.of(opened.game) if opened.changes.changed or not pool.judged_up_to else None
        pool.solver_seconds += time.monotonic() - start
        scopes = opened.game.level.scopes
        shapes = {
            each.pk: {} if each.given_up else recording.shape_fields(each.text, scopes.get(each.loop))
            for each in played
            if isinstance(each, Submission)
        }
    except Exception as error:
        if isinstance(error, attempts.OUTAGES) or steps[0].given_up:
            raise
        log.exception("level=%s failed on %s", level.slug, step)
        attempts.blame(step)
        return None
    return _Played(played, snapshot, shapes)


def _telling(pool: Pool, changes: Changes, played: _Played) -> AbstractContextManager[None]:
    decided = (step.submission_id for step in played.steps if isinstance(step, Decision))
    moves = {*changes.judgements, *(move for move, _ in changes.awards), *decided}
    return events.of_play(Pool.objects.filter(pk=pool.pk), Submission.objects.filter(pk__in=moves))


def _store(
    level: Level, pool: Pool, changes: Changes, played: _Played, left: Sequence[Step], telling: AbstractContextManager
) -> None:
    with transaction.atomic(), telling:
        pool.judged_up_to = max([pool.judged_up_to, *played.shapes])
        recording.store_pool(level, pool, played.snapshot, changes.proved_at)
        _store_steps(pool, played.steps, left)
        _store_judgements(pool, changes, played.shapes)
        recording.store_awards(changes.awards)
    for move, judgement in changes.judgements.items():
        log.info("submission=%d level=%s verdict=%s", move, level.slug, judgement.verdict)


def _store_steps(pool: Pool, played: Sequence[Step], left: Sequence[Step]) -> None:
    if left:
        Submission.objects.filter(pk__in=[each.pk for each in left]).update(suspect=False)
    for step in played:
        if isinstance(step, Decision):
            Decision.objects.filter(pk=step.pk).update(after=pool.judged_up_to, given_up=step.given_up)
            if not step.given_up:
                review = "" if step.review == Decision.Review.RESTORED else step.review
                Submission.objects.filter(pk=step.submission_id).update(review=review, changed_at=timezone.now())
        elif step.given_up:
            Submission.objects.filter(pk=step.pk).update(given_up=True)


def _store_judgements(pool: Pool, changes: Changes, shapes: dict[int, Json]) -> None:
    """`shapes` has the submissions that get their first verdict. The others are revised."""
    now, stored = timezone.now(), {}
    for move, judgement in changes.judgements.items():
        fields = recording.judged_fields(judgement) | recording.version_fields() | {"changed_at": now}
        if move in shapes:
            fields |= shapes[move] | {"status": Submission.Status.SCORED, "scored_at": now, "suspect": False}
        stored[move] = fields
    hot_queries.update(Submission, stored)
    if revised := changes.judgements.keys() - shapes.keys():
        Reliance.objects.filter(submission__in=revised).delete()
    recording.store_reliances(pool, changes.judgements.values())
