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

SCHEMA, UPLOADS, RESCORING, LEVEL = range(4)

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
    """Gives whether the lock was got. With `wait` it always is."""
    return (_advisory_lock if connection.vendor == "postgresql" else _file_lock)(kind, number, wait)


@contextmanager
def _advisory_lock(kind: int, number: int, wait: bool) -> Iterator[bool]:
    key = kind << 56 | number
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)" if wait else "SELECT pg_try_advisory_lock(%s)", [key])
        held = wait or cursor.fetchone()[0]
    try:
        yield held
    finally:
        if held:
            try:
                with connection.cursor() as cursor:
                    cursor.execute("SELECT pg_advisory_unlock(%s)", [key])
            except Error:
                # The lock ends with the connection, which is lost already or was interrupted in mid-query.
                connection.close()


@contextmanager
def _file_lock(kind: int, number: int, wait: bool) -> Iterator[bool]:
    folder = settings.DATA_DIR / "locks"
    folder.mkdir(exist_ok=True)
    with (folder / f"{kind}-{number}").open("a") as file:
        try:
            # Unlike flock, lockf is not inherited by a forked solver that might outlive us.
            fcntl.lockf(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            held = True
        except (BlockingIOError, PermissionError):
            held = False
        yield held
