"""Leaderboards and seasons."""

from datetime import UTC, datetime, timedelta

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from games.api import paging, shapes, within
from games.api.players import public_player
from games.api.requests import id_by_slug, valid, viewer
from games.models import Season
from games.models.players import name_key
from games.models.ranking import Contest, Measure
from games.services.boards import offering as offering_boards
from games.services.cohorts.admitting import Admission
from games.services.levels import offering
from games.services.ranking.leaderboards import Ranking, SortKey
from scoring.judging.moves import Json

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
AROUND_LIMIT = 11
PAGE_LIMIT = 50


class RankingQuery(within.WithinQuery):
    level = serializers.CharField(required=False, max_length=100, help_text="A slug.")
    game = serializers.ChoiceField(Contest.values, default=Contest.LOOPS.value, help_text="Each is ranked apart.")
    board = serializers.CharField(required=False, max_length=100, help_text="A slug, with `game=boards`.")
    season = serializers.CharField(required=False, max_length=100, help_text="A slug.")
    points = serializers.ChoiceField(Measure.values, default=Measure.POINTS.value, help_text="What to rank on.")

    def validate(self, query: Json) -> Json:
        other, game = ("level", "loops") if query["game"] == Contest.BOARDS else ("board", "boards")
        if other in query:
            raise serializers.ValidationError({other: f"This goes with game={game}."})
        return query


class LeaderboardQuery(RankingQuery):
    around = serializers.CharField(required=False, max_length=64, help_text="A player's name, to have in the middle.")
    limit = serializers.IntegerField(required=False, min_value=1, max_value=500, help_text="50, or 11 with `around`.")
    cursor = serializers.RegexField(r"^[0-9]{1,18}-[0-9]{1,17}-[0-9]{1,18}$", required=False, help_text="From `next`.")


class PlaceSerializer(serializers.Serializer):
    rank = serializers.IntegerField()
    name = serializers.CharField()
    points = serializers.IntegerField()
    beyond = shapes.beyond()


class SeasonSerializer(serializers.Serializer):
    slug = serializers.CharField()
    name = serializers.CharField()
    starts_at = serializers.DateTimeField()
    ends_at = serializers.DateTimeField(allow_null=True)
    current = serializers.SerializerMethodField()

    def get_current(self, season: Season) -> bool:
        now = timezone.now()
        return season.starts_at <= now and (season.ends_at is None or now < season.ends_at)


def _cursor(position: SortKey) -> str:
    return f"{position.total}-{(position.reached_at - EPOCH) // MICROSECOND}-{position.player}"


def _position(cursor: str) -> SortKey:
    total, microseconds, player = map(int, cursor.split("-"))
    return SortKey(total, EPOCH + microseconds * MICROSECOND, player)


def _ranking(query: Json, admitted: Admission | None) -> Ranking:
    cohort, game = within.cohort_of(admitted), query["game"]
    name, shown = ("board", offering_boards.published) if game == Contest.BOARDS else ("level", offering.published)
    subjects = shown(cohort).none() if admitted and not admitted.sees_levels else shown(cohort)
    subject, season = id_by_slug(query, name, subjects), id_by_slug(query, "season", Season.objects.all())
    frozen = bool(admitted and admitted.sees_frozen_board)
    cohort_id = cohort.pk if cohort else None
    return Ranking(subject, season, Measure(query["points"]), cohort_id=cohort_id, frozen=frozen, game=game)


class LeaderboardView(APIView):
    @extend_schema(operation_id="leaderboard", parameters=[LeaderboardQuery], responses=paging.page_of(PlaceSerializer))
    def get(self, request: Request) -> Response:
        """A slice of one order: points, or beyond points, then who got there first. Players with none are not in it."""
        query = valid(LeaderboardQuery, request.query_params)
        ranking = _ranking(query, within.admission(request, query))
        if "around" in query:
            limit, player = query.get("limit", AROUND_LIMIT), viewer(request)
            if player is None or player.name_key != name_key(query["around"]):
                player = public_player(query["around"])
            places = ranking.around(player, limit)
        else:
            limit = query.get("limit", PAGE_LIMIT)
            places = ranking.page(limit + 1, _position(query["cursor"]) if "cursor" in query else None)
        results = [
            {"rank": each.rank, "name": each.name, "points": each.points, "beyond": each.beyond}
            for each in places[:limit]
        ]
        more = paging.link(request, _cursor(places[limit - 1].position)) if len(places) > limit else None
        return Response({"results": results, "next": more})


class SeasonsView(APIView):
    @extend_schema(operation_id="seasons", parameters=[paging.PageQuery], responses=paging.page_of(SeasonSerializer))
    def get(self, request: Request) -> Response:
        return Response(paging.page(request, Season.objects.all(), SeasonSerializer().to_representation))
