"""Bringing the database up to date, so that any command may be the first one run."""

from collections.abc import Iterable

from django.apps import apps
from django.core.management import call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from games.services.work import locks


def migrate() -> None:
    with locks.hold(locks.SCHEMA, wait=True):
        executor = MigrationExecutor(connection)
        if not connection.introspection.table_names():
            _create(executor.loader.graph.nodes)
        elif executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)


def _create(migrations: Iterable[tuple[str, str]]) -> None:
    """Give an empty database today's tables in one transaction, and record the migrations as applied.

    Running them would take seconds, and longer with each release. A test holds the two ways to the same result.
    """
    applied = MigrationRecorder.Migration
    with connection.schema_editor() as editor:
        editor.create_model(applied)
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        applied.objects.bulk_create(applied(app=app, name=name) for app, name in migrations)
        emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)
