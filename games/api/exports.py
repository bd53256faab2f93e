"""The desk's exports, for staff's scripts."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request

from games.api.files import FileView
from games.api.leaderboard import BoardQuery
from games.api.requests import id_by_slug, valid
from games.api.staff import SelectionQuery, StaffView
from games.models import Level, Season, Submission
from games.models.ranking import Measure
from games.services.reports import exporting, selecting

ENDING = OpenApiParameter("ending", str, OpenApiParameter.PATH, enum=list(exporting.MEDIA_TYPES))
FILES = {(200, media_type): OpenApiTypes.BINARY for media_type in exporting.MEDIA_TYPES.values()}


class PracticeQuery(serializers.Serializer):
    level = serializers.CharField(required=False, max_length=100, help_text="A slug.")


class ExportView(FileView, StaffView):
    needs = {"GET": "games.view_export"}

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if kwargs["ending"] not in exporting.MEDIA_TYPES:
            raise exceptions.NotFound("An export's name ends in .csv or .jsonl.")


class AssertionExportView(ExportView):
    @extend_schema(operation_id="export_assertions", parameters=[ENDING, SelectionQuery], responses=FILES)
    def get(self, request: Request, ending: str) -> StreamingHttpResponse:
        """Everyone's assertions, oldest first."""
        chosen = selecting.matching(Submission.objects.all(), valid(SelectionQuery, request.query_params))
        return exporting.download(exporting.assertions(chosen), ending)


class LeaderboardExportView(ExportView):
    @extend_schema(operation_id="export_leaderboard", parameters=[ENDING, BoardQuery], responses=FILES)
    def get(self, request: Request, ending: str) -> StreamingHttpResponse:
        """A whole leaderboard."""
        query = valid(BoardQuery, request.query_params)
        records = exporting.leaderboard(
            id_by_slug(query, "level", Level.objects.all()),
            id_by_slug(query, "season", Season.objects.all()),
            Measure(query["points"]),
        )
        return exporting.download(records, ending)


class PracticeView(ExportView):
    @extend_schema(operation_id="export_practice", parameters=[ENDING, PracticeQuery], responses=FILES)
    def get(self, request: Request, ending: str) -> StreamingHttpResponse:
        """Who has proved each practice level."""
        query = valid(PracticeQuery, request.query_params)
        return exporting.download(exporting.practice(id_by_slug(query, "level", Level.objects.all())), ending)
