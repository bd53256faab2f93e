"""Locks that end with the process that holds them, so a crashed worker's level is free at once.

They only save wasted work. What keeps a result from being stored twice is the stamp that each writer checks.
"""

import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from django.conf import settings
from django.db import Error, connection
from django.db.backends.base.base import BaseDatabaseWrapper

SCHEMA, UPLOADS, RESCORING, LEVEL, _POOL, WEBHOOK, REPLACEMENT, BOARD = range(8)

# Keepalives are not sent while an answer is unacknowledged, which the last setting covers.
_KEEPALIVES = {
    "tcp_keepalives_idle": "30s",
    "tcp_keepalives_interval": "10s",
    "tcp_keepalives_count": "3",
    "tcp_user_timeout": "60s",
}


def end_session_with_machine(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """A machine that loses power closes nothing, and by default PostgreSQL keeps its locks for over two hours."""
    if connection.vendor == "postgresql":
        # A pooler would refuse these as options of the connection.
        calls = ", ".join(f"set_config('{name}', '{value}', false)" for name, value in _KEEPALIVES.items())
        connection.connection.execute(f"SELECT {calls}")


def hold(kind: int, number: int = 0, *, wait: bool = False) -> AbstractContextManager[bool]:
    """Gives whether the lock was got. With `wait` it always is. A level's lock covers all of its pools."""
    if connection.vendor == "postgresql":
        return _advisory_locks({"": kind << 56 | number}, wait)
    return _file_lock(f"{kind}-{number}", wait)


def hold_pool(level_id: int, pool_id: int) -> AbstractContextManager[bool]:
    """Gives whether the lock was got. The level's other pools stay free."""
    if connection.vendor == "postgresql":
        return _advisory_locks({"_shared": LEVEL << 56 | level_id, "": _POOL << 56 | pool_id}, False)
    # Each pool has one byte of its level's file.
    return _file_lock(f"{LEVEL}-{level_id}", False, 1, pool_id)


@contextmanager
def _advisory_locks(keys: dict[str, int], wait: bool) -> Iterator[bool]:
    """`keys` go by the ending of the functions' names."""
    got = _call("pg_advisory_lock" if wait else "pg_try_advisory_lock", keys)
    held = {ending: key for (ending, key), answer in zip(keys.items(), got, strict=True) if wait or answer}
    try:
        yield held == keys
    finally:
        if held:
            try:
                _call("pg_advisory_unlock", held)
            except Error:
                # The lock ends with the connection, which is lost already or was interrupted in mid-query.
                connection.close()


def _call(function: str, keys: dict[str, int]) -> tuple[Any, ...]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT " + ", ".join(f"{function}{ending}(%s)" for ending in keys), list(keys.values()))
        return cursor.fetchone()


@contextmanager
def _file_lock(name: str, wait: bool, length: int = 0, start: int = 0) -> Iterator[bool]:
    """A length of 0 is the whole file."""
    folder = settings.DATA_DIR / "locks"
    folder.mkdir(exist_ok=True)
    with (folder / name).open("a") as file:
        try:
            # Unlike flock, lockf is not inherited by a forked solver that might outlive us.
            fcntl.lockf(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB, length, start)
            held = True
        except (BlockingIOError, PermissionError):
            held = False
        yield held
