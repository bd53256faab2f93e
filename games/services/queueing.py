"""The queries that every submission makes. They are plain SQL, since building one costs more than running it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import connection
from django.db.models import Model

from games.models import Level, Player, Pool, Submission


def _row(sql: str, *values: Any) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchone()


def _for_update() -> str:
    # A transaction on SQLite already excludes every other writer.
    return " FOR NO KEY UPDATE" if connection.features.has_select_for_no_key_update else ""


def token_holder(digest: str) -> Player | None:
    """With only what a request needs loaded, and the token's id as `token_id`."""
    found = Player.objects.raw(
        "SELECT p.id, p.username, p.name_key, p.hidden, p.banned, p.is_active, p.is_staff, t.id AS token_id"
        " FROM games_token t JOIN games_player p ON p.id = t.player_id WHERE t.digest = %s",
        [digest],
    )
    return next(iter(found), None)


def playable_level(slug: str) -> Level | None:
    """With only what submitting needs loaded."""
    found = Level.objects.raw("SELECT id, stamp, digest FROM games_level WHERE slug = %s AND state = 'ready'", [slug])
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


def lock_level(level_id: int) -> tuple[str, str]:
    """Lock the level's row until the transaction ends, and give its state and digest.

    PostgreSQL hands out ids before commit. Without this a worker could judge id 11 before id 10 became
    visible, and a replay would take them in the other order.
    """
    return _row("SELECT state, digest FROM games_level WHERE id = %s" + _for_update(), level_id)


def first_queued(level_id: int) -> int | None:
    return _row("SELECT MIN(id) FROM games_submission WHERE status = 'queued' AND level_id = %s", level_id)[0]


def first_decision(level_id: int) -> int | None:
    return _row(
        "SELECT MIN(d.id) FROM games_decision d JOIN games_submission s ON s.id = d.submission_id"
        ' WHERE d."after" IS NULL AND s.level_id = %s',
        level_id,
    )[0]


def level_to_judge(level_id: int) -> Level | None:
    found = Level.objects.raw("SELECT id, slug, practice, stamp FROM games_level WHERE id = %s", [level_id])
    return next(iter(found), None)


def shared_pool(level_id: int) -> Pool:
    return Pool.objects.raw(
        "SELECT id, player_id, stamp, judged_up_to, proved_at FROM games_pool"
        " WHERE level_id = %s AND player_id IS NULL",
        [level_id],
    )[0]


def queued(level_id: int, limit: int) -> list[Submission]:
    found = Submission.objects.raw(
        'SELECT id, player_id, "loop", text, created_at, suspect, attempts, given_up FROM games_submission'
        " WHERE status = 'queued' AND level_id = %s ORDER BY id LIMIT %s",
        [level_id, limit],
    )
    return list(found)


def update(model: type[Model], pk: int, fields: Mapping[str, Any]) -> None:
    """As `model.objects.filter(pk=pk).update(**fields)`."""
    columns: list[Any] = [model._meta.get_field(name) for name in fields]
    values = [column.get_db_prep_save(fields[column.name], connection) for column in columns]
    assignments = ", ".join(f'"{column.column}" = %s' for column in columns)
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {model._meta.db_table} SET {assignments} WHERE id = %s", [*values, pk])
