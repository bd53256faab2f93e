"""Slices of a leaderboard's one total order: points, then who got there first, then id.

Each is a few seeks in one index. An award that lands between two of them can shift a page by a place; the next
request is right again.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet, Sum

from games.models import Band, Leaderboard, Player, Standing


class Position(NamedTuple):
    points: int
    reached_at: datetime
    player: int


@dataclass(frozen=True)
class Place:
    rank: int
    name: str
    position: Position

    @property
    def points(self) -> int:
        return self.position.points


class Ranking:
    def __init__(self, level_id: int | None = None, season_id: int | None = None) -> None:
        key = Leaderboard.key_for(level_id, season_id)
        self._bands = Band.objects.filter(leaderboard=key)
        self._standings = Standing.objects.filter(leaderboard=key).order_by("-points", "reached_at", "player_id")

    def page(self, limit: int, after: Position | None = None) -> list[Place]:
        if after is None:
            return self._places(_positions(self._standings[:limit]), first=1)
        return self._places(self._behind(after, limit))

    def around(self, player: Player, ahead: int, limit: int) -> list[Place]:
        """From `ahead` places above the player. One with no points yet stands just below the last."""
        own = _positions(self._standings.filter(player=player))
        if not own:
            return self._places(_positions(self._standings.reverse()[: max(ahead, 1)])[::-1])
        above = self._ahead(own[0], ahead)
        return self._places(above + own + self._behind(own[0], limit - len(above) - 1))

    def place_of(self, player: Player) -> Place | None:
        own = _positions(self._standings.filter(player=player))
        return Place(self._rank(own[0]), player.username, own[0]) if own else None

    def _tied_ahead(self, of: Position) -> QuerySet[Standing]:
        tied = self._standings.filter(points=of.points, reached_at__lte=of.reached_at)
        return tied.exclude(reached_at=of.reached_at, player__gte=of.player)

    def _ahead(self, of: Position, limit: int) -> list[Position]:
        tied = _positions(self._tied_ahead(of).reverse()[:limit])
        return (tied + _positions(self._standings.filter(points__gt=of.points).reverse()[:limit]))[:limit][::-1]

    def _behind(self, of: Position, limit: int) -> list[Position]:
        tied = self._standings.filter(points=of.points, reached_at__gte=of.reached_at)
        first = _positions(tied.exclude(reached_at=of.reached_at, player__lte=of.player)[:limit])
        return (first + _positions(self._standings.filter(points__lt=of.points)[:limit]))[:limit]

    def _rank(self, of: Position) -> int:
        band = Band.around(of.points)
        higher_bands = self._bands.filter(floor__gte=band.stop).aggregate(total=Sum("players", default=0))["total"]
        in_band = self._standings.filter(points__gt=of.points, points__lt=band.stop).count()
        return 1 + higher_bands + in_band + self._tied_ahead(of).count()

    def _places(self, positions: list[Position], first: int | None = None) -> list[Place]:
        if not positions:
            return []
        names = dict(Player.objects.filter(pk__in=[each.player for each in positions]).values_list("pk", "username"))
        ranked = enumerate(positions, first or self._rank(positions[0]))
        return [Place(rank, names[position.player], position) for rank, position in ranked]


def _positions(standings: QuerySet[Standing]) -> list[Position]:
    return [Position(*each) for each in standings.values_list("points", "reached_at", "player")]
