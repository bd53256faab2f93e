"""The `cohort` of a query or a body, with which a route plays or reads within that cohort, and its `rehearsal`."""

from collections.abc import Mapping
from typing import Any, TypeVar

from django.db.models import QuerySet
from rest_framework import exceptions, serializers
from rest_framework.request import Request

from games.api.requests import TextField, or_404, signed_in, valid
from games.models import Board, Cohort, Level
from games.services.cohorts import admitting, progress
from games.services.cohorts.admitting import Admission

Played = TypeVar("Played", Level, Board)


def cohort_field() -> TextField:
    return TextField(required=False, max_length=50, help_text="The slug of one of the player's cohorts.")


class WithinQuery(serializers.Serializer):
    cohort = cohort_field()


def rehearsal_field() -> serializers.BooleanField:
    return serializers.BooleanField(default=False, help_text="Play a solved level again, alone and for no points.")


class RehearsalQuery(WithinQuery):
    rehearsal = rehearsal_field()


def is_rehearsal(request: Request, admitted: Admission | None, given: Mapping[str, Any] | None = None) -> bool:
    """By the fields that were given, or else by the query."""
    asked = bool(given and given["rehearsal"])
    if not asked and "rehearsal" in request.query_params:
        asked = valid(RehearsalQuery, request.query_params)["rehearsal"]
    if asked and admitted:
        raise exceptions.ValidationError({"rehearsal": "This cannot go with a cohort."})
    return asked


def admission(request: Request, given: Mapping[str, Any] | None = None) -> Admission | None:
    """By the fields that were given, or else by the query. None is the public game."""
    if "cohort" not in (given or {}):
        if "cohort" not in request.query_params:
            return None
        given = valid(WithinQuery, request.query_params)
    return admitting.admit((given or {})["cohort"], signed_in(request))


def cohort_of(admitted: Admission | None) -> Cohort | None:
    return admitted.cohort if admitted else None


def check_open(admitted: Admission | None) -> None:
    if admitted and not admitted.sees_levels:
        raise admitting.not_open(admitted.cohort)


def check_qualified(admitted: Admission | None, subject: Level | Board) -> None:
    if admitted and admitted.member and not admitted.manages:
        progress.check_qualified(admitted.member, subject)


def to_play(rows: QuerySet[Played], slug: str, admitted: Admission | None) -> Played:
    """The level or board with this slug, once the cohort's rules allow it."""
    check_open(admitted)
    found = or_404(rows.filter(slug=slug).first(), missing(rows.model, slug))
    check_qualified(admitted, found)
    return found


def missing(model: type[Played], slug: str) -> str:
    return f'There is no {model._meta.verbose_name} "{slug}" to play.'


def note_visit(admitted: Admission | None, level: Level) -> None:
    if admitted and admitted.member:
        progress.note_visit(admitted.member, level)
