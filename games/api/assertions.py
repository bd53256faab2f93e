"""Submitting an assertion, and reading its verdict."""

from typing import Any

from django.conf import settings
from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from games.api import paging, shapes, within
from games.api.bases import SignedInView
from games.api.requests import TextField, Whole, or_404, signed_in, valid
from games.models import Award, Level, Player, Submission
from games.services.accounts import allowances
from games.services.cohorts.admitting import Admission
from games.services.errors import Forbidden
from games.services.levels import offering
from games.services.play import hot_queries, submitting
from scoring.errors import InvalidAssertion
from scoring.judging.moves import Json

KEY = OpenApiParameter(
    "Idempotency-Key",
    {"type": "string", "maxLength": 255},
    OpenApiParameter.HEADER,
    description="A repeat with the same key and assertion gives the first answer, and stores nothing.",
)
SAMPLES = [
    OpenApiExample(name, {"text": text, "loop": 1}, summary=f"On the level {slug}", request_only=True)
    for name, slug, text in (
        ("Invariant", "fair-shares", "sweets == each*children + bag"),
        ("Quantified", "array-maximum", r"\forall k; from <= k < i ==> a[k] <= best"),
    )
]
# The engine's own reasons for these may quote facts, and the `source` detector's facts quote the code.
REASONS_WITHOUT_FACTS = {
    "detectable": "What the machine already knows implies it.",
    "duplicate": "It follows from what is already known, or is the same as an assertion that is waiting.",
}


class AttemptSerializer(serializers.Serializer):
    # Untrimmed, so that an error's column counts from what the player typed.
    text = TextField(trim_whitespace=False, allow_blank=True)
    loop = Whole(min_value=1, max_value=1_000_000, default=1)
    cohort = within.cohort_field()


class SubmissionSerializer(AttemptSerializer):
    rehearsal = within.rehearsal_field()


class ReceiptSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    status = serializers.ChoiceField(Submission.Status.values, help_text="`queued`, unless this is a repeat.")


class ShapeSerializer(serializers.Serializer):
    detectable = serializers.BooleanField()
    shape = serializers.CharField()


class AssertionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    level = serializers.CharField()
    cohort = serializers.CharField(allow_null=True, help_text="The one that it was played within.")
    rehearsal = serializers.BooleanField(help_text="Whether it was played as practice on a solved level.")
    loop = serializers.IntegerField()
    text = serializers.CharField()
    kind = serializers.ChoiceField(Submission.Kind.values)
    status = serializers.ChoiceField(Submission.Status.values)
    verdict = serializers.ChoiceField(Submission.Verdict.values, allow_null=True, help_text="Null while queued.")
    reason = serializers.CharField(allow_blank=True)
    detected_by = shapes.texts()
    points = serializers.IntegerField()
    beyond = shapes.beyond()
    bonus = serializers.IntegerField(help_text="How many of the points are its share of the proof bonus.")
    termination = serializers.IntegerField(help_text="How many are for a measure or a divergence, or for helping one.")
    already_paid = serializers.IntegerField(help_text="What more it is worth, which earlier versions have paid.")
    replay_of = serializers.IntegerField(allow_null=True, help_text="The same assertion on the level's last version.")
    impostors = serializers.IntegerField()
    proved = serializers.BooleanField()
    counterexample = shapes.CounterexampleSerializer(allow_null=True)
    follows_from = shapes.texts()
    obligations = shapes.ObligationsSerializer(allow_null=True)
    translations = shapes.TranslationsSerializer()
    shape = ShapeSerializer(allow_null=True, help_text="The verdict by StormBound's shapes, which earns nothing.")
    review = serializers.ChoiceField(Submission.Review.values, allow_null=True)
    engine_version = serializers.CharField(allow_blank=True)
    z3_version = serializers.CharField(allow_blank=True)
    created_at = serializers.DateTimeField()
    changed_at = serializers.DateTimeField()


class AssertionsQuery(paging.PageQuery, within.WithinQuery):
    level = serializers.CharField(required=False, max_length=100, help_text="A slug.")
    status = serializers.ChoiceField(Submission.Status.values, required=False)
    verdict = serializers.ChoiceField(Submission.Verdict.values, required=False)
    rejected = serializers.BooleanField(required=False, help_text="Only those that an admin has rejected, or has not.")
    rehearsal = serializers.BooleanField(required=False, help_text="Only those of rehearsals, or only the others.")
    changed_since = serializers.DateTimeField(required=False, help_text="Only those whose `changed_at` is later.")


def level_to_play(slug: str, admitted: Admission | None) -> Level:
    if admitted:
        return within.to_play(offering.playable(admitted.cohort).only("stamp", "digest"), slug, admitted)
    return or_404(hot_queries.playable_level(slug), within.missing(Level, slug))


