"""Admins' decisions. A worker applies them in the level's order, and pays them as it pays any verdict."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet

from games.models import Decision, Level, Player, Submission
from games.services import queueing, waking
from games.services.errors import Conflict

ACCEPTABLE = (Submission.Verdict.UNPROVED, Submission.Verdict.UNDECIDED)


def needing_review() -> QuerySet[Submission]:
    """What only a person can settle, and nobody has yet."""
    return Submission.objects.filter(
        Q(verdict=Submission.Verdict.UNDECIDED) | Q(verdict=Submission.Verdict.UNPROVED, level__kind=Level.Kind.TABLE),
        level__practice=False,
    ).exclude(pk__in=Decision.objects.filter(given_up=False).values("submission"))


def accept(submissions: Iterable[Submission], reviewer: Player, note: str = "") -> list[Decision]:
    """Raises Conflict, and decides nothing, if one of them cannot be accepted."""
    chosen = list(submissions)
    for each in chosen:
        if each.verdict not in ACCEPTABLE and not each.review:
            stands = each.verdict or each.status
            raise Conflict(f"Assertion {each.pk} is {stands}. Only unproved and undecided ones can be accepted.")
    return _decide(chosen, Submission.Review.ACCEPTED, reviewer, note)


def reject(submissions: Iterable[Submission], reviewer: Player, note: str = "") -> list[Decision]:
    """Raises Conflict, and decides nothing, if one of them has no verdict yet."""
    chosen = list(submissions)
    for each in chosen:
        if each.status != Submission.Status.SCORED:
            raise Conflict(f"Assertion {each.pk} has no verdict yet.")
    return _decide(chosen, Submission.Review.REJECTED, reviewer, note)


@transaction.atomic
def _decide(submissions: list[Submission], review: str, reviewer: Player, note: str) -> list[Decision]:
    for level_id in sorted({each.level_id for each in submissions}):
        queueing.lock_level(level_id)
        waking.judge(level_id)
    return Decision.objects.bulk_create(
        Decision(submission=each, review=review, reviewer=reviewer, note=note)
        for each in sorted(submissions, key=lambda each: each.pk)
    )
