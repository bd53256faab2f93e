"""Making and changing a cohort: its settings, its levels and their pools, and its boards."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import Group, Permission
from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet

from games.models import Assignment, Board, Cohort, Level, Player, Pool
from games.models.cohorts import new_code
from games.models.players import name_key
from games.services.cohorts import admitting
from games.services.errors import Conflict, Unfit
from games.services.levels import lessons, openings
from games.services.ranking import standings

TEACHERS = "Teachers"
# Routes that a cohort's address must not shadow.
RESERVED_SLUGS = {"join"}
MOST_LEVELS = 500
MOST_CONSENT = 20_000


def teachers() -> Group:
    """The group that can make cohorts and nothing else. Once it exists, it is left as admins have set it."""
    group, created = Group.objects.get_or_create(name=TEACHERS)
    if created:
        group.permissions.set(Permission.objects.filter(content_type__app_label="games", codename="add_cohort"))
    return group


def givable(owner: Player) -> QuerySet[Level]:
    """Giving a level shows it, so a private one or a draft can be given only by someone who may see it already."""
    levels = Level.objects.filter(current=None).exclude(state=Level.State.FAILED)
    if owner.has_perm("games.view_level"):
        return levels
    given = Assignment.objects.filter(cohort__in=admitting.managed_by(owner)).values("level")
    return levels.filter(Q(state=Level.State.READY, private=False) | Q(upload__uploaded_by=owner) | Q(pk__in=given))


def givable_boards(owner: Player) -> QuerySet[Board]:
    boards = Board.objects.exclude(state=Level.State.FAILED)
    if owner.has_perm("games.view_board"):
        return boards
    given = Board.objects.filter(cohorts__in=admitting.managed_by(owner))
    return boards.filter(Q(state=Level.State.READY, private=False) | Q(pk__in=given))


@transaction.atomic
def create(
    owner: Player,
    *,
    slug: str,
    levels: Sequence[str] = (),
    boards: Sequence[str] = (),
    owners: Sequence[str] = (),
    **settings: Any,
) -> Cohort:
    """`settings` are fields of the cohort. Raises Conflict or Unfit."""
    cohort = Cohort(slug=slug.lower(), **settings)
    if cohort.slug in RESERVED_SLUGS:
        raise Unfit("slug", "The API has a route of this name. Choose another.")
    _check_window(cohort)
    try:
        with transaction.atomic():
            cohort.save()
    except IntegrityError:
        raise Conflict(f'The slug "{cohort.slug}" is taken. Choose another.') from None
    cohort.owners.add(owner, *_staff_named(owners))
    _give_boards(cohort, _boards_named(boards, owner))
    _give(cohort, _levels_named(levels, owner, cohort))
    return cohort


@transaction.atomic
def change(
    cohort: Cohort,
    by: Player,
    *,
    levels: Sequence[str] | None = None,
    boards: Sequence[str] | None = None,
    owners: Sequence[str] | None = None,
    **settings: Any,
) -> None:
    """Any settings but `slug` and `pools`. Raises Conflict or Unfit."""
    before = Cohort.objects.select_for_update(no_key=True).get(pk=cohort.pk)
    for name, value in settings.items():
        setattr(cohort, name, value)
    _check_window(cohort)
    cohort.save(update_fields=list(settings))
    _give_boards(cohort, list(boards_of(cohort)) if boards is None else _boards_named(boards, by))
    _give(cohort, list(levels_of(cohort)) if levels is None else _levels_named(levels, by, cohort))
    if owners is not None:
        if not owners:
            raise Unfit("owners", "A cohort needs an owner.")
        cohort.owners.set(_staff_named(owners))
    if before.freezes_at != cohort.freezes_at:
        standings.refresh(set(cohort.awards.values_list("player", flat=True)))


def renew_code(cohort: Cohort) -> None:
    """The old code and link stop working. Members stay."""
    cohort.code = new_code()
    cohort.save(update_fields=["code"])


def levels_of(cohort: Cohort) -> QuerySet[Level]:
    return cohort.levels.defer("reports", "notices", "hint").order_by("assignments__place")


def boards_of(cohort: Cohort) -> QuerySet[Board]:
    return cohort.boards.order_by(F("lesson").asc(nulls_last=True), "pk")


def _check_window(cohort: Cohort) -> None:
    if cohort.opens_at and cohort.closes_at and cohort.closes_at <= cohort.opens_at:
        raise Unfit("closes_at", "A cohort must close after it opens.")


def _levels_named(slugs: Sequence[str], owner: Player, cohort: Cohort) -> list[Level]:
    found = givable(owner).in_bulk(slugs, field_name="slug")
    if missing := [slug for slug in slugs if slug not in found]:
        raise Unfit("levels", f'There is no level "{missing[0]}" that you can give.')
    if not cohort.apart and not owner.has_perm("games.view_level"):
        held = set(cohort.levels.values_list("pk", flat=True))
        if private := [slug for slug, level in found.items() if level.private and level.pk not in held]:
            raise Unfit("levels", f"{private[0]} is private, so only an admin can have it pay public points.")
    return [found[slug] for slug in dict.fromkeys(slugs)]


def _boards_named(slugs: Sequence[str], owner: Player) -> list[Board]:
    found = givable_boards(owner).in_bulk(slugs, field_name="slug")
    if missing := [slug for slug in slugs if slug not in found]:
        raise Unfit("boards", f'There is no board "{missing[0]}" that you can give.')
    return list(found.values())


def _give_boards(cohort: Cohort, boards: list[Board]) -> None:
    """A paid cohort that has boards and names no lesson of theirs gets them all."""
    if cohort.pay and boards and not any(each.lesson for each in boards):
        boards = [*Board.objects.filter(state=Level.State.READY, private=False).exclude(lesson=None), *boards]
    if played := cohort.solutions.exclude(board__in=boards).values_list("board__slug", flat=True).first():
        raise Conflict(f"Members have played {played}, so it must stay one of the boards.")
    cohort.boards.set(boards)


def _staff_named(names: Sequence[str]) -> list[Player]:
    found = Player.objects.filter(is_staff=True).in_bulk([name_key(name) for name in names], field_name="name_key")
    if missing := [name for name in names if name_key(name) not in found]:
        raise Unfit("owners", f'No member of staff is called "{missing[0]}".')
    return list(found.values())


def _give(cohort: Cohort, levels: list[Level]) -> None:
    """Make these the cohort's levels, lessons first. A paid cohort that names no lesson gets those that it needs."""
    if cohort.pay and not any(map(_is_lesson, levels)) and (levels or not cohort.boards.exists()):
        levels = [*lessons.needed_for(levels), *levels]
    levels.sort(key=lambda level: (0, level.tutorial) if _is_lesson(level) else (1, 0))
    # An old version's play is its level's too, where it is played again.
    if (
        played := cohort.submissions.filter(level__current=None)
        .exclude(level__in=levels)
        .values_list("level__slug", flat=True)
        .first()
    ):
        raise Conflict(f"Members have played {played}, so it must stay one of the levels.")
    cohort.assignments.exclude(level__in=levels).delete()
    Pool.objects.filter(cohort=cohort, level__current=None).exclude(level__in=levels).delete()
    for place, level in enumerate(levels):
        if not cohort.assignments.filter(level=level).update(place=place):
            assign(cohort, level, place)


def _is_lesson(level: Level) -> bool:
    return level.practice and level.tutorial is not None


def assign(cohort: Cohort, level: Level, place: int) -> None:
    """Add a level that the cohort lacks, with the pool that its members begin from."""
    lesson = _is_lesson(level)
    Assignment.objects.create(cohort=cohort, level=level, place=place, lesson=lesson)
    if cohort.apart:
        rules = {"per_player": lesson or cohort.pools == Cohort.Pools.OWN, "pays": not lesson, "reviewed": not lesson}
        Pool.objects.create(level=level, cohort=cohort, **rules, **openings.opening_of(level))
