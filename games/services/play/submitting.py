"""Accepting an assertion. This runs in the web process, and needs no solver."""

import math
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from uuid import UUID

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from games.models import Level, LevelData, Member, Player, Pool, Submission
from games.services.accounts import allowances
from games.services.cohorts import admitting
from games.services.errors import Conflict, OverLimit
from games.services.levels import offering, rehearsing
from games.services.play import hot_queries
from games.services.work import waking
from scoring import engine
from scoring.judging.moves import Json


def board(level: Level) -> engine.Previewer:
    return _board(level.pk, level.stamp)


@lru_cache(maxsize=settings.CACHED_GAMES)
def _board(level_id: int, stamp: UUID) -> engine.Previewer:
    return engine.load_previewer(bytes(LevelData.objects.values_list("board", flat=True).get(level=level_id)))


def submit(
    player: Player,
    level: Level,
    text: str,
    loop: int = 1,
    key: str = "",
    member: Member | None = None,
    *,
    rehearsal: bool = False,
) -> Submission:
    """Commit the assertion, then wake a worker. Raises InvalidAssertion, OverLimit, Conflict or Forbidden.

    With `member` it is played within their cohort, which must have the level. A `rehearsal` is never within one.
    The limits count stored submissions, so a request that fails for any reason uses none of them.
    """
    with allowances.reading(text, f"player {player.pk}"):
        previewer = board(level)
        loop, aimed = previewer.aimed(loop, text)
        read = {"translations": previewer.check(loop, aimed), "kind": previewer.kind(loop, aimed)}
        return _accept(player, level, text if aimed == text else aimed.strip(), loop, key, read, member, rehearsal)


def _accept(
    player: Player, level: Level, text: str, loop: int, key: str, read: Json, member: Member | None, rehearsal: bool
) -> Submission:
    cohort_id = member.cohort_id if member else None
    with transaction.atomic():
        hot_queries.lock_player(player.pk)
        if key and (earlier := Submission.objects.filter(player=player, idempotency_key=key).first()):
            place = earlier.level.current_id or earlier.level_id, earlier.cohort_id, earlier.pool.rehearsal
            if (*place, earlier.loop, earlier.text) != (level.pk, cohort_id, rehearsal, loop, text):
                raise Conflict("That Idempotency-Key was used for a different assertion. Send a new key.")
            return earlier
        now = timezone.now()
        if member:
            admitting.check_window(member, now)
        window_start = now - timedelta(seconds=settings.SUBMIT_RATE.seconds)
        usage = hot_queries.usage(player.pk, level.pk, window_start)
        _check_limits(player, usage, window_start)
        submission = Submission(player=player, level=level, loop=loop, text=text, idempotency_key=key, **read)
        submission.cohort_id, submission.created_at = cohort_id, now
        if rehearsal:
            submission.pool_id = rehearsing.pool_to_play(level.pk, player)
        else:
            submission.pool_id = _pool_to_play(level, player, cohort_id if member and member.cohort.apart else None)
            if usage.has_skipped:
                offering.unskip(player, level)
        if not hot_queries.insert(submission, level.digest):
            raise Conflict("This level has just changed. Load it again.")
    # It is committed, so a failure from here on is left to the sweep, and the player still gets the receipt.
    with suppress(DatabaseError):
        # A worker that has yet to store an earlier one of this pool will look again afterwards, and find this one.
        if hot_queries.first_queued(submission.pool_id) == submission.pk:
            waking.judge(level.pk)
    return submission


def _pool_to_play(level: Level, player: Player, cohort_id: int | None) -> int:
    pool_id, per_player = hot_queries.pool_to_play(level.pk, player.pk, cohort_id)
    if not per_player:
        return pool_id
    rules = Pool.objects.values("pays", "reviewed").get(pk=pool_id)
    return Pool.objects.create(level=level, player=player, cohort_id=cohort_id, **rules).pk


def _check_limits(player: Player, usage: hot_queries.Usage, window_start: datetime) -> None:
    rate = settings.SUBMIT_RATE
    if usage.recent >= rate.count:
        oldest = player.submissions.filter(created_at__gt=window_start).aggregate(at=Min("created_at"))["at"]
        wait = math.ceil((oldest - window_start).total_seconds() if oldest else rate.seconds)
        raise OverLimit(f"The limit on submissions is {rate}. Try again in {wait} seconds.", wait)
    if usage.queued >= settings.MAX_QUEUED:
        raise OverLimit(f"The limit on queued assertions is {settings.MAX_QUEUED}. Wait for a verdict.", 1)
