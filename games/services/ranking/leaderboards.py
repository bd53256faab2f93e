"""Slices of a leaderboard's one total order: the measure, then who got there first, then id.

Each is a few seeks in one index, in plain SQL because building the queries would cost more than running them.
An award that lands between two of them can shift a page by a place; the next request is right again.
"""

from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db import connection

from games.models import Band, Leaderboard, Player
from games.models.ranking import Contest, Measure

# `{total}` and `{at}` stand for the measure's two columns.
BEST_FIRST = "{total} DESC, {at}, player_id"
WORST_FIRST = "{total}, {at} DESC, player_id DESC"
# One order mixes directions, so no single comparison can seek in the index. Each side of a position takes two.
TIED_AHEAD = "{total} = %(total)s AND ({at}, player_id) < (%(reached_at)s, %(player)s)"
TIED_BEHIND = "{total} = %(total)s AND ({at}, player_id) > (%(reached_at)s, %(player)s)"
COLUMNS = "points, beyond, {at}, player_id"
ON_BOARD = "FROM games_standing WHERE leaderboard_id = %(key)s AND {at} IS NOT NULL"


class SortKey(NamedTuple):
    total: int
    reached_at: datetime
    player: int


class Listed(NamedTuple):
    name: str
    points: int
    beyond: int
    position: SortKey


class Place(NamedTuple):
    rank: int
    name: str
    points: int
    beyond: int
    position: SortKey


class Ranking:
    def __init__(
        self,
        subject_id: int | None = None,
        season_id: int | None = None,
        measure: Measure = Measure.POINTS,
        *,
        cohort_id: int | None = None,
        frozen: bool = False,
        game: str = Contest.LOOPS,
    ) -> None:
        self._key, self._measure = Leaderboard.key_for(subject_id, season_id, cohort_id, frozen, game), measure

    def page(self, limit: int, after: SortKey | None = None) -> list[Place]:
        if after is None:
            return self._ranked(self._seek(["TRUE"], BEST_FIRST, limit), first=1)
        return self._ranked(self._behind(after, limit))

    def around(self, player: Player, limit: int) -> list[Place]:
        """`limit` places with the player as near the middle as can be, and the next if there is one.

        A player with no points yet stands just below the last.
        """
        own = self._own(player)
        if not own:
            return self._ranked(self._seek(["TRUE"], WORST_FIRST, limit)[::-1])
        position = own[0].position
        below = self._behind(position, limit)
        ahead = limit - 1 - min(len(below), limit // 2)
        above = self._seek([TIED_AHEAD, "{total} > %(total)s"], WORST_FIRST, ahead, **_values(position))[::-1]
        return self._ranked((above + own + below)[: limit + 1])

    def place_of(self, player: Player) -> Place | None:
        return next(iter(self._ranked(self._own(player))), None)

    def _own(self, player: Player) -> list[Listed]:
        return self._seek(["player_id = %(player)s"], "player_id", 1, player=player.pk)

    def _behind(self, position: SortKey, limit: int) -> list[Listed]:
        return self._seek([TIED_BEHIND, "{total} < %(total)s"], BEST_FIRST, limit, **_values(position))

    def _seek(self, conditions: list[str], order: str, limit: int, **values: Any) -> list[Listed]:
        """The first standings that meet one of the conditions, each with its player's name."""
        seeks = " UNION ALL ".join(
            f"SELECT * FROM (SELECT {COLUMNS} {ON_BOARD} AND {condition} ORDER BY {order} LIMIT %(limit)s) seek"
            for condition in conditions
        )
        found = self._rows(
            f"SELECT (SELECT username FROM games_player WHERE id = s.player_id), {{total}}, {COLUMNS}"
            f" FROM ({seeks}) s ORDER BY {order} LIMIT %(limit)s",
            values | {"limit": limit},
        )
        # Both databases give UTC, but SQLite does not say so.
        return [
            Listed(name, points, beyond, SortKey(total, at.replace(tzinfo=UTC), player))
            for name, total, points, beyond, at, player in found
        ]

    def _rank(self, position: SortKey) -> int:
        ((ahead,),) = self._rows(
            "SELECT (SELECT COALESCE(SUM(players), 0) FROM games_band"
            " WHERE leaderboard_id = %(key)s AND measure = '{total}' AND floor >= %(next_band)s)"
            f" + (SELECT COUNT(*) {ON_BOARD} AND {{total}} > %(total)s AND {{total}} < %(next_band)s)"
            f" + (SELECT COUNT(*) {ON_BOARD} AND {TIED_AHEAD})",
            _values(position) | {"next_band": Band.around(position.total).stop},
        )
        return 1 + ahead

    def _rows(self, sql: str, values: dict[str, Any]) -> list[Any]:
        with connection.cursor() as cursor:
            cursor.execute(sql.format(total=self._measure, at=self._measure.reached_at), values | {"key": self._key})
            return cursor.fetchall()

    def _ranked(self, found: list[Listed], first: int | None = None) -> list[Place]:
        if not found:
            return []
        return [Place(rank, *each) for rank, each in enumerate(found, first or self._rank(found[0].position))]


def _values(position: SortKey) -> dict[str, Any]:
    return position._asdict() | {"reached_at": connection.ops.adapt_datetimefield_value(position.reached_at)}
