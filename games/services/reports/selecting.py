"""Choosing assertions. The desk's lists, the staff API and the exports share these filters."""

from collections.abc import Mapping
from datetime import UTC, datetime, time
from typing import Any

from django.db.models import Case, Q, QuerySet, TextField, When
from django.db.models.functions import Cast

from games.models import Level, Player, Submission
from games.models.players import name_key
from games.services.cohorts import admitting
from scoring.detectors.registry import DETECTORS
from scoring.judging.puzzle.puzzle import POOLED

Verdict = Submission.Verdict

DETECTOR_NAMES = [*DETECTORS, POOLED]
REVIEWS = {"accepted": Q(review="accepted"), "rejected": Q(review="rejected"), "none": Q(review="")}
REVIEWING = "games.review_assertions"
PLAYS = ("ranked", "practice")
OF_AN_OLD_VERSION = Q(level__in=Level.objects.filter(current__isnull=False))
JUDGED = {
    "current": ~Q(verdict="") & ~OF_AN_OLD_VERSION,
    "replaced": ~Q(verdict="") & OF_AN_OLD_VERSION,
    "waiting": Q(verdict=""),
}
# A rejected assertion keeps its verdict, but is no finding.
NOVEL = Q(verdict=Verdict.NOVEL) & ~REVIEWS["rejected"]
COUNTED_AS = Case(When(REVIEWS["rejected"], verdict=Verdict.NOVEL, then="review"), default="verdict")
# Shape would have refused a real finding, or paid for what is worth nothing.
UNDERRATED = Q(shape_detectable=True) & NOVEL
OVERRATED = Q(shape_detectable=False, verdict__in=[Verdict.FALSE, Verdict.TRIVIAL, Verdict.DETECTABLE])
SHAPES = {
    "detectable": Q(shape_detectable=True),
    "undetectable": Q(shape_detectable=False),
    "underrated": UNDERRATED,
    "overrated": OVERRATED,
}


def seen_by(reader: Player, permission: str) -> Q:
    """A permission covers the public's pools. What was played within a cohort is also open to those who manage it."""
    if reader.is_superuser:
        return Q()
    own = Q(cohort__in=admitting.managed_by(reader))
    return own | Q(pool__cohort=None) if reader.has_perm(permission) else own


def decided_by(reviewer: Player) -> Q:
    """An owner reviews the cohort's own pools. Public points need a reviewer, whoever earns them."""
    return (
        seen_by(reviewer, REVIEWING)
        if reviewer.has_perm(REVIEWING)
        else Q(pool__cohort__in=admitting.managed_by(reviewer))
    )


def with_cohort_slug(rows: QuerySet[Submission], reader: Player) -> QuerySet[Any]:
    """It is null for a cohort that the reader does not manage."""
    return rows.annotate(cohort_slug=Case(When(cohort__in=admitting.managed_by(reader), then="cohort__slug")))


def matching(rows: QuerySet[Submission], chosen: Mapping[str, Any], reader: Player) -> QuerySet[Submission]:
    """The keys are the fields of the desk's bar of filters."""
    if verdict := chosen.get("verdict"):
        rows = rows.filter(verdict=verdict)
    if kind := chosen.get("kind"):
        rows = rows.filter(kind=kind)
    if level := chosen.get("level"):
        rows = rows.filter(level__in=Level.objects.filter(slug__iexact=level))
    if cohort := chosen.get("cohort"):
        rows = rows.filter(cohort__in=admitting.managed_by(reader).filter(slug__iexact=cohort))
    if player := chosen.get("player"):
        rows = rows.filter(player__in=Player.objects.filter(name_key=name_key(player)))
    if detector := chosen.get("detector"):
        # SQLite cannot ask whether a JSON list holds a value.
        rows = rows.alias(detectors=Cast("detected_by", TextField())).filter(detectors__contains=f'"{detector}"')
    if review := chosen.get("review"):
        rows = rows.filter(REVIEWS[review])
    if shape := chosen.get("shape"):
        rows = rows.filter(SHAPES[shape])
    if play := chosen.get("play"):
        rows = rows.filter(pool__pays=play == "ranked")
    if judged := chosen.get("judged"):
        rows = rows.filter(JUDGED[judged])
    if since := chosen.get("since"):
        rows = rows.filter(created_at__gte=datetime.combine(since, time.min, UTC))
    if until := chosen.get("until"):
        rows = rows.filter(created_at__lte=datetime.combine(until, time.max, UTC))
    if search := chosen.get("search"):
        rows = rows.filter(_found_by(search))
    return rows


def _found_by(search: str) -> Q:
    """The phrase is taken whole, since `x == y` split at its spaces would match nearly everything."""
    found = (
        Q(text__icontains=search)
        | Q(translations__c__icontains=search)
        | Q(player__in=Player.objects.filter(name_key__contains=name_key(search)))
        | Q(level__in=Level.objects.filter(Q(slug__icontains=search) | Q(title__icontains=search)))
    )
    return found | Q(pk=int(search)) if search.isdecimal() and len(search) < 19 else found
