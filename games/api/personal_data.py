"""All that is stored about a player: downloading it, and erasing it."""

from django.conf import settings
from django.db.models import F, Prefetch
from django.db.models.functions import Coalesce
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from games.api import shapes
from games.api.assertions import AssertionSerializer, own_assertions, show_assertion
from games.api.bases import SignedInView
from games.api.board_shapes import SolutionSerializer
from games.api.boards import own_solutions, show_solution
from games.api.players import ConfirmationSerializer, confirm
from games.api.requests import TextField, signed_in, valid
from games.models import Level, Member, Player
from games.models.players import name_key
from games.services.accounts import allowances, erasing
from scoring.boards.problem import as_text
from scoring.boards.storage import unpacked
from scoring.judging.moves import Json

DOWNLOAD_HEADERS = {"Content-Disposition": str(content_disposition_header(True, "loopwright-data.json"))}


class ErasureSerializer(ConfirmationSerializer):
    name = TextField(max_length=64, help_text="The player's own, so that no account is erased by a slip.")


class OwnAwardSerializer(serializers.Serializer):
    slug = serializers.CharField(help_text="Of its level or its board.")
    solution = serializers.IntegerField(allow_null=True, help_text="The id of the solution that earned it.")
    submission = serializers.IntegerField(allow_null=True, help_text="The id of the assertion that earned it.")
    kind = serializers.CharField()
    points = serializers.IntegerField()
    beyond = shapes.beyond()
    earned_at = serializers.DateTimeField()


class OwnSolutionSerializer(SolutionSerializer):
    assignment = serializers.CharField()


class OwnProofSerializer(serializers.Serializer):
    slug = serializers.CharField(help_text="Of its level.")
    proved_at = serializers.DateTimeField()


class OwnVisitSerializer(serializers.Serializer):
    slug = serializers.CharField(source="level.slug", help_text="Of its level.")
    at = serializers.DateTimeField()


class OwnWageSerializer(serializers.Serializer):
    kind = serializers.CharField()
    amount = serializers.DecimalField(8, 2)


class OwnMembershipSerializer(serializers.ModelSerializer):
    cohort = serializers.CharField(source="cohort.slug")
    visits = OwnVisitSerializer(many=True)
    wages = OwnWageSerializer(many=True)

    class Meta:
        model = Member
        fields = (
            "cohort", "joined_at", "removed", "extended_to", "external_id", "name", "email", "section", "platform",
            "study_id", "session_id", "consent", "consented_at", "visits", "wages",
        )  # fmt: skip


class PersonalDataSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    email = serializers.CharField(allow_blank=True)
    joined_at = serializers.DateTimeField()
    hidden = serializers.BooleanField()
    signed_in_at = serializers.ListField(child=serializers.DateTimeField(), help_text="For each live token.")
    assertions = AssertionSerializer(many=True)
    solutions = OwnSolutionSerializer(many=True)
    awards = OwnAwardSerializer(many=True)
    proofs = OwnProofSerializer(many=True)
    skipped_levels = shapes.texts()
    cohorts = OwnMembershipSerializer(many=True)


def personal_data(player: Player) -> Json:
    """It shows of a hidden source no more than the other routes do."""
    level = F("level__slug")
    earned = "submission", "solution", "kind", "points", "beyond", "earned_at"
    visited = Prefetch("visits__level", Level.objects.only("slug"))
    memberships = player.memberships.select_related("cohort").prefetch_related(visited, "wages").order_by("pk")
    return {
        "id": player.pk,
        "name": player.username,
        "email": player.email,
        "joined_at": player.date_joined,
        "hidden": player.hidden,
        "signed_in_at": list(player.tokens.order_by("pk").values_list("created_at", flat=True)),
        "assertions": [show_assertion(each) for each in own_assertions(player).order_by("pk").iterator()],
        "solutions": [
            show_solution(each) | {"assignment": as_text(unpacked(each.assignment, each.board.variables))}
            for each in own_solutions(player).defer(None).order_by("pk").iterator()
        ],
        "awards": list(player.awards.order_by("pk").values(*earned, slug=Coalesce(level, "board__slug"))),
        "proofs": list(player.proofs.order_by("pk").values("proved_at", slug=level)),
        "skipped_levels": list(player.skips.order_by("pk").values_list("level__slug", flat=True)),
        "cohorts": OwnMembershipSerializer(memberships, many=True).data,
    }


class PersonalDataView(SignedInView):
    @extend_schema(operation_id="download_data", responses=PersonalDataSerializer)
    def get(self, request: Request) -> Response:
        """All that is stored about the player, as one file."""
        player = signed_in(request)
        allowances.spend("downloads", f"player {player.pk}", settings.SIGN_IN_RATE)
        return Response(personal_data(player), headers=DOWNLOAD_HEADERS)


class ErasureView(SignedInView):
    @extend_schema(operation_id="erase", request=ErasureSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Erase the account for good. Its assertions and proofs stay, without the name."""
        given = valid(ErasureSerializer, request.data)
        if name_key(given["name"]) != signed_in(request).name_key:
            raise exceptions.ValidationError({"name": "That is not your name."})
        erasing.erase(confirm(request, given))
        return Response(status=204)
