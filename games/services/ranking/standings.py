"""Keeping every leaderboard's totals equal to the sums of its awards."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from itertools import product
from operator import attrgetter
from typing import Any

from django.db import transaction
from django.db.models import F

from games.models import Award, Band, Leaderboard, Level, Member, Standing
from games.models.players import visible
from games.models.ranking import Contest, Measure
from games.services.webhooks import events

# Few enough for any database's limit on a query's parameters.
PLAYERS_A_QUERY = 500
_totals = attrgetter("points", "reached_at", "beyond", "beyond_at")
# For each player and cohort that they are a member of, when its leaderboard freezes.
Freezes = dict[tuple[int, int | None], datetime | None]


def lock() -> None:
    """One writer at a time, until the transaction ends. Awards are rare, and this leaves no way to deadlock."""
    Leaderboard.objects.select_for_update(no_key=True).get_or_create(key=Leaderboard.key_for())


@transaction.atomic
def refresh(player_ids: Collection[int]) -> None:
    """Work these players' standings out again from their awards. A hidden or banned player has none."""
    lock()
    ids = sorted(player_ids)
    with events.of_leaders(ids if len(ids) <= PLAYERS_A_QUERY else None):
        for start in range(0, len(ids), PLAYERS_A_QUERY):
            _refresh(ids[start : start + PLAYERS_A_QUERY])


def _refresh(player_ids: list[int]) -> None:
    new: dict[tuple[str, int], Standing] = {}
    boards: dict[str, Leaderboard] = {}
    awards = list(Award.objects.filter(visible("player__"), player__in=player_ids).order_by("earned_at"))
    freezes = _freezes(player_ids) if any(each.cohort_id for each in awards) else {}
    old_versions = _old_versions()
    for award in awards:
        audiences = _audiences(award, freezes)
        if award.level_id is None:
            game, subjects = Contest.BOARDS, {None, award.board_id}
        else:
            # An old version's leaderboard is the level's, as it stood then.
            earlier = (old for old, number in old_versions[award.level_id] if award.version <= number)
            game, subjects = Contest.LOOPS, {None, award.level_id, *earlier}
        for subject_id, season_id, audience in product(subjects, {None, award.season_id}, audiences):
            key = Leaderboard.key_for(subject_id, season_id, *audience, game)
            if key not in boards:
                boards[key] = Leaderboard(key=key, level_id=award.level_id and subject_id, season_id=season_id)
            if (key, award.player_id) not in new:
                new[key, award.player_id] = Standing(leaderboard_id=key, player_id=award.player_id, points=0)
            _add(new[key, award.player_id], award)

    stale = []
    for standing in Standing.objects.filter(player__in=player_ids):
        place = standing.leaderboard_id, standing.player_id
        if place in new and _totals(new[place]) == _totals(standing):
            del new[place]
        else:
            stale.append(standing)
    moves = _bands(new.values())
    moves.subtract(_bands(stale))

    Leaderboard.objects.bulk_create({boards[key] for key, _ in new}, ignore_conflicts=True)
    Standing.objects.filter(pk__in=[each.pk for each in stale]).delete()
    Standing.objects.bulk_create(new.values())
    for (key, measure, floor), change in moves.items():
        band = {"leaderboard_id": key, "measure": measure, "floor": floor}
        if change and not Band.objects.filter(**band).update(players=F("players") + change):
            Band.objects.create(**band, players=change)


def _old_versions() -> dict[int | None, list[tuple[int, int]]]:
    """By level, the id and number of each."""
    found: dict[int | None, list[tuple[int, int]]] = defaultdict(list)
    for level, old, number in Level.objects.filter(current__isnull=False).values_list("current", "pk", "version"):
        found[level].append((old, number))
    return found


def _freezes(player_ids: list[int]) -> Freezes:
    members = Member.objects.filter(player__in=player_ids, removed=False)
    return {
        (player, cohort): at for player, cohort, at in members.values_list("player", "cohort", "cohort__freezes_at")
    }


def _audiences(award: Award, freezes: Freezes) -> Iterator[tuple[int | None, bool]]:
    """Whose leaderboards the award counts on: each a cohort or the public, and whether it is the frozen one."""
    if award.public:
        yield None, False
    if (award.player_id, award.cohort_id) in freezes:
        yield award.cohort_id, False
        if (at := freezes[award.player_id, award.cohort_id]) and award.earned_at < at:
            yield award.cohort_id, True


def _add(standing: Standing, award: Award) -> None:
    standing.points += award.points
    standing.reached_at = award.earned_at
    if award.beyond:
        standing.beyond += award.beyond
        standing.beyond_at = award.earned_at


def _bands(standings: Iterable[Any]) -> Counter[tuple[str, str, int]]:
    """How many of these are in each band, by leaderboard, measure and floor."""
    return Counter(
        (each.leaderboard_id, measure, Band.around(total).start)
        for each in standings
        for measure in Measure
        if (total := getattr(each, measure))
    )


@transaction.atomic
def recount_bands() -> None:
    """For standings that were loaded in bulk."""
    lock()
    counts = _bands(Standing.objects.values_list("leaderboard_id", *Measure.values, named=True).iterator())
    Band.objects.all().delete()
    Band.objects.bulk_create(
        Band(leaderboard_id=key, measure=measure, floor=floor, players=players)
        for (key, measure, floor), players in counts.items()
    )
