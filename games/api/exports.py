"""The desk's exports, for staff's scripts."""

from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request

from games.api.bases import FileView
from games.api.leaderboard import RankingQuery
from games.api.owning import join_link
from games.api.requests import id_by_slug, or_404, signed_in, valid
from games.api.staff import SelectionQuery, StaffView
from games.models import Board, Cohort, Level, Member, Season, Submission
from games.models.ranking import Measure
from games.services.boards import rescoring, results
from games.services.cohorts import admitting
from games.services.levels import patches
from games.services.reports import cohort_records, exporting, selecting

ENDING = OpenApiParameter("ending", str, OpenApiParameter.PATH, enum=list(exporting.MEDIA_TYPES))
FILES = {(200, media_type): OpenApiTypes.BINARY for media_type in exporting.MEDIA_TYPES.values()}


class PracticeQuery(serializers.Serializer):
    level = serializers.CharField(required=False, max_length=100, help_text="A slug.")


class SolutionExportQuery(serializers.Serializer):
    board = serializers.CharField(required=False, max_length=100, help_text="A slug.")
    cohort = serializers.CharField(required=False, max_length=50, help_text="A slug. Without it, the public's pools.")


class CohortQuery(serializers.Serializer):
    cohort = serializers.CharField(max_length=50, help_text="A slug.")


class PayoutsQuery(CohortQuery):
    platform = serializers.ChoiceField(Member.Platform.values, default="", help_text="In its format for bonuses.")
    payout = serializers.IntegerField(
        required=False, min_value=1, max_value=1_000_000, help_text="The number of an earlier one, to have it again."
    )
    preview = serializers.BooleanField(default=False, help_text="Record no payout.")


class ExportView(FileView, StaffView):
    needs = {"GET": "games.view_export"}

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if kwargs["ending"] not in exporting.MEDIA_TYPES:
            raise exceptions.NotFound("An export's name ends in .csv, .jsonl or .xlsx.")

    def cohort_if_named(self, query: dict[str, Any]) -> Cohort | None:
        """One who is let in only as an owner must name one."""
        reader = signed_in(self.request)
        if "cohort" in query:
            return admitting.managed(query["cohort"], reader)
        if not reader.has_perm(self.needs["GET"]):
            raise exceptions.PermissionDenied("Name one of your cohorts.")
        return None


class AssertionExportView(ExportView):
    open_to_owners = True

    @extend_schema(operation_id="export_assertions", parameters=[ENDING, SelectionQuery], responses=FILES)
    def get(self, request: Request, ending: str) -> StreamingHttpResponse:
        """Everyone's assertions, oldest first."""
        reader = signed_in(request)
        chosen = selecting.matching(Submission.objects.all(), valid(SelectionQuery, request.query_params), reader)
        return exporting.download(exporting.assertions(chosen, reader), ending)


class LeaderboardExportView(ExportView):
    open_to_owners = True

    @extend_schema(operation_id="export_leaderboard", parameters=[ENDING, RankingQuery], responses=FILES)
    def get(self, request: Request, ending: str) -> StreamingHttpResponse:
        """A whole leaderboard."""
        query = valid(RankingQuery, request.query_params)
        cohort = self.cohort_if_named(query)
        records = exporting.leaderboard(
            id_by_slug(query, "level", cohort.levels.all() if cohort else Level.objects.all())
            or id_by_slug(query, "board", cohort.boards.all() if cohort else Board.objects.all()),
            id_by_slug(query, "season", Season.objects.all()),
            Measure(query["points"]),
            cohort.pk if cohort else None,
            query["game"],
        )
        return exporting.download(records, ending)


class SolutionExportView(ExportView):
    open_to_owners = True

    @extend_schema(operation_id="export_solutions", parameters=[ENDING, SolutionExportQuery], responses=FILES)
    def get(self, request: Request, ending: str) -> StreamingHttpResponse:
        """Everyone's solutions to boards, oldest first."""
        query = valid(SolutionExportQuery, request.query_params)
        cohort = self.cohort_if_named(query)
        board = id_by_slug(query, "board", cohort.boards.all() if cohort else Board.objects.all())
        return exporting.download(exporting.solutions(board, cohort), ending)


