"""Locks that end with the process that holds them, so a crashed worker's level is free at once.

They only save wasted work. What keeps a result from being stored twice is the stamp that each writer checks.
"""

import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.conf import settings
from django.db import Error, connection

SCHEMA, UPLOADS, RESCORING, LEVEL = range(4)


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
