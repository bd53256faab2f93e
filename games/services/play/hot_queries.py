"""The queries that every submission makes. They are plain SQL, since the ORM takes over twice as long on each."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model

from games.models import Level, Player, Pool, Submission

_QUEUED = "FROM games_submission WHERE status = 'queued' AND level_id = %s"
_WAITING_DECISIONS = (
    "FROM games_decision d JOIN games_submission s ON s.id = d.submission_id"
    ' WHERE d."after" IS NULL AND s.level_id = %s'
)


def _row(sql: str, *values: Any) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchone()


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
    found: Any = Player.objects.raw(
        "SELECT p.id, username, name_key, hidden, banned, is_active, is_staff, t.id AS token"
        " FROM games_token t JOIN games_player p ON p.id = t.player_id WHERE digest = %s",
        [digest],
    )
    return next(((player, player.token) for player in found), None)


def playable_level(slug: str) -> Level | None:
    """With only what submitting needs loaded. A private one is not found."""
    found = Level.objects.raw(
        "SELECT id, stamp, digest FROM games_level WHERE slug = %s AND state = 'ready' AND NOT private", [slug]
    )
    return next(iter(found), None)


def lock_player(player_id: int) -> None:
    """One request of a player at a time, until the transaction ends, so that limits and keys hold under races."""
    _row("SELECT id FROM games_player WHERE id = %s" + _for_update(), player_id)


def usage(player_id: int, since: datetime) -> tuple[int, int]:
    """How many submissions the player has made since then, and how many are queued."""
    return _row(
        "SELECT (SELECT COUNT(*) FROM games_submission WHERE player_id = %s AND created_at > %s),"
        " (SELECT COUNT(*) FROM games_submission WHERE player_id = %s AND status = 'queued')",
        player_id,
        connection.ops.adapt_datetimefield_value(since),
        player_id,
    )


def pool_to_play(level_id: int, player_id: int, cohort_id: int | None = None) -> tuple[int, bool]:
    """The id of the player's own pool or else of the shared one, the public's or a cohort's, and its `per_player`."""
    scope, values = ("= %s", [level_id, cohort_id]) if cohort_id else ("IS NULL", [level_id])
    pools = f"SELECT id, per_player FROM games_pool WHERE level_id = %s AND cohort_id {scope} AND player_id"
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


def first_queued(level_id: int) -> int | None:
    return _row(f"SELECT MIN(id) {_QUEUED}", level_id)[0]


def has_work(level_id: int) -> bool:
    return _row(f"SELECT EXISTS (SELECT 1 {_QUEUED}) OR EXISTS (SELECT 1 {_WAITING_DECISIONS})", level_id, level_id)[0]


def level_to_judge(level_id: int) -> tuple[Level, int | None] | None:
    """With the id of its first waiting decision."""
    found: Any = Level.objects.raw(
        f"SELECT id, slug, stamp, (SELECT MIN(d.id) {_WAITING_DECISIONS}) AS decision FROM games_level WHERE id = %s",
        [level_id, level_id],
    )
    return next(((level, level.decision) for level in found), None)


def queued(level_id: int, limit: int) -> list[Submission]:
    columns = 'id, player_id, pool_id, "loop", text, created_at, suspect, attempts, given_up'
    return list(Submission.objects.raw(f"SELECT {columns} {_QUEUED} ORDER BY id LIMIT {limit:d}", [level_id]))


def pool(pool_id: int) -> Pool:
    columns = "id, player_id, cohort_id, per_player, pays, stamp, game_stamp, judged_up_to, proved_at, solver_seconds"
    return Pool.objects.raw(f"SELECT {columns} FROM games_pool WHERE id = %s", [pool_id])[0]


def update(model: type[Model], pk: int, fields: Mapping[str, Any], **conditions: Any) -> int:
    """As `model.objects.filter(pk=pk, **conditions).update(**fields)`."""
    assigned, tested = _stored(model, fields), _stored(model, {"id": pk} | conditions)
    assignments = ", ".join(f"{column} = %s" for column in assigned)
    tests = " AND ".join(f"{column} = %s" for column in tested)
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {model._meta.db_table} SET {assignments} WHERE {tests}", [*assigned.values(), *tested.values()]
        )
        return cursor.rowcount
