"""Writing events down for their webhooks, in the transaction that brings them about.

An event is the difference between what is stored before a block and after it. So live play, a review and a rescore
all tell of the same things, and work that changes nothing tells of nothing.
"""

import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import product

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from games.models import Assignment, Cohort, Delivery, Level, Member, Pool, Solution, Submission, Webhook
from games.models.ranking import Contest, Measure
from games.models.webhooks import EventType
from games.services.ranking.leaderboards import Place, Ranking
from scoring.judging.moves import Json

_TOLD = ("id", "level", "loop", "player", "verdict", "points", "beyond", "review")
_TOLD_OF_SOLUTIONS = ("id", "board", "player", "verdict", "cost", "best", "points", "beyond")
_watching_leaders = ContextVar("watching_leaders", default=False)


def _listening(cohorts: Iterable[object]) -> list[Webhook]:
    """The webhooks of the public game and of these cohorts."""
    return list(Webhook.objects.filter(Q(cohort=None) | Q(cohort__in=cohorts), active=True).only("cohort", "events"))


def _deliveries(kind: EventType, data: Json, webhooks: Iterable[Webhook]) -> list[Delivery]:
    event = {"event": f"msg_{uuid.uuid4().hex}", "type": kind, "data": data, "created_at": timezone.now()}
    return [Delivery(webhook=each, **event) for each in webhooks if kind in each.events]


@contextmanager
def of_play(pools: QuerySet[Pool], submissions: QuerySet[Submission]) -> Iterator[None]:
    """Tell of the goals that the block proves in these pools, and the verdicts that it gives these submissions."""
    levels = pools.values(address=Coalesce("level__current", "level"))
    webhooks = _listening(Assignment.objects.filter(level__in=levels).values("cohort"))
    if not webhooks:
        yield
        return
    if versioned := list(Level.objects.filter(pk__in=levels, version__gt=1).values_list("pk", flat=True)):
        # A change to one award can change what is set off against the player's others for the level.
        theirs = Q(level__in=versioned) | Q(level__current__in=versioned)
        theirs &= Q(player__in=submissions.values("player")) & (Q(points__gt=0) | Q(offsets__isnull=False))
        submissions = Submission.objects.filter(theirs | Q(pk__in=submissions))
    judged = submissions.filter(status=Submission.Status.SCORED).order_by("pk")
    before = set(judged.values_list(*_TOLD))
    unproved = set(pools.filter(proved_at=None, rehearsal=False).values_list("pk", flat=True))
    yield
    deliveries = []
    for *told, played_in, pool_of in judged.values_list(*_TOLD, "cohort", "pool__cohort"):
        if tuple(told) not in before:
            data = dict(zip(_TOLD, told, strict=True))
            hearing = (each for each in webhooks if each.cohort_id in (played_in, pool_of))
            deliveries += _deliveries(EventType.VERDICT, data | {"review": data["review"] or None}, hearing)
    for pool in pools.exclude(proved_at=None).only("level", "cohort", "player", "proof") if unproved else ():
        if pool.pk in unproved and pool.proof and (provers := pool.proof["players"]):
            within = {pool.cohort_id, *pool.submissions.filter(player__in=provers).values_list("cohort", flat=True)}
            data = {"level": pool.level_id, "players": provers, "alone": pool.player_id is not None}
            deliveries += _deliveries(EventType.GOAL, data, (each for each in webhooks if each.cohort_id in within))
    Delivery.objects.bulk_create(deliveries)


@contextmanager
def of_solutions(solutions: QuerySet[Solution]) -> Iterator[None]:
    """Tell of the verdicts and points that the block gives these solutions."""
    webhooks = [each for each in _listening(solutions.values("cohort")) if EventType.SOLUTION in each.events]
    scored = solutions.filter(status=Solution.Status.SCORED).order_by("pk")
    before = set(scored.values_list(*_TOLD_OF_SOLUTIONS)) if webhooks else set()
    yield
    for *told, played_in, pool_of in (
        scored.values_list(*_TOLD_OF_SOLUTIONS, "cohort", "pool__cohort") if webhooks else ()
    ):
        if tuple(told) not in before:
            data = dict(zip(_TOLD_OF_SOLUTIONS, told, strict=True))
            hearing = (each for each in webhooks if each.cohort_id in (played_in, pool_of))
            Delivery.objects.bulk_create(_deliveries(EventType.SOLUTION, data, hearing))


@contextmanager
def of_leaders(players: Collection[int] | None) -> Iterator[None]:
    """Tell of the changes of leader that the block makes by ranking these players, or any. Lock the standings first.

    Within another such block it does nothing, so that no state on the way is told of.
    """
    if _watching_leaders.get():
        yield
        return
    members = Member.objects.all() if players is None else Member.objects.filter(player__in=players)
    webhooks = [each for each in _listening(members.values("cohort")) if EventType.LEADER in each.events]
    before = {board: _leader(*board) for board in product({each.cohort_id for each in webhooks}, Measure, Contest)}
    outer = _watching_leaders.set(True)
    try:
        yield
    finally:
        _watching_leaders.reset(outer)
    for (cohort_id, measure, game), old in before.items():
        new = _leader(cohort_id, measure, game)
        previous, player = (each and each.position.player for each in (old, new))
        if player != previous:
            data: Json = {"game": game, "ranked_on": measure, "player": player, "previous": previous}
            data |= {"points": new.points if new else 0, "beyond": new.beyond if new else 0}
            hearing = (each for each in webhooks if each.cohort_id == cohort_id)
            Delivery.objects.bulk_create(_deliveries(EventType.LEADER, data, hearing))


def _leader(cohort_id: int | None, measure: Measure, game: Contest) -> Place | None:
    return next(iter(Ranking(measure=measure, cohort_id=cohort_id, game=game).page(1)), None)


def cohort_closed(cohort: Cohort) -> None:
    Delivery.objects.bulk_create(_deliveries(EventType.CLOSE, {"cohort": cohort.slug}, _listening([cohort])))
