"""Slices of a leaderboard's one total order: points, then who got there first, then id.

Each is a few seeks in one index, in plain SQL because building the queries would cost more than running them.
An award that lands between two of them can shift a page by a place; the next request is right again.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db import connection

from games.models import Band, Leaderboard, Player

BEST_FIRST = "points DESC, reached_at, player_id"
WORST_FIRST = "points, reached_at DESC, player_id DESC"
# One order mixes directions, so no single comparison can seek in the index. Each side of a position takes two.
TIED_AHEAD = "points = %(points)s AND (reached_at, player_id) < (%(reached_at)s, %(player)s)"
TIED_BEHIND = "points = %(points)s AND (reached_at, player_id) > (%(reached_at)s, %(player)s)"
POSITION = "points, reached_at, player_id"
ON_BOARD = "FROM games_standing WHERE leaderboard_id = %(key)s"


class SortKey(NamedTuple):
    points: int
    reached_at: datetime
    player: int


@dataclass(frozen=True)
class Place:
    rank: int
    name: str
    position: SortKey

    @property
    def points(self) -> int:
        return self.position.points


class Ranking:
    def __init__(self, level_id: int | None = None, season_id: int | None = None) -> None:
        self._key = Leaderboard.key_for(level_id, season_id)

    def page(self, limit: int, after: SortKey | None = None) -> list[Place]:
        if after is None:
            return self._ranked(self._seek(["TRUE"], BEST_FIRST, limit), first=1)
        return self._ranked(self._behind(after, limit))

    def around(self, player: Player, ahead: int, limit: int) -> list[Place]:
        """From `ahead` places above the player. One with no points yet stands just below the last."""
        own = self._own(player)
        if not own:
            return self._ranked(self._seek(["TRUE"], WORST_FIRST, max(ahead, 1))[::-1])
        position = own[0][1]
        above = self._seek([TIED_AHEAD, "points > %(points)s"], WORST_FIRST, ahead, **_values(position))[::-1]
        return self._ranked(above + own + self._behind(position, limit - len(above) - 1))

    def place_of(self, player: Player) -> Place | None:
        return next(iter(self._ranked(self._own(player))), None)

    def _own(self, player: Player) -> list[tuple[str, SortKey]]:
        return self._seek(["player_id = %(player)s"], "player_id", 1, player=player.pk)

    def _behind(self, position: SortKey, limit: int) -> list[tuple[str, SortKey]]:
        return self._seek([TIED_BEHIND, "points < %(points)s"], BEST_FIRST, limit, **_values(position))

    def _seek(self, conditions: list[str], order: str, limit: int, **values: Any) -> list[tuple[str, SortKey]]:
        """The first standings that meet one of the conditions, each with its player's name."""
        seeks = " UNION ALL ".join(
            f"SELECT * FROM (SELECT {POSITION} {ON_BOARD} AND {condition} ORDER BY {order} LIMIT %(limit)s) seek"
            for condition in conditions
        )
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT (SELECT username FROM games_player WHERE id = s.player_id), {POSITION}"
                f" FROM ({seeks}) s ORDER BY {order} LIMIT %(limit)s",
                values | {"key": self._key, "limit": limit},
            )
            # Both databases give UTC, but SQLite does not say so.
            return [(name, SortKey(points, at.replace(tzinfo=UTC), pk)) for name, points, at, pk in cursor.fetchall()]

    def _rank(self, position: SortKey) -> int:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT (SELECT COALESCE(SUM(players), 0) FROM games_band"
                " WHERE leaderboard_id = %(key)s AND floor >= %(next_band)s)"
                f" + (SELECT COUNT(*) {ON_BOARD} AND points > %(points)s AND points < %(next_band)s)"
                f" + (SELECT COUNT(*) {ON_BOARD} AND {TIED_AHEAD})",
                _values(position) | {"key": self._key, "next_band": Band.around(position.points).stop},
            )
            return 1 + cursor.fetchone()[0]

    def _ranked(self, found: list[tuple[str, SortKey]], first: int | None = None) -> list[Place]:
        if not found:
            return []
        return [Place(rank, *each) for rank, each in enumerate(found, first or self._rank(found[0][1]))]


def _values(position: SortKey) -> dict[str, Any]:
    return position._asdict() | {"reached_at": connection.ops.adapt_datetimefield_value(position.reached_at)}
