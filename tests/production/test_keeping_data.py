"""Old databases, backups and the move to PostgreSQL, by the commands in docs/production.md."""

import gzip
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import psycopg
import pytest
from psycopg.types.json import Jsonb

from scoring import VERSION
from tests.support.launcher import Service
from tests.support.records import rows
from tests.support.service import AREA, CUBE, FIRST
from tests.support.stored_data import GAMES, SLUGS, STORED, answers, restore, sign_in
from tests.support.tools import need

RELEASED = STORED / "0.1.1.sqlite3.gz"


def seen_by_ada(service):
    ada = sign_in(service, "ada")
    return [ada.get(path).json() for path in ("assertions/", "levels/cubes/", "leaderboard/", "me/")]


def assert_play_goes_on(service):
    ada, bob = sign_in(service, "ada"), sign_in(service, "bob")
    (waiting,) = ada.get("assertions/", level="cubes", verdict="unproved").json()["results"]
    assert waiting["text"] == CUBE
    assert [each["name"] for each in ada.get("leaderboard/", level="cubes").json()["results"]] == ["bob"]

    assert bob.play("cubes", FIRST)["verdict"] == "novel"
    assert ada.verdict(waiting["id"])["points"] > 0
    assert "loop invariant" in ada.get("levels/cubes/proof/").text
    assert ada.play("lesson", FIRST)["verdict"] == "novel"
    assert ada.get("levels/lesson/").json()["goal"] == "proved"
    assert service.register("newcomer").play("squares", AREA)["verdict"] == "duplicate"


def within(new, old):
    """What today's answer has in the places that the release's had."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {name: within(new[name], old[name]) for name in new if name in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [within(*pair) for pair in zip(new, old, strict=True)]
    return new


def ranked(service, measure):
    places = service.visitor().get("leaderboard/", points=measure).json()["results"]
    return [(each["name"], each["points"], each["beyond"]) for each in places]


def in_place(folder, request):
    restore(folder, RELEASED)
    return Service(folder)


def by_import_sqlite(folder, request):
    path = restore(folder / "old", RELEASED)
    service = Service(folder, DATABASE_URL=request.getfixturevalue("postgres").new_database())
    service.manage("migrate")
    service.manage("import_sqlite", path)
    assert path.read_bytes() == gzip.decompress(RELEASED.read_bytes())
    return service


def on_postgresql(folder, request):
    """The release's tables on PostgreSQL, with the rows of its file."""
    url = request.getfixturevalue("postgres").new_database()
    service = Service(folder, DATABASE_URL=url)
    service.manage("migrate", "games", "0001")
    columns = "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = %s"
    readers = {"boolean": bool, "jsonb": lambda text: Jsonb(json.loads(text))}
    with closing(sqlite3.connect(restore(folder / "old", RELEASED))) as old, psycopg.connect(url) as new:
        new.execute("SET TIME ZONE UTC")
        for (table,) in old.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'games_*'"):
            kinds = dict(new.execute(columns, [table]))
            names = ", ".join(f'"{name}"' for name in kinds)
            for row in old.execute(f"SELECT {names} FROM {table}"):
                values = [
                    readers[kind](value) if kind in readers and value is not None else value
                    for kind, value in zip(kinds.values(), row, strict=True)
                ]
                new.execute(f"INSERT INTO {table} ({names}) VALUES ({', '.join(['%s'] * len(row))})", values)
            if "id" in kinds:
                new.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), MAX(id)) FROM {table}")
    return service


@pytest.mark.parametrize("upgraded", [in_place, by_import_sqlite, on_postgresql])
def test_the_released_game_gives_the_same_answers_and_plays_on(tmp_path, request, upgraded):
    released = json.loads(gzip.decompress((STORED / "0.1.1.answers.json.gz").read_bytes()))
    with upgraded(tmp_path, request) as service:
        assert within(answers(service), released) == released
        # Half of the bonus of `fines` each, and 18 impostors that no machine rules out.
        assert ranked(service, "beyond") == [("cyd", 2833, 1250 + 18 * 5), ("bob", 1468, 1250)]
        assert_play_goes_on(service)
        # The twin of the assertion that waited is judged again.
        (twin,) = sign_in(service, "cyd").get("assertions/", level="cubes").json()["results"]
        assert (twin["verdict"], twin["proved"]) == ("duplicate", True)
        assert "Traceback" not in service.log()


