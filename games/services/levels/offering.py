"""Which levels a player sees, and which one comes next."""

from collections.abc import Collection
from typing import Any

from django.db.models import Aggregate, Case, Count, Exists, F, IntegerField, OuterRef, Q, QuerySet, Subquery, Sum, When
from django.db.models.functions import Abs, Coalesce

from games.models import Award, Cohort, Credit, Level, Player, Pool, Skip, Submission, Upload
from games.models.levels import Goal, Progress
from games.services.errors import Conflict
from games.services.levels import lessons

# Having earned points on this many levels of one difficulty, a player moves up to the next.
LEVELS_TO_ADVANCE = 2
_OPEN = Q(goal=Goal.OPEN) | Q(termination=Goal.OPEN)


def playable(cohort: Cohort | None = None) -> QuerySet[Level]:
    ready = Level.objects.filter(state=Level.State.READY)
    return ready.filter(assignments__cohort=cohort) if cohort else ready.filter(private=False)


def published(cohort: Cohort | None = None) -> QuerySet[Level]:
    """Those that can be read: also the retired, and old versions."""
    levels = Level.objects.filter(state__in=Level.PUBLISHED, retired_as_draft=False)
    if cohort is None:
        return levels.filter(private=False)
    given = cohort.assignments.values("level")
    return levels.filter(Q(pk__in=given) | Q(current__in=given))


def pools_of(cohort: Cohort | None) -> Cohort | None:
    """The `cohort` of the pools and credits that play within this one uses."""
    return cohort if cohort and cohort.apart else None


def played_within(cohort: Cohort | None) -> Q:
    """Submissions or solutions. Without a cohort, all that are in the public's pools."""
    return Q(cohort=cohort) if cohort else Q(pool__cohort=None)


def with_progress(levels: QuerySet[Level], player: Player | None, cohort: Cohort | None = None) -> QuerySet[Level]:
    """Adds what is left to earn and, for a player, how they stand, in public or in a cohort. It is all one query."""
    own = {"player": player, "level": OuterRef("pk")}
    in_scope = Pool.objects.filter(cohort=pools_of(cohort), rehearsal=False)
    begun, shared = in_scope.filter(**own, judged_up_to__gt=0), in_scope.filter(player=None, level=OuterRef("pk"))
    pools = [begun, shared] if player else [shared]
    awards = Award.objects.filter(Q(cohort=cohort) if cohort else Q(public=True))

    def left(field: str) -> Coalesce:
        return Coalesce(
            *(Subquery(each.filter(pays=True).values(field)) for each in pools), 0, output_field=IntegerField()
        )

    def total(rows: QuerySet[Any], aggregate: Aggregate) -> Coalesce:
        return Coalesce(Subquery(rows.filter(**own).values("level").annotate(total=aggregate).values("total")), 0)

    def earned(field: str) -> Coalesce:
        address = Coalesce(OuterRef("current"), OuterRef("pk"), output_field=IntegerField())
        rows = awards.filter(player=player, level=address, version__lte=OuterRef("version"))
        return Coalesce(Subquery(rows.values("level").annotate(total=Sum(field)).values("total")), 0)

    levels = levels.annotate(points_left=left("points_left"), beyond_left=left("beyond_left"))
    if player is None:
        return levels
    if pools_of(cohort):
        levels = levels.annotate(own_practice=Exists(shared.filter(pays=False)))
    return levels.annotate(
        own_assertions=total(Submission.objects.filter(played_within(cohort), pool__rehearsal=False), Count("pk")),
        own_points=earned("points"),
        own_beyond=earned("beyond"),
        own_proof=Exists(Credit.objects.filter(**own, cohort=pools_of(cohort))),
        own_goal=Coalesce(*(Subquery(each.values("goal")) for each in pools), "goal"),
        own_termination=Coalesce(*(Subquery(each.values("termination")) for each in pools), "termination"),
        skipped=Exists(Skip.objects.filter(**own)),
    )


def levels_done(player: Player, levels: Collection[Level]) -> set[int]:
    """Those of these levels, which carry the player's progress, that ask no more of them in public."""
    tutorial = [each for each in levels if each.tutorial is not None]
    learnt = {level for _, level in lessons.learnt(Q(player=player), tutorial)}
    return learnt | {each.pk for each in levels if each.tutorial is None and _is_done(each)}


