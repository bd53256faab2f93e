"""Old databases, backups and the move to PostgreSQL, by the commands in docs/production.md."""

import shutil
import subprocess

import pytest

from tests.support.launcher import Service
from tests.support.records import rows
from tests.support.service import CUBE, FIRST
from tests.support.stored_data import AREA, GAMES, restore, sign_in
from tests.support.tools import need


def seen_by_ada(service):
    ada = sign_in(service, "ada")
    return [ada.get(path).json() for path in ("assertions/", "levels/cubes/", "leaderboard/", "me/")]


def assert_play_goes_on(service):
    ada, bob = sign_in(service, "ada"), sign_in(service, "bob")
    (waiting,) = ada.get("assertions/", level="cubes", verdict="unproved").json()["results"]
    assert waiting["text"] == CUBE
    assert [each["name"] for each in ada.get("leaderboard/").json()["results"]] == ["bob"]

    assert bob.play("cubes", FIRST)["verdict"] == "novel"
    assert ada.verdict(waiting["id"])["points"] > 0
    assert "loop invariant" in ada.get("levels/cubes/proof/").text
    assert ada.play("lesson", FIRST)["verdict"] == "novel"
    assert ada.get("levels/lesson/").json()["goal"] == "proved"
    assert service.register("newcomer").play("squares", AREA)["verdict"] == "duplicate"


@pytest.mark.parametrize("stored", GAMES, ids=lambda path: path.name)
def test_a_database_of_an_earlier_release_opens_plays_on_and_replays(tmp_path, stored):
    restore(tmp_path, stored)
    with Service(tmp_path) as service:
        assert_play_goes_on(service)
        before = seen_by_ada(service)[2]
        service.manage("rescore")
        assert seen_by_ada(service)[2] == before


def test_a_game_survives_a_backup_the_move_to_postgresql_and_a_backup_there(tmp_path, postgres):
    restore(tmp_path / "first")
    with Service(tmp_path / "first") as service:
        before = seen_by_ada(service)
        service.manage("backup", tmp_path / "backup.sqlite3")
        assert "exists" in service.manage("backup", tmp_path / "backup.sqlite3", check=False).stderr

    (tmp_path / "restored" / "data").mkdir(parents=True)
    restored = shutil.copy(tmp_path / "backup.sqlite3", tmp_path / "restored" / "data" / "loopwright.sqlite3")
    with Service(tmp_path / "restored") as service:
        assert seen_by_ada(service) == before

    moved_url, second_url = postgres.new_database(), postgres.new_database()
    moved = Service(tmp_path / "moved", DATABASE_URL=moved_url)
    (tmp_path / "notes.txt").write_text("This is no database, and has nothing to copy.")
    refused = moved.manage("import_sqlite", tmp_path / "notes.txt", check=False)
    assert (refused.returncode, "not a database" in refused.stderr) == (1, True)
    moved.manage("import_sqlite", restored)
    assert "already has players" in moved.manage("import_sqlite", restored, check=False).stderr
    assert rows(moved, "SELECT COUNT(*) FROM games_token") == rows(service, "SELECT COUNT(*) FROM games_token")

    dump = tmp_path / "loopwright.dump"
    subprocess.run([need("pg_dump"), "--format=custom", f"--file={dump}", moved_url], check=True)
    subprocess.run(
        [need("pg_restore"), "--no-owner", "--single-transaction", f"--dbname={second_url}", dump], check=True
    )
    with Service(tmp_path / "second", DATABASE_URL=second_url) as service:
        assert seen_by_ada(service) == before
        assert_play_goes_on(service)
