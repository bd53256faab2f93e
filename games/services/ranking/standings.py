"""Keeping every leaderboard's totals equal to the sums of its awards."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime

from django.db import transaction
from django.db.models import F

from games.models import Award, Band, Leaderboard, Standing
from games.models.players import visible

# Few enough for any database's limit on a query's parameters.
PLAYERS_A_QUERY = 500


def lock() -> None:
    """One writer at a time, until the transaction ends. Awards are rare, and this leaves no way to deadlock."""
    Leaderboard.objects.select_for_update(no_key=True).get_or_create(key=Leaderboard.key_for())


@transaction.atomic
def refresh(player_ids: Collection[int]) -> None:
    """Work these players' standings out again from their awards. A hidden or banned player has none."""
    lock()
    ids = sorted(player_ids)
    for start in range(0, len(ids), PLAYERS_A_QUERY):
        _refresh(ids[start : start + PLAYERS_A_QUERY])


def _refresh(player_ids: list[int]) -> None:
    totals: dict[tuple[str, int], tuple[int, datetime]] = {}
    boards: dict[str, Leaderboard] = {}
    awards = Award.objects.filter(visible("player__"), player__in=player_ids).order_by("earned_at")
    for player, level, season, points, when in awards.values_list("player", "level", "season", "points", "earned_at"):
        for level_id, season_id in {(None, None), (level, None), (None, season), (level, season)}:
            key = Leaderboard.key_for(level_id, season_id)
            if key not in boards:
                boards[key] = Leaderboard(key=key, level_id=level_id, season_id=season_id)
            totals[key, player] = totals.get((key, player), (0,))[0] + points, when

    moves: Counter[tuple[str, int]] = Counter()
    stale = []
    for standing in Standing.objects.filter(player__in=player_ids):
        place = standing.leaderboard_id, standing.player_id
        if totals.get(place) == (standing.points, standing.reached_at):
            del totals[place]
        else:
            stale.append(standing.pk)
            moves[standing.leaderboard_id, Band.around(standing.points).start] -= 1
    moves.update((key, Band.around(points).start) for (key, _), (points, _) in totals.items())

    Leaderboard.objects.bulk_create({boards[key] for key, _ in totals}, ignore_conflicts=True)
    Standing.objects.filter(pk__in=stale).delete()
    Standing.objects.bulk_create(
        Standing(leaderboard_id=key, player_id=player, points=points, reached_at=when)
        for (key, player), (points, when) in totals.items()
    )
    for (key, floor), change in moves.items():
        if change and not Band.objects.filter(leaderboard=key, floor=floor).update(players=F("players") + change):
            Band.objects.create(leaderboard_id=key, floor=floor, players=change)


@transaction.atomic
def recount_bands() -> None:
    """For standings that were loaded in bulk."""
    lock()
    totals = Standing.objects.values_list("leaderboard", "points").iterator()
    counts = Counter((key, Band.around(points).start) for key, points in totals)
    Band.objects.all().delete()
    Band.objects.bulk_create(
        Band(leaderboard_id=key, floor=floor, players=players) for (key, floor), players in counts.items()
    )