def _is_done(level: Any) -> bool:
    """Where others have settled the goal, or there is none, it takes points or, in practice, a try."""
    if Goal.OPEN in (level.own_goal, level.own_termination):
        return False
    return level.own_proof or level.own_points > 0 or (level.practice and level.own_assertions > 0)


def next_level(player: Player | None) -> Level | None:
    """The tutorial in order; then levels that pay, first the open ones, nearest the player's difficulty."""
    anyone = player or Player(pk=0)
    left = _with_something_left(anyone).filter(skipped=False)
    tutorial = list(left.exclude(tutorial=None).order_by("tutorial", "pk"))
    learnt = levels_done(anyone, tutorial)
    if lesson := next((each for each in tutorial if each.pk not in learnt), None):
        return lesson
    ranked = left.filter(tutorial=None).alias(
        taken=~_OPEN & ~Q(goal=Goal.NONE, termination=Goal.NONE),
        distance=Abs(F("difficulty") - difficulty_of(anyone)),
        aimless=~_OPEN,
    )
    ranked = ranked.order_by("practice", "taken", "distance", "machines_prove", "aimless", "difficulty", "pk")
    return next((each for each in ranked.iterator(20) if not _is_done(each)), None)


def _with_something_left(player: Player) -> QuerySet[Any]:
    levels: QuerySet[Any] = with_progress(playable().defer("reports", "notices"), player)
    practice = Q(practice=True) & (Q(tutorial__isnull=False) | Q(goal=Goal.NONE))
    return levels.filter(_OPEN | Q(points_left__gt=0) | practice)


def why_none_is_next(player: Player | None) -> str:
    if not playable().exists():
        return "No level is ready yet."
    left = list(_with_something_left(player).filter(tutorial=None)) if player else []
    if any(each.skipped and not _is_done(each) for each in left):
        return "You have skipped all the levels that still have something for you."
    if any(each.points_left for each in left):
        return "You have done every level that has points left. You may still find more on those."
    return "No level has points left. A solved one can be played again as practice."


def difficulty_of(player: Player) -> int:
    earned = Award.objects.filter(player=player, board=None).values_list("level__difficulty")
    hardest = earned.annotate(levels=Count("level", distinct=True)).order_by("-level__difficulty")[:1]
    return next((min(difficulty + (levels >= LEVELS_TO_ADVANCE), 5) for difficulty, levels in hardest), 1)


def skip(player: Player, level: Level) -> None:
    Skip.objects.bulk_create([Skip(player=player, level=level)], ignore_conflicts=True)


def unskip(player: Player, level: Level) -> None:
    Skip.objects.filter(player=player, level=level).delete()


def publish(level: Level) -> None:
    if level.current_id:
        raise Conflict(f"{level.slug} is an old version. To go back to it, replace the level with its file.")
    _move(level, Level.State.READY, Level.State.DRAFT, Level.State.RETIRED)


def retire(level: Level) -> None:
    """It takes no more submissions. Those in its queue are still judged, and its points stay."""
    _move(level, Level.State.RETIRED, Level.State.DRAFT, Level.State.READY)


def _move(level: Level, to: str, *origins: str) -> None:
    shows = to == Level.State.READY
    unseen = False if shows else Case(When(state=Level.State.DRAFT, then=True), default="retired_as_draft")
    movable = Level.objects.filter(pk=level.pk, state__in=[to, *origins])
    if not movable.update(state=to, publish=shows, retired_as_draft=unseen):
        raise Conflict(f"The level {level.slug} has not been prepared.")
    level.state = to


def starting_up() -> bool:
    """Whether a new installation is still preparing its tutorial or, having none, its first level."""
    pending = _first_levels()
    return any(pending) or (bool(pending) and not playable().exists())


def awaits_lessons() -> bool:
    return any(_first_levels())


def _first_levels() -> list[int | None]:
    """Until a ranked level is playable, the place in the tutorial of each of the pack's levels that is yet to come."""
    if playable().filter(tutorial=None).exists():
        return []
    uploads = Upload.objects.filter(state=Progress.WAITING, origin__startswith="pack:")
    preparing = Level.objects.filter(state=Level.State.PREPARING, origin__startswith="pack:")
    # Uploads are read first: one that is being made a level is then seen as one or the other.
    pending = [each["tutorial"] for each in uploads.values_list("options", flat=True)]
    return [*pending, *preparing.values_list("tutorial", flat=True)]
