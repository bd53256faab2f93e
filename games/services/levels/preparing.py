"""Running the detectors on a new level, after which it takes submissions."""

import logging
import uuid
from dataclasses import asdict
from functools import partial

from celery.exceptions import SoftTimeLimitExceeded
from django.conf import settings
from django.db import transaction
from django.db.models import F

from games.models import Level, LevelData, Pool
from games.services.levels import openings
from games.services.play import weights
from games.services.work import attempts, locks, spreading
from games.services.work.spreading import Stages
from scoring import engine
from scoring.errors import Refusal
from scoring.judging.moves import Json
from scoring.programs.options import ReadOptions

log = logging.getLogger(__name__)


def prepare_next() -> bool:
    """Whether there was a level that nobody else was preparing."""
    waiting = Level.objects.filter(state=Level.State.PREPARING).order_by(F("tutorial").asc(nulls_last=True), "pk")
    return any(prepare(level_id) for level_id in waiting.values_list("pk", flat=True))


def prepare_lesson(*, last: bool) -> bool:
    """The same for the tutorial's first or last level."""
    waiting = Level.objects.filter(state=Level.State.PREPARING).exclude(tutorial=None)
    return any(map(prepare, waiting.order_by("-tutorial" if last else "tutorial").values_list("pk", flat=True)))


def prepare(level_id: int) -> bool:
    """Whether this call dealt with the level. It ends ready, a draft, or failed with the cause in `error`."""
    return spreading.here(stages(level_id))


def stages(level_id: int, *, wait: bool = False) -> Stages[bool]:
    with locks.hold(locks.LEVEL, level_id, wait=wait) as held:
        waiting = Level.objects.filter(pk=level_id, state=Level.State.PREPARING)
        level = waiting.first() if held else None
        if level is None:
            return False
        try:
            with attempts.counted(level):
                yield from _prepare(level)
        except attempts.OUTAGES:
            raise
        except Exception as error:
            waiting.filter(stamp=level.stamp).update(state=Level.State.FAILED, error=explain(error))
        return True


def explain(error: Exception) -> str:
    """What to tell an admin about background work that failed. Call it while handling the error."""
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, SoftTimeLimitExceeded):
        return f"The work ran past the limit of {settings.BACKGROUND_SECONDS} seconds."
    log.exception("The engine failed")
    return f"The engine failed with {error!r}. The log has the details."


def sampled_level(level_id: int) -> engine.SampledLevel:
    return engine.load_level(bytes(LevelData.objects.values_list("sampled", flat=True).get(level=level_id)))


def reading_of(level: Level) -> tuple[ReadOptions, list[str]] | None:
    """How its C is read, and the names of its headers. None for a table."""
    stored = LevelData.objects.filter(level=level, level__kind=Level.Kind.PROGRAM).values_list("sampled", flat=True)
    return engine.load_reading(bytes(sampled)) if (sampled := stored.first()) else None


def _prepared(sampled: bytes, chosen: dict[str, int], hidden: bool) -> tuple[Json, Json, int]:
    puzzle = engine.prepare(engine.load_level(sampled), chosen, hidden=hidden)
    return *puzzle_fields(puzzle), engine.difficulty(puzzle)


def _prepare(level: Level) -> Stages[None]:
    sampled = bytes(LevelData.objects.values_list("sampled", flat=True).get(level=level))
    summary, data, difficulty = yield partial(_prepared, sampled, weights.current(), level.hide_source)
    opening = data["opening"]
    state = Level.State.READY if level.publish else Level.State.DRAFT
    with transaction.atomic():
        unchanged = Level.objects.filter(pk=level.pk, stamp=level.stamp, state=Level.State.PREPARING)
        if unchanged.update(state=state, goal=opening["goal"], termination=opening["termination"], **summary):
            Level.objects.filter(pk=level.pk, unrated=True).update(difficulty=difficulty, unrated=False)
            LevelData.objects.filter(level=level).update(**data)
            fields = opening | level.pool_rules | {"stamp": uuid.uuid4()}
            Pool.objects.update_or_create(level=level, player=None, cohort=None, defaults=fields)
            openings.share(level, opening)


def puzzle_fields(puzzle: engine.Puzzle) -> tuple[Json, Json]:
    """What `Level` and `LevelData` keep of a puzzle."""
    summary = {
        "stamp": uuid.uuid4(),
        "error": "",
        "notices": list(puzzle.level.notices),
        "reports": [asdict(report) for report in puzzle.reports],
        "baseline_proves": puzzle.baseline_proves,
        "machines_prove": puzzle.machines_prove,
    }
    data = {
        "puzzle": engine.dump_puzzle(puzzle),
        "board": engine.dump_previewer(puzzle.level),
        "loops": engine.shown_loops(puzzle.level),
        "goal_parts": engine.goal_parts(puzzle.level),
        "facts": engine.shown_facts(puzzle.facts, puzzle.machines_proof()),
        "arguments": engine.shown_arguments(puzzle.arguments, puzzle.level.scopes),
        "opening": openings.of_puzzle(puzzle),
    }
    return summary, data