@pytest.mark.parametrize("stored", GAMES[GAMES.index(RELEASED) + 1 :], ids=lambda path: path.name)
def test_a_later_releases_game_gives_the_same_answers(tmp_path, stored):
    released = json.loads(
        gzip.decompress(stored.with_name(stored.name.replace("sqlite3", "answers.json")).read_bytes())
    )
    restore(tmp_path, stored)
    with Service(tmp_path) as service:
        assert within(answers(service), released) == released


def test_an_upgrade_stores_what_a_replay_would(tmp_path):
    tables = [
        "SELECT submission_id, kind, points, beyond FROM games_award",
        "SELECT id, points, beyond FROM games_submission",
        "SELECT id, points_left, beyond_left FROM games_pool WHERE pays",
        "SELECT leaderboard_id, player_id, points, reached_at, beyond, beyond_at FROM games_standing",
        "SELECT leaderboard_id, measure, floor, players FROM games_band WHERE players",
        "SELECT submission_id, key FROM games_reliance",
    ]
    service = in_place(tmp_path, None)
    service.manage("migrate")
    upgraded = [set(rows(service, each)) for each in tables]
    service.manage("rescore", *(slug for slug in SLUGS if slug != "narrow"))
    afresh = (
        "Standing.objects.all().delete(); s.recount_bands(); s.refresh(Player.objects.values_list('pk', flat=True))"
    )
    service.manage("shell", "--command", f"from games.services.ranking import standings as s; {afresh}")
    assert all(upgraded) and [set(rows(service, each)) for each in tables] == upgraded


def test_reproving_withdraws_the_releases_wrong_proof_and_leaves_the_rest(tmp_path):
    service = in_place(tmp_path, None)
    service.manage("migrate")
    verdicts = (
        "SELECT slug, s.id, verdict, proved, points FROM games_submission s JOIN games_level l ON l.id = level_id"
    )
    goals = "SELECT slug, goal FROM games_level"
    before = {*rows(service, verdicts), *rows(service, goals)}
    assert "withdrawn: the proof of the goal" in service.manage("rescore", "--reprove").stdout
    after = {*rows(service, verdicts), *rows(service, goals)}
    assert {each[0] for each in before ^ after} == {"narrow"}
    assert before - after == {("narrow", "proved"), ("narrow", 16, "novel", True, 987)}
    assert after - before == {("narrow", "refuted"), ("narrow", 16, "false", False, 0)}
    assert rows(service, "SELECT DISTINCT engine_version FROM games_submission") == [(VERSION,)]


def test_a_level_that_cannot_be_loaded_keeps_its_points_and_stops_no_upgrade(tmp_path):
    with closing(sqlite3.connect(restore(tmp_path, RELEASED))) as old, old:
        fines = "SELECT id FROM games_level WHERE slug = 'fines'"
        old.execute(f"UPDATE games_leveldata SET puzzle = x'00' WHERE level_id = ({fines})")
    service, awards = Service(tmp_path), "SELECT id, points FROM games_award ORDER BY id"
    before = rows(service, awards)
    assert "level=fines cannot be loaded" in service.manage("migrate").stderr
    assert rows(service, awards) == before
    assert rows(service, "SELECT MAX(points_left) FROM games_pool")[0][0] > 0


@pytest.mark.parametrize("stored", GAMES, ids=lambda path: path.name)
def test_a_replay_of_an_earlier_releases_game_changes_no_points(tmp_path, stored):
    restore(tmp_path, stored)
    with Service(tmp_path) as service:
        assert_play_goes_on(service)
        before = seen_by_ada(service)[2]
        # Not `narrow`, whose proof is wrong.
        service.manage(
            "rescore", *(slug for (slug,) in rows(service, "SELECT slug FROM games_level") if slug != "narrow")
        )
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