class BoardResultView(FileView, StaffView):
    needs = {"GET": "games.view_board"}

    @extend_schema(operation_id="export_board", responses={(200, "text/plain"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> HttpResponse:
        """What `export_board` writes: the best assignment in the terms of the board's file, with its conflicts."""
        board = or_404(rescoring.rescorable().filter(slug=slug).first(), f'There is no prepared board "{slug}".')
        return exporting.text_file(*results.solution_file(board))


class PracticeView(ExportView):
    @extend_schema(operation_id="export_practice", parameters=[ENDING, PracticeQuery], responses=FILES)
    def get(self, request: Request, ending: str) -> StreamingHttpResponse:
        """Who has proved each practice level."""
        query = valid(PracticeQuery, request.query_params)
        return exporting.download(exporting.practice(id_by_slug(query, "level", Level.objects.all())), ending)


class PatchQuery(serializers.Serializer):
    level = serializers.ListField(child=serializers.SlugField(), required=False, help_text="Only these, by slug.")
    tree = serializers.SlugField(required=False, help_text="Only the tree that the level with this slug came from.")


class PatchView(FileView, StaffView):
    needs = {"GET": "games.view_export"}

    @extend_schema(
        operation_id="export_proofs", parameters=[PatchQuery], responses={(200, "text/plain"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request) -> HttpResponse:
        """What `export_proofs` writes: a patch that adds the proved annotations to the imported files."""
        if not signed_in(request).has_perms(patches.PERMISSIONS):
            raise exceptions.PermissionDenied("This also needs the permission to view levels.")
        query = valid(PatchQuery, request.query_params)
        slugs = {*query.get("level", ()), *filter(None, [query.get("tree")])}
        named = {each.slug: each for each in patches.exportable().filter(slug__in=slugs)}
        if unknown := slugs - named.keys():
            raise exceptions.NotFound(f'There is no prepared C level "{min(unknown)}".')
        tree = patches.of_trees(named[query["tree"]].root if "tree" in query else None)
        levels = [named[each] for each in dict.fromkeys(query.get("level", ()))] or list(tree)
        return exporting.text_file(patches.FILE_NAME, patches.patch_of(levels).text)


class CohortExportView(ExportView):
    needs = {"GET": "games.add_cohort"}
    open_to_owners = True

    def cohort(self) -> Cohort:
        return admitting.managed(valid(CohortQuery, self.request.query_params)["cohort"], signed_in(self.request))


class GradebookView(CohortExportView):
    @extend_schema(operation_id="export_gradebook", parameters=[ENDING, CohortQuery], responses=FILES)
    def get(self, request: Request, ending: str) -> StreamingHttpResponse:
        """A row for each member, and a column for each level."""
        return exporting.download(cohort_records.gradebook(self.cohort()), ending)


class MemberExportView(CohortExportView):
    @extend_schema(operation_id="export_members", parameters=[ENDING, CohortQuery], responses=FILES)
    def get(self, request: Request, ending: str) -> StreamingHttpResponse:
        """Each member's ids and consent, and the link to each place that is still free."""
        return exporting.download(cohort_records.members(self.cohort(), lambda code: join_link(request, code)), ending)


class PayoutsView(CohortExportView):
    @extend_schema(operation_id="export_payouts", parameters=[ENDING, PayoutsQuery], responses=FILES)
    def get(self, request: Request, ending: str) -> StreamingHttpResponse:
        """What each member is owed. For a closed cohort this records a payout, which later exports leave out."""
        query = valid(PayoutsQuery, request.query_params)
        preview = query["preview"] or request.method == "HEAD"
        records = cohort_records.payouts(
            self.cohort(), platform=query["platform"], number=query.get("payout"), preview=preview
        )
        return exporting.download(records, ending)
