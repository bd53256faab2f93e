"""The leaderboard over HTTP on PostgreSQL, beside ranking with a window function in the same database.

python -m benchmarks.leaderboard [--players N ...] [--requests N]

Totals are skewed, as in a real game: most players have few points, and many of those are tied.
"""

import argparse
import json
import random
import time

from django.db import connection

from benchmarks import load
from benchmarks.deployment import deployment

RANKED = (
    "SELECT place FROM (SELECT player_id, ROW_NUMBER() OVER (ORDER BY points DESC, reached_at, player_id) AS place"
    " FROM games_standing WHERE leaderboard_id = '0:0') ranked WHERE player_id = %s"
)
CHECKED = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--players", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--requests", type=int, default=1_000)
    options = parser.parse_args()
    with deployment() as deployed, deployed.stack as stack:
        loaded = 0
        for players in sorted(options.players):
            _add_players(loaded + 1, players)
            loaded = players
            print(f"{players:,} ranked players")
            chosen = random.Random(0).choices(range(1, players + 1), k=options.requests)
            views = {
                "top page, beyond": ["?points=beyond"] * options.requests,
                "around, beyond": [f"?points=beyond&around=p{each}" for each in chosen],
                "top page": [""] * options.requests,
                "around": [f"?around=p{each}" for each in chosen],
            }
            for name, queries in views.items():
                requests = [load.request(f"/api/v1/leaderboard/{query}") for query in queries]
                load.send(stack.port, requests[-100:], connections=8)
                with deployed.meter() as meter:
                    replies = load.send(stack.port, requests, connections=1)
                assert {each.status for each in replies} == {200}
                cpu = ", ".join(
                    f"{part} {1000 * meter.cpu[part] / len(replies):.1f} ms" for part in ("web", "postgres")
                )
                print(f"  {name}: {load.percentiles([each.seconds for each in replies])}; CPU each: {cpu}")
            _compare(chosen[:CHECKED], replies)


def _add_players(first: int, last: int) -> None:
    from games.models import Player
    from games.services.ranking import standings

    standings.refresh([])
    numbered = {"id": "n", "username": "'p' || n", "name_key": "'p' || n"}
    others = [field for field in Player._meta.concrete_fields if field.column not in numbered]
    columns = ", ".join([*numbered, *(field.column for field in others)])
    values = ", ".join([*numbered.values(), *["%s"] * len(others)])
    numbers = f"FROM generate_series({first}, {last}) n"
    with connection.cursor() as cursor:
        defaults = [field.get_db_prep_save(field.get_default(), connection) for field in others]
        cursor.execute(f"INSERT INTO games_player ({columns}) SELECT {values} {numbers}", defaults)
        cursor.execute("SELECT setseed(0)")
        # Multiples of 5 from 5 to 100,000, evenly on a log scale. One player in 14 has the lowest.
        cursor.execute(
            "INSERT INTO games_standing (leaderboard_id, player_id, points, reached_at, beyond, beyond_at)"
            " SELECT '0:0', n, points, at, ceil(points * random()), at FROM (SELECT n,"
            f" 5 * floor(20000 ^ random()) AS points, now() - random() * interval '90 days' AS at {numbers}) s"
        )
        standings.recount_bands()
        # As autovacuum would have by the time that there were so many players.
        cursor.execute("VACUUM ANALYZE")


def _compare(players: list[int], replies: list[load.Reply]) -> None:
    seconds = []
    for player, reply in zip(players, replies, strict=False):
        start = time.perf_counter()
        with connection.cursor() as cursor:
            cursor.execute(RANKED, [player])
            (rank,) = cursor.fetchone()
        seconds.append(time.perf_counter() - start)
        assert {each["name"]: each["rank"] for each in json.loads(reply.body)["results"]}[f"p{player}"] == rank
    print(f"  the same rank by window function, query alone: {load.percentiles(seconds)}")


if __name__ == "__main__":
    main()
