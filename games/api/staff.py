"""Reviewing through the API, with the same permissions as at the desk."""

from typing import Any

from django.db.models import F, QuerySet, Value
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from games.api import paging
from games.api.assertions import AssertionSerializer, show_assertion, to_show
from games.api.requests import TextField, Whole, or_404, signed_in, valid, viewer
from games.models import Decision, Player, Submission
from games.services.cohorts import admitting
from games.services.play import reviewing
from games.services.reports import selecting
from scoring.judging.moves import Json


class Permitted(BasePermission):
    message = "This needs a member of staff who has the permission for it."

    def has_permission(self, request: Request, view: Any) -> bool:
        player = viewer(request)
        needed = view.needs["GET" if request.method == "HEAD" else request.method]
        if player is None or not player.is_staff:
            return False
        if view.open_to_teachers and player.has_perm("games.add_cohort"):
            return True
        return player.has_perm(needed) or (view.open_to_owners and admitting.owns_any(player))


class StaffView(APIView):
    permission_classes = (Permitted,)
    # The permission for each method that the view has.
    needs: dict[str, str]
    # Whether a cohort's owner needs none. The view then shows them only their own.
    open_to_owners = False
    # Whether one who may make cohorts needs no other.
    open_to_teachers = False

    def check_permissions(self, request: Request) -> None:
        if request.method not in self.allowed_methods or request.method == "OPTIONS":
            raise exceptions.MethodNotAllowed(str(request.method))
        super().check_permissions(request)


class SelectionQuery(serializers.Serializer):
    verdict = serializers.ChoiceField(Submission.Verdict.values, required=False)
    kind = serializers.ChoiceField(Submission.Kind.values, required=False)
    level = serializers.CharField(required=False, max_length=100, help_text="A slug.")
    cohort = serializers.CharField(required=False, max_length=50, help_text="The slug of one that the reader manages.")
    player = serializers.CharField(required=False, max_length=64, help_text="A name.")
    detector = serializers.ChoiceField(selecting.DETECTOR_NAMES, required=False)
    review = serializers.ChoiceField(list(selecting.REVIEWS), required=False)
    shape = serializers.ChoiceField(list(selecting.SHAPES), required=False)
    play = serializers.ChoiceField(selecting.PLAYS, required=False)
    since = serializers.DateField(required=False, help_text="The first day, in UTC.")
    until = serializers.DateField(required=False, help_text="The last day, in UTC.")
    judged = serializers.ChoiceField(list(selecting.JUDGED), required=False)
    search = serializers.CharField(required=False, max_length=200, help_text="In the text, the player or the level.")


class SelectionPageQuery(SelectionQuery, paging.PageQuery):
    pass


class DecisionsQuery(paging.PageQuery):
    assertion = serializers.IntegerField(required=False, min_value=1, max_value=paging.LARGEST_ID)


class StaffAssertionSerializer(AssertionSerializer):
    player = serializers.CharField()
    player_id = serializers.IntegerField(help_text="It stays the same when the player is renamed.")


class RulingSerializer(serializers.Serializer):
    assertions = serializers.ListField(
        child=Whole(min_value=1, max_value=paging.LARGEST_ID), min_length=1, max_length=reviewing.MAX_AT_ONCE
    )
    review = serializers.ChoiceField(Decision.Review.values)
    note = TextField(max_length=reviewing.MAX_NOTE, allow_blank=True, default="")


class DecisionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    assertion = serializers.IntegerField(source="submission_id")
    review = serializers.ChoiceField(Decision.Review.values)
    note = serializers.CharField(allow_blank=True)
    reviewer = serializers.CharField(source="reviewer.username")
    created_at = serializers.DateTimeField()
    status = serializers.ChoiceField(["waiting", "applied", "failed"])


class DecidedSerializer(serializers.Serializer):
    results = DecisionSerializer(many=True, help_text="None for an assertion whose last decision was the same.")


ASSERTIONS_PAGE = paging.page_of(StaffAssertionSerializer)


def _in_full(rows: QuerySet[Submission], reader: Player) -> QuerySet[Submission]:
    """A hidden source is not hidden from staff."""
    return to_show(selecting.with_cohort_slug(rows, reader)).annotate(
        name=F("player__username"), hide_source=Value(False)
    )


def _show(submission: Any) -> Json:
    return show_assertion(submission) | {"player": submission.name, "player_id": submission.player_id}


def _readable(request: Request, permission: str = "games.view_submission") -> QuerySet[Submission]:
    return Submission.objects.filter(selecting.seen_by(signed_in(request), permission))


def _page(request: Request, rows: QuerySet[Submission], *, newest_first: bool) -> Response:
    query = valid(SelectionPageQuery, request.query_params)
    rows = _in_full(selecting.matching(rows, query, signed_in(request)), signed_in(request))
    return Response(paging.page(request, rows, _show, newest_first=newest_first))


class StaffAssertionsView(StaffView):
    needs = {"GET": "games.view_submission"}
    open_to_owners = True

    @extend_schema(operation_id="staff_assertions", parameters=[SelectionPageQuery], responses=ASSERTIONS_PAGE)
    def get(self, request: Request) -> Response:
        """Everyone's assertions, newest first."""
        return _page(request, _readable(request), newest_first=True)


class QueueView(StaffView):
    needs = {"GET": "games.review_assertions"}
    open_to_owners = True

    @extend_schema(operation_id="staff_queue", parameters=[SelectionPageQuery], responses=ASSERTIONS_PAGE)
    def get(self, request: Request) -> Response:
        """What needs a person, oldest first: undecided assertions, and unproved ones on table levels."""
        return _page(
            request, reviewing.needing_review().filter(selecting.decided_by(signed_in(request))), newest_first=False
        )


class StaffAssertionView(StaffView):
    needs = {"GET": "games.view_submission"}
    open_to_owners = True

    @extend_schema(operation_id="staff_assertion", responses=StaffAssertionSerializer)
    def get(self, request: Request, id: int) -> Response:
        found = _in_full(_readable(request).filter(pk=id), signed_in(request)).first()
        found = or_404(found, "There is no assertion with that id.")
        return Response(_show(found))


class DecisionsView(StaffView):
    needs = {"GET": "games.view_decision", "POST": "games.review_assertions"}
    open_to_owners = True

    @extend_schema(
        operation_id="staff_decisions", parameters=[DecisionsQuery], responses=paging.page_of(DecisionSerializer)
    )
    def get(self, request: Request) -> Response:
        """The log of decisions, newest first."""
        query, rows = valid(DecisionsQuery, request.query_params), Decision.objects.select_related("reviewer")
        rows = rows.filter(submission__in=_readable(request, "games.view_decision"))
        if "assertion" in query:
            rows = rows.filter(submission=query["assertion"])
        return Response(paging.page(request, rows, DecisionSerializer().to_representation, newest_first=True))

    @extend_schema(operation_id="staff_decide", request=RulingSerializer, responses={202: DecidedSerializer})
    def post(self, request: Request) -> Response:
        """Accept, reject or restore all of these assertions, or none. A worker applies the decisions."""
        given = valid(RulingSerializer, request.data)
        decidable = Submission.objects.filter(selecting.decided_by(signed_in(request)))
        found = decidable.only("player", "level", "status", "verdict").in_bulk(given["assertions"])
        if missing := set(given["assertions"]) - found.keys():
            raise exceptions.NotFound(f"There is no assertion {min(missing)}.")
        made = reviewing.decide(found.values(), given["review"], signed_in(request), given["note"])
        return Response(DecidedSerializer({"results": made}).data, 202)
