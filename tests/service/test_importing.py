import hashlib
import io
from contextlib import suppress
from unittest.mock import Mock

import pytest
from celery.exceptions import SoftTimeLimitExceeded
from django.core.management import CommandError, call_command
from django.db import OperationalError

from games.models import Level, Upload
from games.services.levels import candidates, importing, pack, preparing, uploads
from games.services.work import background
from scoring import engine
from scoring.errors import Refusal
from tests.support.service import LEVELS, Killed, drain_background
from tests.support.tables import declared, sample

TABLE = "a,b\n1,2\n2,4\n3,6\n"
LESSON = '[broken]\ntitle = "Twos"\ndifficulty = 1\nhint = "Count."\ntutorial = 1\n'


def write(path, text=TABLE):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def run(*arguments):
    call_command("import_levels", *arguments, stdout=io.StringIO(), stderr=io.StringIO())


def slugs():
    return list(Level.objects.filter(state="ready").order_by("pk").values_list("slug", flat=True))


def test_a_bad_file_does_not_stop_the_rest(db, tmp_path):
    write(tmp_path / "a.c", "int main( {")
    write(tmp_path / "My Table.v2.csv")
    write(tmp_path / "notes.md")
    with pytest.raises(CommandError, match="2 refused, 1 added"):
        run(tmp_path / "missing.c", tmp_path / "a.c", tmp_path)
    assert slugs() == ["my-table-v2"]


def test_importing_twice_changes_nothing(db, tmp_path):
    run(write(tmp_path / "pairs.csv"))
    before = list(Level.objects.values())
    run(tmp_path)
    assert list(Level.objects.values()) == before


def test_a_trace_is_read_again_when_its_declarations_change(db, tmp_path):
    point, heading = "..f():::ENTER", "decl-version 2.0\n\n"
    trace = write(tmp_path / "run.dtrace", heading + "".join(sample(point, {"n": n, "m": 2 * n}) for n in range(5)))
    changes = []
    for kind in ("double", "int", "int"):
        write(tmp_path / "run.decls", heading + declared(point, "n:int", f"m:{kind}"))
        changes += [each.change for each in importing.import_file(trace, importing.Options())]
    assert changes == ["added", "replaced", "unchanged"]


def test_files_with_one_name_each_get_a_slug_and_none_shadows_a_route(db, tmp_path):
    write(tmp_path / "one" / "pairs.csv")
    write(tmp_path / "two" / "pairs.csv", TABLE + "4,8\n")
    write(tmp_path / "two" / "next.csv")
    run(tmp_path)
    run(tmp_path)
    assert slugs() == ["one-pairs", "two-next", "two-pairs"]


def test_a_changed_file_replaces_its_level_and_a_version_that_was_played_is_kept(ada, tmp_path):
    run(write(tmp_path / "pairs.csv"))
    run(write(tmp_path / "pairs.csv", "a,c\n1,2\n2,3\n"))
    assert (slugs(), ada.get("levels/pairs/").json()["loops"][0]["columns"]) == (["pairs"], ["a", "c"])
    played = ada.play(Level.objects.get(), "c > a")
    run(write(tmp_path / "pairs.csv", "a,d\n1,2\n2,3\n"))
    assert (slugs(), ada.assertion(played["id"])) == (["pairs"], played | {"level": "pairs-v2"})


def test_a_worker_makes_a_draft_of_an_upload_or_says_why_not(db):
    good = uploads.queue_upload("pairs.csv", TABLE.encode(), importing.Options(publish=False))
    bad = uploads.queue_upload("bad.c", b"int main( {", importing.Options())
    drain_background()
    bad.refresh_from_db()
    assert [each.state for each in good.levels.all()] == ["draft"]
    assert (bad.state, bad.error.startswith("bad.c:1:")) == ("failed", True)


