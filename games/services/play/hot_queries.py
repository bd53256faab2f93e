"""The queries that every submission makes. They are plain SQL, since the ORM takes over twice as long on each."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import DEFERRED, Model

from games.models import Level, Player, Pool, Submission

M = TypeVar("M", bound=Model)

_QUEUED = "FROM games_submission WHERE status = 'queued'"
# A value that PostgreSQL's planner cannot see. One that it saw would have it plan the query anew at each call.
_UNSEEN = "(SELECT %s)"
# A decision that came over to a level's new version waits for its assertion's verdict.
_WAITING_DECISIONS = (
    "FROM games_decision d JOIN games_submission s ON s.id = d.submission_id"
    " WHERE d.\"after\" IS NULL AND s.status = 'scored'"
)


def _rows(sql: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def _row(sql: str, *values: Any) -> Any:
    return next(iter(_rows(sql, *values)), None)


@cache
def _maker(model: type[M], columns: str) -> Callable[[Sequence[Any]], M]:
    """Makes a record from a row that starts with these columns, as `raw()` does, but works out how only once."""
    database, places = connections[DEFAULT_DB_ALIAS], [name.strip(' "') for name in columns.split(",")]
    fields = model._meta.concrete_fields
    read: dict[int, Any] = {at: field.get_col("") for at, field in enumerate(fields) if field.column in places}
    plan = [
        (
            at,
            places.index(each.target.column),
            each,
            database.ops.get_db_converters(each) + each.get_db_converters(database),
        )
        for at, each in read.items()
    ]

    def make(row: Sequence[Any]) -> M:
        values: list[Any] = [DEFERRED] * len(fields)
        for at, place, column, converters in plan:
            values[at] = row[place]
            for convert in converters:
                values[at] = convert(values[at], column, database)
        return model.from_db(DEFAULT_DB_ALIAS, (), values)

    return make


def _stored(model: type[Model], fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields' values as the database takes them, by quoted column."""
    database = connections[DEFAULT_DB_ALIAS]
    found: list[Any] = [(model._meta.get_field(name), value) for name, value in fields.items()]
    return {f'"{field.column}"': field.get_db_prep_save(value, database) for field, value in found}


def _for_update() -> str:
    # A transaction on SQLite already excludes every other writer.
    return " FOR NO KEY UPDATE" if connection.features.has_select_for_no_key_update else ""


def token_holder(digest: str) -> tuple[Player, int] | None:
    """With only what a request needs loaded, and the token's id."""
    columns = "username, name_key, hidden, banned, is_active, is_staff"
    joined = "games_token t JOIN games_player p ON p.id = t.player_id"
    row = _row(f"SELECT p.id, {columns}, t.id FROM {joined} WHERE digest = %s", digest)
    return row and (_maker(Player, f"id, {columns}")(row), row[-1])


def playable_level(slug: str) -> Level | None:
    """With only what submitting needs loaded. A private one is not found."""
    row = _row("SELECT id, stamp, digest FROM games_level WHERE slug = %s AND state = 'ready' AND NOT private", slug)
    return row and _maker(Level, "id, stamp, digest")(row)


def lock_player(player_id: int) -> None:
    """One request of a player at a time, until the transaction ends, so that limits and keys hold under races."""
    _row("SELECT id FROM games_player WHERE id = %s" + _for_update(), player_id)


class Usage(NamedTuple):
    recent: int
    queued: int
    has_skipped: bool


def usage(player_id: int, level_id: int, since: datetime) -> Usage:
    """How many submissions the player has made since then and has queued, and whether they have skipped the level."""
    sent = f"SELECT COUNT(*) FROM games_submission WHERE player_id = {_UNSEEN} AND replay_of_id IS NULL"
    skipped = "EXISTS (SELECT 1 FROM games_skip WHERE player_id = %s AND level_id = %s)"
    sql = f"SELECT ({sent} AND created_at > {_UNSEEN}), ({sent} AND status = 'queued'), {skipped}"
    return Usage(*_row(sql, player_id, connection.ops.adapt_datetimefield_value(since), player_id, player_id, level_id))


