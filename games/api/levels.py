"""Reading levels. Where the source is hidden, so is all that quotes it: the goal, the facts and the refutation."""

from collections.abc import Collection
from typing import Any, get_args

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from games.api import paging, shapes, within
from games.api.bases import FileView, SignedInView
from games.api.requests import signed_in, viewer
from games.models import Credit, Level, LevelData, Player, Pool
from games.models.levels import Goal
from games.models.players import visible
from games.services.cohorts import progress
from games.services.cohorts.admitting import Admission
from games.services.levels import offering, proofs, rehearsing
from games.services.reports import exporting
from scoring.assertions.scope import Point
from scoring.errors import Refusal
from scoring.integers import SEMANTICS
from scoring.judging.moves import Json

SHOWN_PROVERS = 20


class ProgressSerializer(serializers.Serializer):
    assertions = serializers.IntegerField(source="own_assertions")
    points = serializers.IntegerField(source="own_points")
    beyond = shapes.beyond(source="own_beyond")
    proved = serializers.BooleanField(source="own_proof", help_text="Whether the player is one of its provers.")
    skipped = serializers.BooleanField()
    done = serializers.BooleanField(source="own_done", help_text="Whether it asks no more of the player.")


class LevelSummarySerializer(serializers.Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    kind = serializers.ChoiceField(Level.Kind.values)
    path = serializers.SerializerMethodField(help_text="Its file, within its tree. Null where the source is hidden.")
    function = serializers.SerializerMethodField(help_text="Null where the source is hidden, or there is none.")
    version = serializers.IntegerField()
    difficulty = serializers.IntegerField()
    practice = serializers.SerializerMethodField(help_text="Whether it is played alone, for no points.")
    tutorial = serializers.IntegerField(allow_null=True, help_text="Its place in the tutorial.")
    goal = serializers.SerializerMethodField(help_text="That of the pool that the player plays in.")
    termination = serializers.SerializerMethodField(help_text="Whether its loops end. `none` is not asked.")
    baseline_proves = serializers.BooleanField()
    machines_prove = serializers.BooleanField()
    points_left = serializers.IntegerField(help_text="What a player could still earn on it, the bonus included.")
    beyond_left = serializers.IntegerField(help_text="How many of those no machine could earn.")
    can_rehearse = serializers.SerializerMethodField(help_text="Whether, outside any cohort, it takes `rehearsal`.")
    progress = serializers.SerializerMethodField(help_text="Null without a token.")

    def get_can_rehearse(self, level: Level) -> bool:
        return not level.private and rehearsing.is_possible(level)

    def get_practice(self, level: Level) -> bool:
        return getattr(level, "own_practice", level.practice)

    def get_path(self, level: Level) -> str | None:
        return None if level.hide_source else level.path or None

    def get_function(self, level: Level) -> str | None:
        return None if level.hide_source else level.function or None

    @extend_schema_field(serializers.ChoiceField(Goal.values))
    def get_goal(self, level: Level) -> str:
        return getattr(level, "own_goal", level.goal)

    @extend_schema_field(serializers.ChoiceField(Goal.values))
    def get_termination(self, level: Level) -> str:
        return getattr(level, "own_termination", level.termination)

    @extend_schema_field(ProgressSerializer(allow_null=True))
    def get_progress(self, level: Level) -> Json | None:
        return ProgressSerializer(level).data if hasattr(level, "own_points") else None


class ProvedAssertionSerializer(serializers.Serializer):
    text = serializers.CharField()
    player = serializers.CharField(allow_null=True, help_text="Null if the player is not shown in public.")


class TargetSerializer(serializers.Serializer):
    start = serializers.CharField(help_text="What the pointer's value starts with: `s` for `s + 3`, or `&x`.")
    columns = shapes.texts()


class ColumnShapeSerializer(serializers.Serializer):
    column = serializers.CharField()
    kind = serializers.ChoiceField(["array", "text", "grid", "pointer"])
    targets = TargetSerializer(many=True, help_text="What a pointer may point into, and the columns that show that.")


class DefinitionSerializer(serializers.Serializer):
    name = serializers.CharField()
    usage = serializers.CharField(help_text="How an assertion writes it, as in `Sorted(a, n)`.")
    kind = serializers.ChoiceField(["predicate", "function"])
    text = serializers.CharField(help_text="Its definition, as the file has it.")


class LoopSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    name = serializers.CharField(allow_blank=True)
    kind = serializers.ChoiceField(get_args(Point), help_text="`entry` and `exit` are those of a function.")
    function = serializers.CharField(allow_null=True, help_text="For an entry or an exit.")
    line = serializers.IntegerField(allow_null=True)
    columns = shapes.texts()
    earlier_columns = shapes.texts()
    rows = shapes.RowSerializer(many=True)
    definitions = DefinitionSerializer(many=True, help_text="The file's predicates and logic functions.")
    facts = shapes.texts()
    proved = ProvedAssertionSerializer(many=True)
    obligations = shapes.LoopObligationsSerializer(allow_null=True)
    termination = shapes.LoopTerminationSerializer(allow_null=True, help_text="Null where it is not asked.")
    shapes = ColumnShapeSerializer(many=True, default=list, help_text="The columns that are not integers.")


class ProverSerializer(serializers.Serializer):
    name = serializers.CharField(source="player.username")
    proved_at = serializers.DateTimeField()


class VersionSerializer(serializers.Serializer):
    slug = serializers.CharField()
    version = serializers.IntegerField()


class LevelSerializer(LevelSummarySerializer):
    rehearsal = serializers.BooleanField(help_text="Whether this shows the player's rehearsal.")
    retired = serializers.BooleanField(help_text="If so it can be read, and takes no assertions.")
    versions = VersionSerializer(many=True, help_text="All that are kept, this one too. The present one is last.")
    hint = serializers.CharField(allow_blank=True)
    integers = serializers.ChoiceField(SEMANTICS)
    source_hidden = serializers.BooleanField()
    code = serializers.CharField(allow_null=True, help_text="Null on a table with no source, or where it is hidden.")
    goal_parts = shapes.GoalPartSerializer(many=True)
    notices = shapes.texts()
    loops = LoopSerializer(many=True)
    refutation = shapes.RefutationSerializer(allow_null=True)
    provers = ProverSerializer(many=True, help_text="The first of them.")
    proof_available = serializers.BooleanField()


class LevelsQuery(paging.PageQuery, within.WithinQuery):
    pass


def find_level(slug: str, player: Player | None, admitted: Admission | None) -> Level:
    """With a player, it carries their progress."""
    cohort = within.cohort_of(admitted)
    levels = offering.with_progress(offering.published(cohort), player, cohort)
    return within.to_play(levels.defer("reports"), slug, admitted)


def provers_of(level: Level, player: Player | None, admitted: Admission | None) -> QuerySet[Credit]:
    credits = level.provers.filter(visible("player__"), cohort=offering.pools_of(within.cohort_of(admitted)))
    if admitted and admitted.cohort.apart:
        credits = credits.filter(player__in=admitted.cohort.members.filter(removed=False).values("player"))
        if admitted.sees_frozen_board:
            credits = credits.filter(Q(proved_at__lt=admitted.cohort.freezes_at) | Q(player=player))
    return credits.select_related("player")


def _mark_done(levels: Collection[Any], player: Player | None, admitted: Admission | None) -> None:
    if admitted:
        done = progress.levels_done(admitted.member) if admitted.member else set()
    else:
        done = offering.levels_done(player, levels) if player else set()
    for each in levels:
        each.own_done = each.pk in done


def _pool_to_show(level: Level, player: Player | None, admitted: Admission | None, rehearsal: bool) -> Pool:
    if rehearsal:
        return rehearsing.pool_seen_by(level, player)
    return proofs.pool_seen_by(level, player, within.cohort_of(admitted))


def show_level(slug: str, player: Player | None, admitted: Admission | None, rehearsal: bool = False) -> Json:
    level = find_level(slug, player, admitted)
    _mark_done([level], player, admitted)
    if level.state == Level.State.READY:
        within.note_visit(admitted, level)
    data = LevelData.objects.only("source", "loops", "goal_parts").get(level=level)
    pool = _pool_to_show(level, player, admitted, rehearsal)
    provers = [] if rehearsal else provers_of(level, player, admitted).order_by("pk")[:SHOWN_PROVERS]
    shown = not level.hide_source
    address, retired = level.current_id or level.pk, level.state == Level.State.RETIRED
    has_others = level.current_id or level.version > 1
    versions = Level.objects.filter(Q(pk=address) | Q(current=address)).order_by("version") if has_others else [level]
    return {
        **LevelSummarySerializer(level).data,
        **({"points_left": 0, "beyond_left": 0} if retired or rehearsal else {}),
        **({"practice": True} if rehearsal else {}),
        "rehearsal": rehearsal,
        "retired": retired,
        "versions": VersionSerializer(versions, many=True).data,
        "goal": pool.goal,
        "termination": pool.termination,
        "hint": level.hint,
        "integers": level.integers,
        "source_hidden": level.hide_source,
        "code": (data.source or None) if shown else None,
        "goal_parts": data.goal_parts if shown else [],
        "notices": level.notices if shown else [],
        "loops": _show_loops(level, data, pool, player),
        "refutation": pool.view["refutation"] if shown else None,
        "provers": ProverSerializer(provers, many=True).data,
        "proof_available": shown and pool.proof is not None,
    }


def _show_loops(level: Level, data: LevelData, pool: Pool, player: Player | None) -> list[Json]:
    views = {each["number"]: each for each in pool.view["loops"]}
    authors = {proved["player"] for each in views.values() for proved in each["proved"]}
    authors |= {each["termination"]["player"] for each in views.values() if each.get("termination")}
    names = dict(Player.objects.filter(visible(), pk__in=authors).values_list("pk", "username"))
    if player:
        names[player.pk] = player.username
    loops = []
    for loop in data.loops:
        view = views[loop["number"]]
        proved = [{"text": each["text"], "player": names.get(each["player"])} for each in view["proved"]]
        # Earlier releases stored only loops.
        shown = {"kind": "loop", "function": None, "definitions": []} | loop
        shown |= {"facts": view["facts"], "proved": proved, "obligations": view["obligations"]}
        shown["termination"] = _show_termination(view.get("termination"), names, hidden=level.hide_source)
        if level.hide_source:
            shown |= {"name": f"{shown['kind']} {loop['number']}", "function": None, "line": None, "facts": []}
            shown["definitions"] = []
            shown["obligations"] = view["obligations"] and view["obligations"] | {"counterexample": None}
        loops.append(shown)
    return loops


def _show_termination(view: Json | None, names: dict[int, str], *, hidden: bool) -> Json | None:
    if view is None:
        return None
    shown = view | {"player": names.get(view["player"])}
    if hidden:
        shown["text"] = view["text"] if view["player"] else None
        shown["witness"] = view["witness"] and view["witness"] | {"inputs": []}
    return shown


class LevelsView(APIView):
    @extend_schema(operation_id="levels", parameters=[LevelsQuery], responses=paging.page_of(LevelSummarySerializer))
    def get(self, request: Request) -> Response:
        """The levels that are ready, with the player's progress on each."""
        admitted = within.admission(request)
        cohort = within.cohort_of(admitted)
        levels = offering.playable(cohort) if admitted is None or admitted.sees_levels else Level.objects.none()
        rows = offering.with_progress(levels, viewer(request), cohort).defer("reports", "notices")
        page = paging.page(request, rows, lambda each: each)
        _mark_done(page["results"], viewer(request), admitted)
        return Response(page | {"results": LevelSummarySerializer(page["results"], many=True).data})


class LevelView(APIView):
    @extend_schema(operation_id="level", parameters=[within.RehearsalQuery], responses=LevelSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The level as it stands in the pool that the player plays in."""
        admitted = within.admission(request)
        return Response(show_level(slug, viewer(request), admitted, within.is_rehearsal(request, admitted)))


class NextLevelView(APIView):
    @extend_schema(operation_id="next_level", parameters=[within.WithinQuery], responses=LevelSerializer)
    def get(self, request: Request) -> Response:
        """The tutorial in order, then levels that pay, nearest the player's difficulty. A 404 says why there is none.

        Within a cohort, the first of its levels that the member has not done.
        """
        player, admitted = viewer(request), within.admission(request)
        within.check_open(admitted)
        if admitted:
            level = progress.next_level(admitted.member) if admitted.member else None
        else:
            level = offering.next_level(player)
        if level is None:
            raise exceptions.NotFound(
                "There is no level left to offer." if admitted else offering.why_none_is_next(player)
            )
        return Response(show_level(level.slug, player, admitted))


class SkipView(SignedInView):
    @extend_schema(operation_id="skip", parameters=[within.WithinQuery], request=None, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Leave the level out of the player's `next`, until they submit to it."""
        offering.skip(signed_in(request), find_level(slug, None, within.admission(request)))
        return Response(status=204)

    @extend_schema(operation_id="unskip", parameters=[within.WithinQuery], responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Let `next` offer it again."""
        offering.unskip(signed_in(request), find_level(slug, None, within.admission(request)))
        return Response(status=204)


class ProversView(APIView):
    @extend_schema(operation_id="provers", parameters=[LevelsQuery], responses=paging.page_of(ProverSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """The players in the level's first proof or, where each plays alone, all who have proved it, earliest first."""
        admitted = within.admission(request)
        credits = provers_of(find_level(slug, None, admitted), viewer(request), admitted)
        return Response(paging.page(request, credits, ProverSerializer().to_representation))


class ProofView(FileView):
    @extend_schema(
        operation_id="proof", parameters=[within.RehearsalQuery], responses={(200, "text/plain"): OpenApiTypes.STR}
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The level's source with the proof's invariants in ACSL, for Frama-C."""
        admitted = within.admission(request)
        level = find_level(slug, None, admitted)
        if level.hide_source:
            raise exceptions.PermissionDenied("This level's source is hidden, and its proof holds the source.")
        pool = _pool_to_show(level, viewer(request), admitted, within.is_rehearsal(request, admitted))
        try:
            source = proofs.annotated_source(level, pool)
        except Refusal as refusal:
            raise exceptions.NotFound(f"The proof cannot be written as ACSL: {refusal}") from None
        if source is None:
            raise exceptions.NotFound("This level's goal has not been proved.")
        return exporting.text_file(proofs.file_name(level), source)
