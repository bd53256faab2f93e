"""Bringing the database up to date, so that any command may be the first one run."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from games.services.work import locks


def migrate() -> None:
    with locks.hold(locks.SCHEMA, wait=True):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)
