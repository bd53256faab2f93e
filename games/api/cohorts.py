"""Joining a cohort, and how a member stands in it."""

from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from games.api import paging, shapes
from games.api.bases import SignedInView
from games.api.requests import TextField, Whole, signed_in, valid
from games.models import Assignment, Board, Cohort, Level, Member
from games.models.ranking import Contest
from games.services.cohorts import admitting, arranging, joining, paying, progress
from games.services.cohorts.progress import Effort
from games.services.ranking.leaderboards import Ranking
from scoring.judging.moves import Json

A_YEAR = 366 * 24 * 3600


class Flag(serializers.BooleanField):
    """JSON's true or false, and not a word or a number in its place."""

    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid", input=data)
        return data


def _amount(help_text: str, **options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(8, 2, min_value=paying.NOTHING, required=False, help_text=help_text, **options)


class PaySerializer(serializers.Serializer):
    tutorial = _amount("For finishing the tutorial.")
    level = _amount("For each level that is done.")
    period = _amount("For each period in which the member's score on a level rose.")
    period_seconds = Whole(min_value=1, max_value=A_YEAR, required=False, help_text="By default 300.")
    cap = _amount("The most that one level's periods pay. Null is no cap.", allow_null=True)

    def to_internal_value(self, data: Any) -> Json:
        # A misspelt amount would otherwise be 0, and nobody would know until the payout.
        if isinstance(data, dict) and (unknown := sorted(data.keys() - self.fields.keys())):
            message = f'There is no field "{unknown[0]}". The fields are {", ".join(self.fields)}.'
            raise serializers.ValidationError({"pay": [message]})
        return paying.Pay.of(super().to_internal_value(data)).stored()


def _printable(text: str) -> None:
    if not text.isprintable():
        raise ValidationError("An id cannot hold control or invisible characters.")


def _an_id(help_text: str) -> TextField:
    return TextField(max_length=255, required=False, allow_blank=True, validators=[_printable], help_text=help_text)


class CodeSerializer(serializers.Serializer):
    code = TextField(max_length=100, help_text="The cohort's, or that of one place on its roster.")


class JoiningSerializer(CodeSerializer):
    external_id = _an_id("The school's id for the player, Prolific's PROLIFIC_PID, or Mechanical Turk's workerId.")
    consented = Flag(required=False, help_text="Needed if the cohort has a `consent`.")
    consent = TextField(required=False, allow_blank=True, help_text="The text that was shown. If it has changed, 409.")
    platform = serializers.ChoiceField(Member.Platform.values, required=False)
    study_id = _an_id("Prolific's STUDY_ID, or Mechanical Turk's hitId.")
    session_id = _an_id("Prolific's SESSION_ID, or Mechanical Turk's assignmentId.")


class JoinedSerializer(serializers.Serializer):
    slug = serializers.CharField()


class CohortSummarySerializer(JoinedSerializer):
    name = serializers.CharField()
    pools = serializers.ChoiceField(Cohort.Pools.values)
    opens_at = serializers.DateTimeField(allow_null=True)
    closes_at = serializers.DateTimeField(allow_null=True, help_text="With the member's extension.")
    freezes_at = serializers.DateTimeField(allow_null=True)
    state = serializers.ChoiceField(["upcoming", "open", "closed"])
    pay = PaySerializer(allow_null=True)


class InvitationSerializer(CohortSummarySerializer):
    consent = serializers.CharField(allow_blank=True, help_text="What a player agrees to by joining.")
    asks_for_id = serializers.BooleanField(help_text="Whether an `external_id` is needed to be graded or paid.")


class CohortLevelSerializer(serializers.Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    lesson = serializers.BooleanField()
    locked = serializers.BooleanField(help_text="Until the member has qualified.")
    assertions = serializers.IntegerField()
    points = serializers.IntegerField()
    beyond = shapes.beyond()
    proved = serializers.BooleanField()
    done = serializers.BooleanField()
    seconds = serializers.IntegerField(help_text="Time on task.")


class CohortBoardSerializer(serializers.Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    lesson = serializers.BooleanField()
    locked = serializers.BooleanField(help_text="Until the member has qualified.")
    solutions = serializers.IntegerField()
    points = serializers.IntegerField()
    beyond = shapes.beyond()
    done = serializers.BooleanField(help_text="Also if others have left nothing above `search`'s cost.")
    seconds = serializers.IntegerField(help_text="Time on task.")


class CohortProgressSerializer(serializers.Serializer):
    """Of its levels and boards together."""

    levels = serializers.IntegerField()
    done = serializers.IntegerField()
    points = serializers.IntegerField()
    beyond = shapes.beyond()
    rank = serializers.IntegerField(allow_null=True, help_text="On the leaderboard as the player sees it.")
    boards_rank = serializers.IntegerField(allow_null=True, help_text="The same, on that of boards.")
    seconds = serializers.IntegerField(help_text="Time on task.")
    qualified = serializers.BooleanField(help_text="Whether the tutorial is done, or need not be.")


class MembershipSerializer(CohortSummarySerializer):
    member = serializers.BooleanField(help_text="False for an owner who has not joined.")
    frozen = serializers.BooleanField(help_text="Whether the player sees the leaderboard as it stood at `freezes_at`.")
    external_id = serializers.CharField(allow_blank=True)
    off_roster = serializers.BooleanField(
        help_text="Whether there is a roster that the member is not on, with a free place."
    )
    platform = serializers.CharField(allow_blank=True)
    consent = serializers.CharField(allow_blank=True, help_text="The text that the member agreed to.")
    consented_at = serializers.DateTimeField(allow_null=True)
    levels = CohortLevelSerializer(many=True, help_text="Empty until the cohort opens.")
    boards = CohortBoardSerializer(many=True, help_text="Empty until the cohort opens.")
    progress = CohortProgressSerializer()
    completion_code = serializers.CharField(allow_null=True, help_text="Null until every level is done.")


def _summary(member: Member) -> Json:
    shown = {name: getattr(member.cohort, name) for name in ("slug", "name", "pools", "opens_at", "freezes_at", "pay")}
    return shown | {"closes_at": member.closes_at, "state": member.state}


def _show_level(given: Assignment, effort: Effort, qualified: bool) -> Json:
    return {name: getattr(effort, name) for name in ("points", "beyond", "done", "seconds")} | {
        "slug": given.level.slug,
        "title": given.level.title,
        "lesson": given.lesson,
        "locked": not (qualified or given.lesson),
        "assertions": len(effort.submitted),
        "proved": effort.proved_at is not None,
    }


def _show_board(board: Board, effort: Effort, qualified: bool) -> Json:
    return {name: getattr(effort, name) for name in ("points", "beyond", "seconds")} | {
        "slug": board.slug,
        "title": board.title,
        "lesson": board.lesson is not None,
        "locked": not (qualified or board.lesson),
        "solutions": len(effort.submitted),
        "done": effort.done or effort.excused,
    }


class JoinView(APIView):
    permission_classes = (IsAuthenticatedOrReadOnly,)

    @extend_schema(operation_id="invitation", parameters=[CodeSerializer], responses=InvitationSerializer)
    def get(self, request: Request) -> Response:
        """What a code would join, and what must be agreed to."""
        cohort, place = joining.invitation(valid(CodeSerializer, request.query_params)["code"])
        asks = place is None and bool(cohort.pay or cohort.members.filter(joined_at=None, removed=False).exists())
        return Response(_summary(place or Member(cohort=cohort)) | {"consent": cohort.consent, "asks_for_id": asks})

    @extend_schema(operation_id="join", request=JoiningSerializer, responses=JoinedSerializer)
    def post(self, request: Request) -> Response:
        """Become a member. Joining again changes nothing, and an id that another player has used is a 409."""
        member = joining.join(signed_in(request), **valid(JoiningSerializer, request.data))
        return Response({"slug": member.cohort.slug})


class CohortsView(SignedInView):
    @extend_schema(
        operation_id="cohorts", parameters=[paging.PageQuery], responses=paging.page_of(CohortSummarySerializer)
    )
    def get(self, request: Request) -> Response:
        """The player's cohorts, newest first."""
        memberships = signed_in(request).memberships.filter(removed=False).select_related("cohort")
        return Response(paging.page(request, memberships, _summary, newest_first=True))


class CohortView(SignedInView):
    @extend_schema(operation_id="cohort", responses=MembershipSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The member's levels and progress, and their completion code once they have earned it."""
        player = signed_in(request)
        admitted = admitting.admit(slug, player)
        cohort, frozen = admitted.cohort, admitted.sees_frozen_board
        if admitted.member:
            own = progress.transcript(admitted.member)
        else:
            untried = {each: Effort() for each in progress.assignments(cohort)}
            own = progress.Transcript(
                Member(cohort=cohort), untried, dict.fromkeys(arranging.boards_of(cohort), Effort())
            )
        qualified = own.qualified or admitted.manages or not cohort.pay
        levels = [
            _show_level(given, effort, qualified)
            for given, effort in own.efforts.items()
            if admitted.sees_levels and given.level.state == Level.State.READY
        ]
        place = Ranking(cohort_id=cohort.pk, frozen=frozen).place_of(player)
        boards = [
            _show_board(board, effort, qualified)
            for board, effort in own.boards.items()
            if admitted.sees_levels and board.state == Level.State.READY
        ]
        on_boards = (
            Ranking(cohort_id=cohort.pk, frozen=frozen, game=Contest.BOARDS).place_of(player) if boards else None
        )
        totals: Json = {"levels": len(levels + boards), "done": sum(each["done"] for each in levels + boards)}
        totals |= {"rank": place and place.rank, "boards_rank": on_boards and on_boards.rank}
        totals |= {"points": own.points, "beyond": own.beyond, "seconds": own.seconds, "qualified": qualified}
        return Response(
            _summary(own.member)
            | {name: getattr(own.member, name) for name in ("external_id", "platform", "consent", "consented_at")}
            | {"member": admitted.member is not None, "frozen": frozen, "levels": levels, "progress": totals}
            | {"off_roster": joining.is_off_roster(own.member)}
            | {"boards": boards, "completion_code": own.completion_code}
        )
