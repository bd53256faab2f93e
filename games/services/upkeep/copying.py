"""Copying a whole SQLite database: into a backup, or into PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import Group
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.recorder import MigrationRecorder

from games.models import Board, Level, Player
from games.services.errors import Conflict
from scoring.errors import Refusal

SOURCE = "source"
# A level's rows can be large.
RECORDS_A_QUERY = 50


def back_up(path: Path) -> None:
    """One consistent file, while the service runs."""
    if connection.vendor != "sqlite":
        raise Conflict("This backs up SQLite. For PostgreSQL, run: pg_dump --format=custom --file=FILE $DATABASE_URL")
    # It holds password hashes and the levels' answers.
    path.touch(mode=0o600, exist_ok=False)
    try:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(path)])
    except BaseException:
        path.unlink()
        raise


@transaction.atomic
def import_sqlite(path: Path) -> int:
    """Fill this empty database, keeping every id and time, and say how many records there are.

    `dumpdata` would round times to milliseconds, which can reorder a leaderboard's ties.
    """
    if Player.objects.exists() or Level.objects.exists() or Board.objects.exists():
        raise Conflict("The database already has players or levels. Point DATABASE_URL at an empty one.")
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    count = 0
    with _opened(path):
        # Migrating made these, and their permissions, under ids that may differ from the source's.
        ContentType.objects.all().delete()
        Group.objects.all().delete()
        for model in models:
            records = model._base_manager.using(SOURCE).iterator(RECORDS_A_QUERY)
            while batch := list(islice(records, RECORDS_A_QUERY)):
                count += len(model._base_manager.using(DEFAULT_DB_ALIAS).bulk_create(batch))
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    return count


@contextmanager
def _opened(path: Path) -> Iterator[None]:
    """A copy of the file as of one moment, brought up to date. The file itself is left as it is."""
    if not path.is_file():
        raise Refusal("there is no such file", str(path))
    with TemporaryDirectory(dir=settings.DATA_DIR) as folder:
        copy = f"{folder}/copy.sqlite3"
        try:
            with closing(sqlite3.connect(path)) as source:
                source.execute("VACUUM INTO ?", [copy])
        except sqlite3.Error as error:
            raise Refusal(str(error), str(path)) from None
        chosen = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": copy}}
        connections.settings[SOURCE] = connections.configure_settings(chosen)[DEFAULT_DB_ALIAS]
        try:
            theirs, ours = (
                set(MigrationRecorder(connections[each]).applied_migrations()) for each in (SOURCE, DEFAULT_DB_ALIAS)
            )
            if ("games", "0001_initial") not in theirs or not theirs <= ours:
                raise Refusal("is not a database of this version of Loopwright, or of an earlier one", str(path))
            call_command("migrate", database=SOURCE, interactive=False, verbosity=0)
            yield
        finally:
            connections[SOURCE].close()
            del connections[SOURCE], connections.settings[SOURCE]
