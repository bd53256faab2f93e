"""Making and managing cohorts. An owner gets their own, and any other is a 404."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from games.api import paging, shapes
from games.api.cohorts import A_YEAR, Flag, PaySerializer
from games.api.requests import TextField, Whole, or_404, signed_in, valid
from games.api.staff import StaffView
from games.models import Cohort, Member, Submission
from games.services.cohorts import admitting, arranging, joining, rosters
from games.services.reports import comparing
from scoring.judging.moves import Json

MAKING = "games.add_cohort"


def _moment(help_text: str) -> serializers.DateTimeField:
    return serializers.DateTimeField(required=False, allow_null=True, help_text=help_text)


def _slugs(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=TextField(max_length=100), max_length=arranging.MOST_LEVELS, **options)


class CohortSettingsSerializer(serializers.Serializer):
    name = TextField(max_length=100, required=False)
    levels = _slugs(required=False, help_text="Slugs, in the order to offer them.")
    boards = _slugs(required=False, help_text="Slugs of boards, which are played by the same rules.")
    opens_at = _moment("Until then members see no level.")
    closes_at = _moment("From then no submission is accepted.")
    freezes_at = _moment("From then members see the leaderboard as it stood.")
    consent = TextField(max_length=arranging.MOST_CONSENT, required=False, allow_blank=True, allow_null=True)
    pay = PaySerializer(required=False, allow_null=True)
    completion_code = TextField(
        max_length=100, required=False, allow_blank=True, help_text="One for all. Without it each member has their own."
    )
    enough_seconds = Whole(
        min_value=1,
        max_value=A_YEAR,
        required=False,
        allow_null=True,
        help_text="Time on task after which a level that was tried in earnest counts as done.",
    )
    owners = serializers.ListField(
        child=TextField(max_length=64), max_length=100, required=False, help_text="Names of members of staff."
    )

    def validate_consent(self, text: str | None) -> str:
        return text or ""


class NewCohortSerializer(CohortSettingsSerializer):
    slug = TextField(max_length=50, validators=Cohort._meta.get_field("slug").validators)
    name = TextField(max_length=100)
    pools = serializers.ChoiceField(Cohort.Pools.values)

    def validate(self, given: Json) -> Json:
        if not given.keys() & {"levels", "boards"}:
            raise serializers.ValidationError({"levels": "This field is required, unless there are `boards`."})
        return given


class OwnedCohortSerializer(NewCohortSerializer):
    code = serializers.CharField(help_text="To join by.")
    link = serializers.CharField(help_text="The same, as an address.")
    closed_at = serializers.DateTimeField(allow_null=True, help_text="When all was over and judged.")


class MemberChangeSerializer(serializers.Serializer):
    extended_to = _moment("The member's own close. Null takes the extension back.")
    removed = Flag(required=False)
    place = Whole(
        required=False,
        min_value=1,
        max_value=paging.LARGEST_ID,
        help_text="The id of a free place, for a member who is not on the roster.",
    )


class MemberSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    player = serializers.CharField(allow_null=True, help_text="Null for a place that nobody has taken.")
    player_id = serializers.IntegerField(allow_null=True)
    external_id = serializers.CharField(allow_blank=True)
    name = serializers.CharField(allow_blank=True)
    email = serializers.CharField(allow_blank=True)
    section = serializers.CharField(allow_blank=True)
    code = serializers.CharField(help_text="Joins into this place, while it is free.")
    joined_at = serializers.DateTimeField(allow_null=True)
    extended_to = serializers.DateTimeField(allow_null=True)
    removed = serializers.BooleanField()
    consent = serializers.CharField(allow_blank=True)
    consented_at = serializers.DateTimeField(allow_null=True)


class RosterSerializer(serializers.Serializer):
    roster = TextField(trim_whitespace=False, help_text="The text of the CSV file.")
    section = TextField(max_length=255, default="", allow_blank=True, help_text="Take only this section's students.")


class EnrolledSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    known = serializers.IntegerField()
    notices = shapes.texts()


class ComparisonQuery(serializers.Serializer):
    cohorts = serializers.CharField(max_length=500, help_text="Slugs, with commas between.")


class SessionPointSerializer(serializers.Serializer):
    seconds = serializers.FloatField()
    points = serializers.FloatField()


class PlayerBeyondSerializer(serializers.Serializer):
    player_id = serializers.IntegerField()
    player = serializers.CharField()
    beyond = shapes.beyond()


class CohortFiguresSerializer(serializers.Serializer):
    cohort = serializers.CharField()
    members = serializers.IntegerField()
    players = serializers.IntegerField(help_text="Members who submitted something outside the tutorial.")
    points = serializers.IntegerField()
    seconds = serializers.IntegerField(help_text="Time on task.")
    points_in_a_session = SessionPointSerializer(many=True, help_text="The mean, by time since the session began.")
    seconds_to_first_proof = serializers.ListField(child=serializers.IntegerField())
    verdicts = serializers.DictField(child=serializers.FloatField(), help_text="The share of each.")
    beyond = PlayerBeyondSerializer(many=True)
    proofs = serializers.IntegerField()
    cost = serializers.DecimalField(12, 2, allow_null=True)
    cost_per_proof = serializers.DecimalField(12, 2, allow_null=True)
    seconds_per_proof = serializers.IntegerField(allow_null=True)


class ComparisonSerializer(serializers.Serializer):
    results = CohortFiguresSerializer(many=True)


def join_link(request: Any, code: str) -> str:
    return request.build_absolute_uri(f"/join/{code}/")


def _show(request: Request, cohort: Cohort) -> Json:
    computed = {
        "levels": list(arranging.levels_of(cohort).values_list("slug", flat=True)),
        "boards": list(arranging.boards_of(cohort).values_list("slug", flat=True)),
        "owners": list(cohort.owners.order_by("pk").values_list("username", flat=True)),
        "link": join_link(request, cohort.code),
    }
    return {
        name: getattr(cohort, name) for name in OwnedCohortSerializer().get_fields() if name not in computed
    } | computed


def _figures(profile: comparing.Profile) -> Json:
    judged = profile.verdicts.total() or 1
    return {name: getattr(profile, name) for name in ("members", "players", "points", "seconds", "proofs", "cost")} | {
        "cohort": profile.cohort.slug,
        "points_in_a_session": [{"seconds": at, "points": points} for at, points in profile.mean_session],
        "seconds_to_first_proof": profile.first_proofs,
        "verdicts": {each: profile.verdicts[each] / judged for each in Submission.Verdict.values},
        "beyond": [{"player_id": pk, "player": name, "beyond": beyond} for pk, name, beyond in profile.beyond],
        "cost_per_proof": profile.cost_a_proof,
        "seconds_per_proof": profile.seconds_a_proof,
    }


class OwnerView(StaffView):
    needs = dict.fromkeys(["GET", "POST", "PATCH"], MAKING)
    open_to_owners = True

    def cohort(self, slug: str) -> Cohort:
        return admitting.managed(slug, signed_in(self.request))

    def member(self, slug: str, id: int) -> Member:
        return or_404(self.cohort(slug).members.filter(pk=id).first(), "The cohort has no member with that id.")


class OwnedCohortsView(OwnerView):
    @extend_schema(
        operation_id="staff_cohorts", parameters=[paging.PageQuery], responses=paging.page_of(OwnedCohortSerializer)
    )
    def get(self, request: Request) -> Response:
        """The cohorts that the player owns, newest first. A superuser has them all."""
        cohorts = admitting.managed_by(signed_in(request))
        return Response(paging.page(request, cohorts, lambda each: _show(request, each), newest_first=True))

    @extend_schema(operation_id="create_cohort", request=NewCohortSerializer, responses={201: OwnedCohortSerializer})
    def post(self, request: Request) -> Response:
        """Make a cohort, and become its owner."""
        if not signed_in(request).has_perm(MAKING):
            raise exceptions.PermissionDenied("This needs a member of staff who may add cohorts.")
        cohort = arranging.create(signed_in(request), **valid(NewCohortSerializer, request.data))
        return Response(_show(request, cohort), 201)


class OwnedCohortView(OwnerView):
    @extend_schema(operation_id="staff_cohort", responses=OwnedCohortSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(_show(request, self.cohort(slug)))

    @extend_schema(operation_id="change_cohort", request=CohortSettingsSerializer, responses=OwnedCohortSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Change the settings that are given. `slug` and `pools` are fixed, and a level that was played stays."""
        cohort, given = self.cohort(slug), valid(CohortSettingsSerializer, request.data)
        for name in ("slug", "pools"):
            if dict(request.data).get(name, getattr(cohort, name)) != getattr(cohort, name):
                raise exceptions.ValidationError({name: "This is fixed once a cohort is made."})
        arranging.change(cohort, signed_in(request), **given)
        return Response(_show(request, cohort))