def pool_to_play(level_id: int, player_id: int, cohort_id: int | None = None) -> tuple[int, bool]:
    """The id of the player's own pool or else of the shared one, the public's or a cohort's, and its `per_player`."""
    scope, values = ("= %s", [level_id, cohort_id]) if cohort_id else ("IS NULL", [level_id])
    in_scope = f"level_id = %s AND cohort_id {scope} AND NOT rehearsal"
    pools = f"SELECT id, per_player FROM games_pool WHERE {in_scope} AND player_id"
    return _row(f"{pools} = %s UNION ALL {pools} IS NULL ORDER BY per_player", *values, player_id, *values)


def insert(submission: Submission, digest: str) -> bool:
    """Store it, unless its level is no longer ready with this digest. The level stays locked until the commit.

    PostgreSQL hands out ids before commit. Without the lock a worker could judge id 11 before id 10 became
    visible, and a replay would take them in the other order.
    """
    names = (field.attname for field in Submission._meta.concrete_fields if not field.primary_key)
    stored = _stored(Submission, {name: getattr(submission, name) for name in names})
    found = _row(
        f"INSERT INTO games_submission ({', '.join(stored)}) SELECT {', '.join(['%s'] * len(stored))}"
        f" FROM (SELECT id FROM games_level WHERE id = %s AND state = 'ready' AND digest = %s{_for_update()}) locked"
        " RETURNING id",
        *stored.values(),
        submission.level_id,
        digest,
    )
    if found:
        submission.pk, submission._state.adding = found[0], False
    return bool(found)


def first_queued(pool_id: int) -> int | None:
    return _row(f"SELECT MIN(id) {_QUEUED} AND pool_id = %s", pool_id)[0]


def waiting_pools(level_id: int) -> list[int]:
    """The level's pools that have work, the one that has waited longest first."""
    here = f"AND level_id = {_UNSEEN}"
    work = f"SELECT pool_id, id {_QUEUED} {here} UNION ALL SELECT pool_id, 0 {_WAITING_DECISIONS} {here}"
    return [
        each for (each,) in _rows(f"SELECT pool_id FROM ({work}) w GROUP BY 1 ORDER BY MIN(id)", level_id, level_id)
    ]


class PoolToJudge(NamedTuple):
    pool: Pool
    level: Level
    # The id of its first waiting decision.
    decision: int | None
    # Whether there is any webhook. With none, a verdict spends no query on them.
    watched: bool


def pool_to_judge(pool_id: int) -> PoolToJudge | None:
    rules = "player_id, cohort_id, per_player, pays, rehearsal"
    columns = f"level_id, {rules}, game_stamp, judged_up_to, proved_at, solver_seconds"
    row = _row(
        f"SELECT p.id, p.stamp, {columns}, (SELECT MIN(d.id) {_WAITING_DECISIONS} AND pool_id = p.id),"
        " EXISTS (SELECT 1 FROM games_webhook WHERE active),"
        " l.id, slug, l.stamp FROM games_pool p JOIN games_level l ON l.id = level_id WHERE p.id = %s",
        pool_id,
    )
    pool, level = _maker(Pool, f"id, stamp, {columns}"), _maker(Level, "id, slug, stamp")
    return row and PoolToJudge(pool(row), level(row[-3:]), row[-5], row[-4])


def queued(pool: Pool, limit: int) -> list[Submission]:
    columns = 'id, player_id, pool_id, "loop", text, created_at, suspect, attempts, given_up'
    rows = _rows(f"SELECT {columns} {_QUEUED} AND pool_id = %s ORDER BY id LIMIT {limit:d}", pool.pk)
    return list(map(_maker(Submission, columns), rows))


def update(model: type[Model], changes: Mapping[int, Mapping[str, Any]], **conditions: Any) -> int:
    """As `model.objects.filter(pk=pk, **conditions).update(**fields)` for each record's id and fields."""
    statements = defaultdict(list)
    for pk, fields in changes.items():
        assigned, tested = _stored(model, fields), _stored(model, {"id": pk} | conditions)
        assignments = ", ".join(f"{column} = %s" for column in assigned)
        tests = " AND ".join(f"{column} = %s" for column in tested)
        statements[f"{assignments} WHERE {tests}"].append([*assigned.values(), *tested.values()])
    count = 0
    with connection.cursor() as cursor:
        for statement, rows in statements.items():
            # For one row, the pipeline that `executemany` opens costs more than the statement.
            run, values = (cursor.executemany, rows) if rows[1:] else (cursor.execute, rows[0])
            run(f"UPDATE {model._meta.db_table} SET {statement}", values)
            count += cursor.rowcount
    return count