@pytest.mark.parametrize(
    ("endings", "state", "cause"),
    [
        ([Killed] * 5 + [OperationalError] * 6, "ready", ""),
        ([Killed] * 6, "failed", "killed 6 times"),
        ([SoftTimeLimitExceeded], "failed", "limit of 1800 seconds"),
    ],
)
def test_preparing_outlasts_outages_but_is_not_tried_for_ever(db, tmp_path, monkeypatch, endings, state, cause):
    level = importing.import_file(write(tmp_path / "pairs.csv"), importing.Options())[0].level
    for ending in endings:
        with monkeypatch.context() as patch, suppress(Killed, OperationalError):
            patch.setattr(engine, "prepare", Mock(side_effect=ending))
            preparing.prepare(level.pk)
    drain_background()
    level.refresh_from_db()
    assert level.state == state
    assert cause in level.error


def test_the_service_is_healthy_once_its_tutorial_is_ready(client, db, tmp_path):
    write(tmp_path / "broken.c", (LEVELS / "broken.c").read_text())
    write(tmp_path / "pack.toml", LESSON)
    assert [pack.queue_pack(tmp_path), pack.queue_pack(tmp_path)] == [1, 0]
    assert client.get("/healthz").status_code == 503
    drain_background()
    assert (client.get("/healthz").status_code, pack.queue_pack(tmp_path), Upload.objects.count()) == (200, 0, 1)
    assert list(Level.objects.values_list("title", "tutorial", "practice")) == [("Twos", 1, True)]


def test_a_judge_helps_with_the_lessons_from_their_other_end_and_with_nothing_else(db, tmp_path):
    slugs = ["first", "second", "third", "ranked"]
    for number, slug in enumerate(slugs):
        write(tmp_path / f"{slug}.c", f"void f(int n) {{ for (int i = {number}; i < n; i++); }}")
    places = ["tutorial = 1", "tutorial = 2", "tutorial = 3", ""]
    tables = [LESSON.replace("broken", slug).replace("tutorial = 1", x) for slug, x in zip(slugs, places, strict=True)]
    write(tmp_path / "pack.toml", "".join(tables))
    pack.queue_pack(tmp_path)

    def ready_after(work, times):
        for _ in range(times):
            work()
        return set(Level.objects.filter(state="ready").values_list("slug", flat=True))

    assert ready_after(background.help_with_lessons, 4) == {"third"}
    assert ready_after(background.work, 1) == {"first", "third"}
    assert ready_after(background.help_with_lessons, 5) == {"first", "second", "third"}
    assert Upload.objects.filter(state="waiting").count() == 1
    assert ready_after(background.work, 2) == set(slugs)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(LESSON, "no file broken.c"), (LESSON + "hnt = 1", "unknown key"), ("[a]\ntitle = 'A'", "needs"), ("[", "read")],
)
def test_a_faulty_pack_is_refused_with_the_cause(tmp_path, text, cause):
    write(tmp_path / "pack.toml", text)
    with pytest.raises(Refusal, match=cause):
        pack.read_pack(tmp_path)


@pytest.mark.parametrize(
    ("name", "options", "hashed"),
    [
        ("a.c", {}, "('a.c', 'f0', 'math', None, False)"),
        ("é's.c", {"integers": "wrap", "function": "f", "practice": True}, "(\"é's.c\", 'f0', 'wrap', 'f', True)"),
        ("'\"\\\t\u200b.c", {}, r"""('\'"\\\t\u200b.c', 'f0', 'math', None, False)"""),
    ],
)
def test_a_files_digest_is_the_one_that_earlier_releases_stored(name, options, hashed):
    assert candidates.digest_of(name, "f0", importing.Options(**options)) == hashlib.sha256(hashed.encode()).hexdigest()


def test_levels_are_imported_where_the_system_does_not_say_which_cores_may_be_used(db, tmp_path, monkeypatch):
    monkeypatch.delattr("os.sched_getaffinity")
    write(tmp_path / "twos.csv", TABLE)
    call_command("import_levels", tmp_path / "twos.csv", stdout=io.StringIO())
    assert Level.objects.get().slug == "twos"
