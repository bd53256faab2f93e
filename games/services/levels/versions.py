"""Putting a new version of a level in the place of the old, in one transaction.

The level keeps its row, and with it its address, settings, cohorts and awards. The old version moves to a retired row
of its own, with its pools and assertions. Copies of those join the new version's queue in their order, so ordinary
judging plays them, ahead of anything that is submitted later. `ranking.offsets` keeps them from being paid twice.
"""

import uuid
from copy import copy
from itertools import count, islice
from typing import Any

from django.db import transaction

from games.models import Board, Credit, Decision, Level, LevelData, Pool, Submission
from games.services.ranking import standings
from games.services.work import waking
from scoring.judging.moves import Json

_COPIED = ("player_id", "cohort_id", "loop", "text", "translations", "created_at")
_RULES = ("player_id", "cohort_id", "per_player", "pays", "reviewed", "rehearsal")
_A_STATEMENT = 500


def free_slug(wanted: str, reserved: frozenset[str] = frozenset(), model: type[Level | Board] = Level) -> str:
    taken = {*model.objects.filter(slug__startswith=wanted).values_list("slug", flat=True), *reserved}
    return next(slug for number in count(1) if (slug := f"{wanted}-{number}" if number > 1 else wanted) not in taken)


def old_slug(level: Level) -> str:
    """The address that the level's present version gets once it is replaced."""
    return free_slug(f"{level.slug[:88]}-v{level.version}")


@transaction.atomic
def install(level_id: int, summary: Json, data: Json) -> None:
    """An old version that nobody had played is not kept. Call it with the level's locks held."""
    # Nothing joins the level's queue until the transaction ends.
    level = Level.objects.select_for_update(no_key=True).get(pk=level_id)
    pools = list(level.pools.defer("saved", "view", "proof").order_by("pk"))
    old = _set_aside(level) if level.submissions.exists() else None
    level.pools.all().delete()
    # A submitter who has chosen one of the old pools is turned back by the change of digest.
    fenced = {"digest": uuid.uuid4().hex} if summary["digest"] == level.digest else {}
    standing = {name: data["opening"][name] for name in ("goal", "termination")}
    Level.objects.filter(pk=level_id).update(**summary | fenced, **standing, version=level.version + 1)
    LevelData.objects.filter(level=level).update(**data)
    successors = {
        pool.pk: Pool.objects.create(
            level=level,
            **{name: getattr(pool, name) for name in _RULES},
            **data["opening"] if pool.player_id is None else {},
        ).pk
        for pool in pools
    }
    if old:
        _queue_again(old, level, successors)
        standings.refresh(set(level.awards.values_list("player", flat=True)))
        waking.judge(old.pk)
        waking.judge(level.pk)


def _set_aside(level: Level) -> Level:
    old, data = copy(level), LevelData.objects.get(level=level)
    old.pk, old.slug, old.current = None, old_slug(level), level
    old.state, old.publish, old.tutorial = Level.State.RETIRED, False, None
    old.save(force_insert=True)
    data.level = old
    data.save(force_insert=True)
    Pool.objects.filter(level=level).update(level=old, stamp=uuid.uuid4())
    Submission.objects.filter(level=level).update(level=old)
    Credit.objects.filter(level=level).update(level=old)
    return old


def _queue_again(old: Level, level: Level, successors: dict[int, int]) -> None:
    """A reviewer's last word on an assertion is queued with it, and is applied once it has its new verdict."""
    decided: Any = Decision.objects.filter(submission__level=old, given_up=False).order_by("pk")
    words = {
        each.pop("submission"): each
        for each in decided.values("submission", "review", "note", "reviewer_id", "created_at")
    }
    words = {move: word for move, word in words.items() if word["review"] != Decision.Review.RESTORED}
    originals = old.submissions.order_by("pk").values("pk", "pool", *_COPIED).iterator(_A_STATEMENT)
    while some := list(islice(originals, _A_STATEMENT)):
        copies = Submission.objects.bulk_create(
            Submission(level=level, replay_of_id=each.pop("pk"), pool_id=successors[each.pop("pool")], **each)
            for each in some
        )
        Decision.objects.bulk_create(
            Decision(submission=each, **words[each.replay_of_id]) for each in copies if each.replay_of_id in words
        )