class NewCodeView(OwnerView):
    @extend_schema(operation_id="renew_cohort_code", request=None, responses=OwnedCohortSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Replace the code to join by. Members stay."""
        cohort = self.cohort(slug)
        arranging.renew_code(cohort)
        return Response(_show(request, cohort))


class RosterView(OwnerView):
    @extend_schema(operation_id="enrol", request=RosterSerializer, responses=EnrolledSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Make a place for each student of a roster. Sending it again adds only those who are new."""
        cohort, given = self.cohort(slug), valid(RosterSerializer, request.data)
        return Response(vars(rosters.enrol(cohort, rosters.read(given["roster"]), given["section"])))


class MembersView(OwnerView):
    @extend_schema(operation_id="members", parameters=[paging.PageQuery], responses=paging.page_of(MemberSerializer))
    def get(self, request: Request, slug: str) -> Response:
        members = self.cohort(slug).members.select_related("player")
        return Response(paging.page(request, members, MemberSerializer().to_representation))


class MemberView(OwnerView):
    @extend_schema(operation_id="change_member", request=MemberChangeSerializer, responses=MemberSerializer)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Give an extension or a place on the roster, or remove or restore the member."""
        member, given = self.member(slug, id), valid(MemberChangeSerializer, request.data)
        if "place" in given:
            joining.seat(member, given["place"])
        if "extended_to" in given:
            joining.extend(member, given["extended_to"])
        if "removed" in given:
            joining.set_removed(member, given["removed"])
        return Response(MemberSerializer(member).data)


class ReleaseView(OwnerView):
    @extend_schema(operation_id="release_member", request=None, responses=MemberSerializer)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Free a place that the wrong player took. The answer is the free place, with a new id and code."""
        return Response(MemberSerializer(joining.release(self.member(slug, id))).data)


class ComparisonView(OwnerView):
    @extend_schema(operation_id="compare_cohorts", parameters=[ComparisonQuery], responses=ComparisonSerializer)
    def get(self, request: Request) -> Response:
        """The figures of the desk's comparison."""
        slugs = [each.strip() for each in valid(ComparisonQuery, request.query_params)["cohorts"].split(",")]
        if len(slugs) > comparing.MOST_COHORTS:
            raise exceptions.ValidationError({"cohorts": f"The limit is {comparing.MOST_COHORTS} cohorts."})
        profiles = map(comparing.profile, [self.cohort(slug) for slug in dict.fromkeys(slugs)])
        return Response(ComparisonSerializer({"results": [*map(_figures, profiles)]}).data)