def to_show(rows: QuerySet[Submission]) -> QuerySet[Submission]:
    """With all that `show_assertion` needs but `hide_source` and `cohort_slug`."""
    awards = Award.objects.filter(submission=OuterRef("pk")).values("points")
    kinds = {kind: Coalesce(Subquery(awards.filter(kind=kind)), 0) for kind in ("bonus", "termination")}
    return rows.annotate(slug=F("level__slug"), rehearsal=F("pool__rehearsal"), **kinds)


def own_assertions(player: Player) -> QuerySet[Submission]:
    return to_show(player.submissions.annotate(hide_source=F("level__hide_source"), cohort_slug=F("cohort__slug")))


def show_assertion(submission: Any) -> Json:
    """One of `own_assertions`. Built directly, since clients poll for it and a serializer costs more than the query."""
    plain = "id", "loop", "text", "status", "reason", "detected_by", "points", "beyond", "bonus", "impostors", "proved"
    nested = "counterexample", "follows_from", "obligations", "translations"
    record = "engine_version", "z3_version", "created_at", "changed_at"
    shape = {"detectable": submission.shape_detectable, "shape": submission.shape}
    shown: Json = {name: getattr(submission, name) for name in (*plain, *nested, *record)} | {
        "level": submission.slug,
        "cohort": submission.cohort_slug,
        "rehearsal": submission.rehearsal,
        "kind": submission.kind,
        "termination": submission.termination,
        "already_paid": sum(points for points, _ in (submission.offsets or {}).values()),
        "replay_of": submission.replay_of_id,
        "verdict": submission.verdict or None,
        "shape": None if submission.shape_detectable is None else shape,
        "review": submission.review or None,
    }
    if submission.hide_source:
        shown |= {"follows_from": [], "reason": REASONS_WITHOUT_FACTS.get(submission.verdict, submission.reason)}
        if example := submission.counterexample:
            blanks: Json = {"inputs": [], "branches": [], "line": None, "paths": {}}
            shown["counterexample"] = {name: blanks.get(name, value) for name, value in example.items()}
    if paid := shown["already_paid"]:
        shown["reason"] += f" An earlier version of the level has already paid {paid:,} of its points."
    return shown


class SubmitView(SignedInView):
    @extend_schema(
        operation_id="submit",
        parameters=[KEY],
        request=SubmissionSerializer,
        responses={202: ReceiptSerializer},
        examples=SAMPLES,
    )
    def post(self, request: Request, slug: str) -> Response:
        """Queue an assertion. One that does not parse or fit the loop is a 400 with the code `invalid`."""
        given, player = valid(SubmissionSerializer, request.data), signed_in(request)
        admitted = within.admission(request, given)
        level, member = level_to_play(slug, admitted), admitted.member if admitted else None
        if admitted and member is None:
            raise Forbidden("Join the cohort to play in it.", "not_a_member")
        key = request.META.get("HTTP_IDEMPOTENCY_KEY", "")
        if len(key) > 255 or "\0" in key:
            raise exceptions.ValidationError({KEY.name: "The limit is 255 characters."})
        rehearsal = within.is_rehearsal(request, admitted, given)
        try:
            submission = submitting.submit(
                player, level, given["text"], given["loop"], key, member, rehearsal=rehearsal
            )
        except InvalidAssertion:
            # It was no submission, but it has told the player what a preview would.
            allowances.spend("previews", f"player {player.pk}", settings.PREVIEW_RATE)
            raise
        headers = {"Location": f"/api/v1/assertions/{submission.pk}/"}
        return Response({"id": submission.pk, "status": submission.status}, 202, headers=headers)


class AssertionsView(SignedInView):
    @extend_schema(
        operation_id="assertions", parameters=[AssertionsQuery], responses=paging.page_of(AssertionSerializer)
    )
    def get(self, request: Request) -> Response:
        """The player's own assertions, newest first: those in public pools, or those played within a cohort."""
        query = valid(AssertionsQuery, request.query_params)
        lookups = {"level": "level__slug", "status": "status", "verdict": "verdict", "changed_since": "changed_at__gt"}
        lookups |= {"rehearsal": "rehearsal", "rejected": "rejected"}
        rows = own_assertions(signed_in(request)).alias(rejected=Q(review=Submission.Review.REJECTED))
        rows = rows.filter(**{lookups[key]: query[key] for key in lookups.keys() & query})
        rows = rows.filter(offering.played_within(within.cohort_of(within.admission(request, query))))
        return Response(paging.page(request, rows, show_assertion, newest_first=True))


class AssertionView(SignedInView):
    @extend_schema(operation_id="assertion", responses=AssertionSerializer)
    def get(self, request: Request, id: int) -> Response:
        try:
            return Response(show_assertion(own_assertions(signed_in(request)).get(pk=id)))
        except Submission.DoesNotExist:
            raise exceptions.NotFound("You have no assertion with that id.") from None
