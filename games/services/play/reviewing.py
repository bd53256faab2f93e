"""Admins' decisions. A worker applies them in the level's order, and pays them as it pays any verdict."""

from collections.abc import Iterable
from itertools import islice

from django.contrib.auth.models import Group, Permission
from django.db import transaction
from django.db.models import Q, QuerySet

from games.models import Decision, Level, Player, Submission
from games.services.errors import Conflict
from games.services.work import waking

ACCEPTABLE = (Submission.Verdict.UNPROVED, Submission.Verdict.UNDECIDED)
# Decisions go ahead of a level's submissions, so a long run of them would hold up play.
MAX_AT_ONCE = 500
MAX_NOTE = 2_000
REVIEWERS = "Reviewers"
REVIEWERS_MAY = ("review_assertions", "view_submission", "view_decision")


def reviewers() -> Group:
    """The group that can review and nothing else. Once it exists, it is left as admins have set it."""
    group, created = Group.objects.get_or_create(name=REVIEWERS)
    if created:
        group.permissions.set(Permission.objects.filter(content_type__app_label="games", codename__in=REVIEWERS_MAY))
    return group


def needing_review() -> QuerySet[Submission]:
    """What only a person can settle, and nobody has yet."""
    tables = Level.objects.filter(kind=Level.Kind.TABLE)
    return Submission.objects.filter(
        Q(verdict=Submission.Verdict.UNDECIDED) | Q(verdict=Submission.Verdict.UNPROVED, level__in=tables)
    ).exclude(
        Q(pool__reviewed=False)
        | Q(level__in=Level.objects.filter(current__isnull=False))
        | Q(player__in=Player.objects.filter(banned=True))
        | ~Q(review="")
        | Q(pk__in=Decision.objects.filter(after=None, given_up=False).values("submission"))
    )


@transaction.atomic
def decide(submissions: Iterable[Submission], review: str, reviewer: Player, note: str = "") -> list[Decision]:
    """The new decisions: one that would only repeat the last is not made.

    Raises Conflict, and decides nothing, if one of the assertions cannot take this decision.
    """
    chosen = sorted(set(islice(submissions, MAX_AT_ONCE + 1)), key=lambda each: each.pk)
    if len(chosen) > MAX_AT_ONCE:
        raise Conflict(f"The limit is {MAX_AT_ONCE} assertions at once.")
    for level_id in sorted({each.level_id for each in chosen}):
        # Nothing joins the level's queue until the transaction ends.
        Level.objects.select_for_update(no_key=True).only("pk").get(pk=level_id)
        waking.judge(level_id)
    latest = latest_reviews(chosen)
    chosen = [each for each in chosen if latest.get(each.pk) != review]
    for each in chosen:
        if why := obstacle(each, review, reviewer, latest.get(each.pk)):
            raise Conflict(why)
    return Decision.objects.bulk_create(
        Decision(submission=each, review=review, reviewer=reviewer, note=note) for each in chosen
    )


def latest_reviews(submissions: list[Submission]) -> dict[int, str]:
    """The last decision on each, whether or not a worker has applied it yet."""
    made = Decision.objects.filter(submission__in=[each.pk for each in submissions], given_up=False)
    return dict(made.order_by("pk").values_list("submission", "review"))


def obstacle(submission: Submission, review: str, reviewer: Player, latest: str | None) -> str | None:
    """Why this decision cannot be made, if it cannot."""
    name = f"Assertion {submission.pk}"
    if submission.status != Submission.Status.SCORED:
        return f"{name} has no verdict yet."
    if latest == review:
        return f"{name} is already {review}."
    if review == Submission.Review.REJECTED:
        return None
    restoring, rejected = review == Decision.Review.RESTORED, latest == Submission.Review.REJECTED
    if submission.player_id == reviewer.pk and not reviewer.is_superuser:
        return f"{name} is your own, so someone else must {'restore' if restoring else 'accept'} it."
    if restoring:
        return None if rejected else f"{name} is not rejected."
    if submission.verdict in ACCEPTABLE or (rejected and submission.verdict == Submission.Verdict.NOVEL):
        return None
    instead = " To take its rejection back, restore it." if rejected else ""
    return f"{name} is {submission.verdict}. Only unproved and undecided ones can be accepted.{instead}"
