"""The second game: reading boards, painting them, and sending solutions."""

import json
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from games.api import board_shapes as shapes
from games.api import paging, within
from games.api.bases import SignedInView
from games.api.requests import BoundedJSONParser, or_404, signed_in, valid, viewer
from games.models import Board, Player, Solution
from games.services.boards import offering, painting, submitting
from games.services.cohorts.admitting import Admission
from games.services.errors import Forbidden
from games.services.levels.offering import played_within
from scoring.boards.problem import as_text
from scoring.judging.moves import Json


class AssignmentParser(BoundedJSONParser):
    """A body has a character for each variable of a board, beside the variables of a stroke."""

    extra_bytes = settings.ENGINE_LIMITS["board_clauses"]


def _summary(board: Any) -> Json:
    """One of `offering.with_progress`."""
    tariff = offering.tariff_of(board)
    left = 0 if board.practice else tariff.between(board.cost, min(board.cost, board.search_cost)).points
    progress = None
    if hasattr(board, "own_points"):
        done = board.cost <= board.search_cost and board.own_solutions > 0 if board.practice else board.own_points > 0
        progress = {"solutions": board.own_solutions, "points": board.own_points, "beyond": board.own_beyond}
        progress["done"] = done
    plain = "slug", "title", "lesson", "practice", "state", "variables", "clause_count", "cost", "optimal"
    return {name: getattr(board, name) for name in plain} | {
        "machines": {"greedy": board.greedy_cost, "search": board.search_cost},
        "points_left": left,
        "progress": progress,
    }


def _to_play(request: Request, slug: str, given: Mapping[str, Any]) -> tuple[Board, Admission | None]:
    admitted = within.admission(request, given)
    return within.to_play(offering.playable(within.cohort_of(admitted)), slug, admitted), admitted


def own_solutions(player: Player) -> QuerySet[Solution]:
    return player.solutions.select_related("board", "cohort").defer("assignment", "board__recipe", "board__hint")


def show_solution(solution: Solution) -> Json:
    plain = "id", "status", "cost", "best_before", "best", "points", "beyond", "created_at"
    return {name: getattr(solution, name) for name in plain} | {
        "board": solution.board.slug,
        "cohort": solution.cohort and solution.cohort.slug,
        "verdict": solution.verdict or None,
    }


class BoardsView(APIView):
    @extend_schema(
        operation_id="boards",
        parameters=[paging.PageQuery, within.WithinQuery],
        responses=paging.page_of(shapes.BoardSummarySerializer),
    )
    def get(self, request: Request) -> Response:
        """The boards that can be played, in public or within a cohort."""
        admitted = within.admission(request)
        within.check_open(admitted)
        cohort = within.cohort_of(admitted)
        boards = offering.with_progress(offering.playable(cohort), viewer(request), cohort)
        return Response(paging.page(request, boards, _summary))


class BoardView(APIView):
    @extend_schema(operation_id="board", parameters=[shapes.DrawingQuery], responses=shapes.BoardSerializer)
    def get(self, request: Request, slug: str) -> HttpResponse:
        """A board, with the best assignment of the pool that the player plays it in."""
        query = valid(shapes.DrawingQuery, request.query_params)
        admitted, player = within.admission(request, query), viewer(request)
        cohort = within.cohort_of(admitted)
        board: Any = within.to_play(offering.with_progress(offering.published(cohort), player, cohort), slug, admitted)
        best, board.cost = offering.best_of(board, player, cohort)
        brushes = [
            {"name": each.name, "description": each.description, "most": each.most}
            for each in painting.brushes_of(board)
        ]
        shown = _summary(board) | {"hint": board.hint, "notices": board.notices, "brushes": brushes}
        body = json.dumps(shown | {"assignment": as_text(best)}).encode()
        if query["drawing"]:
            body = body[:-1] + b"," + offering.drawing_of(board)[1:]
        return HttpResponse(body, content_type="application/json")


class PaintView(SignedInView):
    parser_classes = (AssignmentParser,)

    @extend_schema(operation_id="paint", request=shapes.PaintingSerializer, responses=shapes.StrokeSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Apply a brush to some variables of an assignment. Nothing is stored."""
        given = valid(shapes.PaintingSerializer, request.data)
        board, _ = _to_play(request, slug, given)
        stroke, tab = painting.paint(signed_in(request), board, given["assignment"], given["variables"], given["brush"])
        found = {"assignment": as_text(stroke.values), "cost": tab.cost, "hard_broken": tab.hard}
        return Response(found | {"optimal": stroke.optimal, "timed_out": stroke.timed_out})


class SendSolutionView(SignedInView):
    parser_classes = (AssignmentParser,)

    @extend_schema(
        operation_id="send_solution", request=shapes.OfferSerializer, responses={202: shapes.SolutionReceiptSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Queue a solution. Sending one twice earns nothing more."""
        given = valid(shapes.OfferSerializer, request.data)
        board, admitted = _to_play(request, slug, given)
        if admitted and admitted.member is None:
            raise Forbidden("Join the cohort to play in it.", "not_a_member")
        sent = submitting.submit(signed_in(request), board, given["assignment"], admitted.member if admitted else None)
        return Response(
            {"id": sent.pk, "status": sent.status}, 202, headers={"Location": f"/api/v1/solutions/{sent.pk}/"}
        )


class SolutionsView(SignedInView):
    @extend_schema(
        operation_id="solutions",
        parameters=[shapes.SolutionsQuery],
        responses=paging.page_of(shapes.SolutionSerializer),
    )
    def get(self, request: Request) -> Response:
        """The player's own solutions, newest first: those in public pools, or those played within a cohort."""
        query = valid(shapes.SolutionsQuery, request.query_params)
        scope = played_within(within.cohort_of(within.admission(request, query)))
        rows = own_solutions(signed_in(request)).filter(scope)
        rows = rows.filter(board__slug=query["board"]) if "board" in query else rows
        return Response(paging.page(request, rows, show_solution, newest_first=True))


class SolutionView(SignedInView):
    @extend_schema(operation_id="solution", responses=shapes.SolutionSerializer)
    def get(self, request: Request, id: int) -> Response:
        found = or_404(own_solutions(signed_in(request)).filter(pk=id).first(), "You have no solution with that id.")
        return Response(show_solution(found))
