"""An empty database gets its tables from the models, and must be what the migrations would have made."""

import json

import pytest

from tests.support.launcher import Service
from tests.support.records import rows

SQLITE = [
    'SELECT m.name, c.name, c.type, c."notnull", c.dflt_value, c.pk'
    " FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table'",
    'SELECT m.name, k."from", k."table", k."to" FROM sqlite_master m, pragma_foreign_key_list(m.name) k',
    "SELECT name, sql FROM sqlite_master WHERE type != 'table' AND sql IS NOT NULL",
]
POSTGRESQL = [
    # Django's own migration makes one id wider than its model does.
    "SELECT table_name, column_name, data_type, character_maximum_length, is_nullable, column_default, is_identity"
    " FROM information_schema.columns WHERE table_schema = 'public'"
    " AND (table_name, column_name) != ('auth_group_permissions', 'id')",
    "SELECT tablename, substring(indexdef FROM 'UNIQUE'), substring(indexdef FROM 'USING.*')"
    " FROM pg_indexes WHERE schemaname = 'public'",
    "SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint"
    " WHERE connamespace = 'public'::regnamespace",
    "SELECT tgname FROM pg_trigger WHERE NOT tgisinternal",
]


def contents(service, queries):
    dumped = service.manage("dumpdata", "--natural-foreign", "--natural-primary").stdout
    records = sorted(json.dumps(each, sort_keys=True) for each in json.loads(dumped))
    applied = "SELECT app, name FROM django_migrations"
    return records, *(sorted(rows(service, each), key=str) for each in [applied, *queries])


@pytest.mark.parametrize("on_postgresql", [False, True], ids=["sqlite", "postgresql"])
def test_a_new_database_is_what_the_migrations_would_make(tmp_path, request, on_postgresql):
    def made_by(command):
        url = request.getfixturevalue("postgres").new_database() if on_postgresql else None
        service = Service(tmp_path / command, DATABASE_URL=url)
        service.manage(command)
        return contents(service, POSTGRESQL if on_postgresql else SQLITE)

    created = made_by("load_pack")
    assert any("Reviewers" in record for record in created[0])
    assert created == made_by("migrate")
