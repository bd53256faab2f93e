"""Trying an assertion on the rows that a player has seen."""

from dataclasses import replace
from typing import get_args

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from games.api import shapes, within
from games.api.assertions import SAMPLES, AttemptSerializer, level_to_play
from games.api.paging import LARGEST_ID
from games.api.requests import Whole, address, valid, viewer
from games.models import Cohort, Level, Player, Submission
from games.services.accounts import allowances
from games.services.levels import offering
from games.services.play import submitting
from scoring.assertions.aiming import Kind
from scoring.assertions.headings import values_in
from scoring.assertions.tree import free_names
from scoring.errors import InvalidAssertion
from scoring.judging.moves import Json
from scoring.judging.preview import Previewer, read_at

MOST_COUNTEREXAMPLES = 20


class TrialSerializer(AttemptSerializer):
    draft = serializers.BooleanField(default=False, help_text="Answer 200, with `invalid`, if it cannot be read.")
    counterexamples = serializers.ListField(
        child=Whole(min_value=1, max_value=LARGEST_ID),
        max_length=MOST_COUNTEREXAMPLES,
        default=list,
        help_text="Ids of the player's false assertions. It is also tried on the rows that broke them.",
    )


class CounterexamplePreviewSerializer(shapes.RowPreviewSerializer):
    id = serializers.IntegerField()


class FaultSerializer(serializers.Serializer):
    column = serializers.IntegerField(help_text="Counts from 1.")
    width = serializers.IntegerField()
    cause = serializers.CharField()
    fix = serializers.CharField(allow_blank=True)


class PreviewSerializer(serializers.Serializer):
    loop = serializers.IntegerField()
    holds = serializers.BooleanField(help_text="Whether it can be read, and no shown row breaks it.")
    rows = shapes.RowPreviewSerializer(many=True, help_text="One for each of the loop's shown rows, in order.")
    counterexamples = CounterexamplePreviewSerializer(
        many=True, required=False, help_text="If asked for. A row that lacks a value it names is left out."
    )
    kind = serializers.ChoiceField(get_args(Kind), required=False, help_text="Unless `invalid`.")
    translations = shapes.TranslationsSerializer(required=False, help_text="Unless `invalid`.")
    invalid = FaultSerializer(required=False, help_text="Only for a draft.")


def _on_counterexamples(
    board: Previewer, level: Level, player: Player, cohort: Cohort | None, given: Json
) -> list[Json]:
    loop, text = given["loop"], given["text"]
    broken = player.submissions.filter(
        pool__cohort=offering.pools_of(cohort),
        pk__in=given["counterexamples"],
        level=level,
        loop=loop,
        verdict=Submission.Verdict.FALSE,
    )
    # A stored row has only those earlier values that its own assertion named.
    named = set(free_names(read_at(board.scopes, loop, text)))
    rows = {
        pk: tuple(values.get(column.name) for column in board.scopes[loop].columns)
        for pk, example in broken.order_by("pk").values_list("pk", "counterexample")
        if example and named <= (values := values_in(example["state"], board.scopes[loop])).keys()
    }
    results = replace(board, shown={loop: list(rows.values())}).preview(loop, text)
    return [{"id": pk, **result} for pk, result in zip(rows, results, strict=True)]


def _preview(level: Level, player: Player | None, cohort: Cohort | None, given: Json) -> Json:
    board = submitting.board(level)
    given["loop"], given["text"] = board.aimed(given["loop"], given["text"])
    translations = board.check(given["loop"], given["text"])
    rows = board.preview(given["loop"], given["text"])
    kind = board.kind(given["loop"], given["text"])
    holds = all(row["holds"] is not False for row in rows)
    shown = {"holds": holds, "kind": kind, "rows": rows, "translations": translations}
    if given["counterexamples"]:
        shown["counterexamples"] = (
            _on_counterexamples(board, level, player, cohort, given) if player and kind == "invariant" else []
        )
    return shown


class PreviewView(APIView):
    @extend_schema(operation_id="preview", request=TrialSerializer, responses=PreviewSerializer, examples=SAMPLES)
    def post(self, request: Request, slug: str) -> Response:
        """True or false for each shown row. No solver runs, and the assertion is not stored."""
        given, player = valid(TrialSerializer, request.data), viewer(request)
        admitted = within.admission(request, given)
        level = level_to_play(slug, admitted)
        within.note_visit(admitted, level)
        client = f"player {player.pk}" if player else address(request)
        try:
            with (
                allowances.spending("previews", client, settings.PREVIEW_RATE, InvalidAssertion),
                allowances.reading(given["text"], client),
            ):
                shown = _preview(level, player, within.cohort_of(admitted), given)
        except InvalidAssertion as error:
            if not given["draft"]:
                raise
            shown = {"holds": False, "rows": [], "invalid": FaultSerializer(error).data}
        return Response({"loop": given["loop"], **shown})
