"""Looking straight into a running service's database, whichever kind it is."""

import sqlite3
from collections import Counter
from contextlib import closing

from scoring import engine
from scoring.judging.match import Match
from tests.support.servers import query


def rows(service, sql):
    if url := service.environment.get("DATABASE_URL"):
        return query(url, sql)
    with closing(sqlite3.connect(service.folder / "data" / "loopwright.sqlite3", timeout=30)) as database:
        return database.execute(sql).fetchall()


def change(service, sql):
    """On SQLite."""
    with closing(sqlite3.connect(service.folder / "data" / "loopwright.sqlite3", timeout=30)) as database, database:
        database.execute(sql)


def queued(service):
    return rows(service, "SELECT COUNT(*) FROM games_submission WHERE status = 'queued'")[0][0]


def clean_replay(service):
    """({id: (verdict, points)}, {player: total}) from the engine alone, given only the submissions in order."""
    results, totals = {}, Counter()
    for level, puzzle in rows(service, "SELECT level_id, puzzle FROM games_leveldata"):
        loaded, matches, moves = engine.load_puzzle(bytes(puzzle)), {}, {}
        submitted = f'SELECT id, pool_id, player_id, "loop", text FROM games_submission WHERE level_id = {level}'
        for pk, pool, player, loop, text in rows(service, f"{submitted} ORDER BY id"):
            match = matches[pool] = matches.get(pool) or Match(loaded)
            moves[pk] = match, match.play(text, loop, player)
        for pk, (match, move) in moves.items():
            results[pk] = match.judgements[move.id].verdict, match.points(move.id)
            totals[move.player] += match.points(move.id)
    return results, dict(+totals)
