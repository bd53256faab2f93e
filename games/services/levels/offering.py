"""Which levels a player sees, and which one comes next."""

from typing import Any

from django.db.models import Aggregate, Case, Count, Exists, F, IntegerField, OuterRef, Q, QuerySet, Subquery, Sum, When
from django.db.models.functions import Abs, Coalesce

from games.models import Award, Cohort, Credit, Level, Player, Pool, Skip, Submission, Upload
from games.models.levels import Goal, Progress
from games.services.errors import Conflict

# Having earned points on this many levels of one difficulty, a player moves up to the next.
LEVELS_TO_ADVANCE = 2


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
    """Submissions. Without a cohort, all that are in the public's pools."""
    return Q(cohort=cohort) if cohort else Q(pool__cohort=None)


def with_progress(levels: QuerySet[Level], player: Player | None, cohort: Cohort | None = None) -> QuerySet[Level]:
    """Adds what is left to earn and, for a player, how they stand, in public or in a cohort. It is all one query."""
    own = {"player": player, "level": OuterRef("pk")}
    in_scope = Pool.objects.filter(cohort=pools_of(cohort))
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
        own_assertions=total(Submission.objects.filter(played_within(cohort)), Count("pk")),
        own_points=earned("points"),
        own_beyond=earned("beyond"),
        own_proof=Exists(Credit.objects.filter(**own, cohort=pools_of(cohort))),
        own_goal=Coalesce(*(Subquery(each.values("goal")) for each in pools), "goal"),
        own_termination=Coalesce(*(Subquery(each.values("termination")) for each in pools), "termination"),
        skipped=Exists(Skip.objects.filter(**own)),
    )


def next_level(player: Player | None) -> Level | None:
    """The tutorial in order; then levels with something left to prove, nearest the player's difficulty."""
    anyone = player or Player(pk=0)
    unsettled = Q(termination=Goal.OPEN)
    offered = playable().filter((Q(baseline_proves=False) & ~Q(goal=Goal.REFUTED)) | unsettled)
    # A level with no goal is never finished, so points, or in practice a try, count as having done it.
    done = Q(goal=Goal.NONE) & (Q(own_points__gt=0) | Q(practice=True, own_assertions__gt=0))
    done |= Q(own_proof=True) | Q(practice=True, own_goal=Goal.PROVED)
    offered = with_progress(offered, anyone).exclude(Q(skipped=True) | (done & ~Q(own_termination=Goal.OPEN)))
    if lesson := offered.exclude(tutorial=None).order_by("tutorial", "pk").first():
        return lesson
    ranked = offered.alias(
        taken=(Q(goal=Goal.PROVED) | Q(goal=Goal.NONE, termination__in=[Goal.PROVED, Goal.REFUTED])) & ~unsettled,
        distance=Abs(F("difficulty") - difficulty_of(anyone)),
        aimless=Q(goal=Goal.NONE) & ~unsettled,
    )
    return ranked.order_by("taken", "practice", "distance", "machines_prove", "aimless", "difficulty", "pk").first()


def difficulty_of(player: Player) -> int:
    earned = Award.objects.filter(player=player).values_list("level__difficulty")
    hardest = earned.annotate(levels=Count("level", distinct=True)).order_by("-level__difficulty")[:1]
    return next((min(difficulty + (levels >= LEVELS_TO_ADVANCE), 5) for difficulty, levels in hardest), 1)


def skip(player: Player, level: Level) -> None:
    Skip.objects.bulk_create([Skip(player=player, level=level)], ignore_conflicts=True)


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
    if playable().filter(tutorial=None).exists():
        return False
    uploads = Upload.objects.filter(state=Progress.WAITING, origin__startswith="pack:")
    preparing = Level.objects.filter(state=Level.State.PREPARING, origin__startswith="pack:")
    # Uploads are read first: one that is being made a level is then seen as one or the other.
    pending = [each["tutorial"] for each in uploads.values_list("options", flat=True)]
    pending += preparing.values_list("tutorial", flat=True)
    return any(pending) or (bool(pending) and not playable().exists())
