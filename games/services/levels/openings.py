"""A level as it stands before anyone has played, which is where each of a cohort's pools begins.

Working it out runs the solver, so it is stored when a level is prepared or rescored. A level that a release prepared
has none, and gets it from a worker once a cohort needs it.
"""

import logging

from django.db import transaction
from django.db.models import QuerySet

from games.models import Level, LevelData, Pool
from games.models.levels import Goal
from games.services.play import pools
from games.services.play.recording import Snapshot
from games.services.work import attempts, locks, waking
from scoring import engine
from scoring.judging.moves import Json

log = logging.getLogger(__name__)


def of_puzzle(puzzle: engine.Puzzle) -> Json:
    """As fields of a pool."""
    return vars(Snapshot.of(engine.Game(puzzle)))


def opening_of(level: Level) -> Json:
    """Inside a transaction, which keeps a worker from storing another until the new pool is there to get it."""
    data = LevelData.objects.select_for_update(no_key=True).only("opening", "loops", "goal_parts").get(level=level)
    if data.opening:
        return data.opening
    waking.background()
    return outline(level, data)


def outline(level: Level, data: LevelData) -> Json:
    """What stands in for an opening that is not stored. It has no facts."""
    loops: list[Json] = [
        {"number": each["number"], "facts": [], "proved": [], "obligations": None} for each in data.loops
    ]
    goal = Goal.NONE if level.goal == Goal.NONE else Goal.PROVED if level.baseline_proves else Goal.OPEN
    termination = Goal.NONE if level.termination == Goal.NONE else Goal.OPEN
    return {"goal": goal, "termination": termination, "view": {"goal": goal, "refutation": None, "loops": loops}}


def share(level: Level, opening: Json) -> None:
    """Give it to the cohorts' pools that nobody has played in."""
    Pool.objects.filter(level=level, player=None, judged_up_to=0).exclude(cohort=None).update(**opening)


def awaited() -> QuerySet[Level]:
    needed = Pool.objects.filter(player=None).exclude(cohort=None).values("level")
    prepared = Level.objects.exclude(state__in=[Level.State.PREPARING, Level.State.FAILED])
    return prepared.filter(pk__in=needed, data__opening__isnull=True)


def open_next() -> bool:
    """Whether there was a level that lacked one."""
    level = awaited().first()
    if level is None:
        return False
    with locks.hold(locks.RESCORING, level.pk, wait=True):
        try:
            opening = of_puzzle(pools.puzzle_of(level))
        except attempts.OUTAGES:
            raise
        except Exception:
            # Its pools then show no facts until their first verdict, and nothing waits behind it.
            log.exception("level=%s has no opening", level.slug)
            opening = {}
        with transaction.atomic():
            if LevelData.objects.filter(level=level, opening__isnull=True).update(opening=opening) and opening:
                share(level, opening)
    return True
