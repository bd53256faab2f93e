import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File
from django.utils.html import escape

from games.admin import uploads
from games.models import Level, Upload
from tests.support.service import LEVELS
from tests.support.staff import work

DECLARATIONS = b"""decl-version 2.0
var-comparability none

ppt ..f():::ENTER
ppt-type enter
variable n
  var-kind variable
  dec-type int
  rep-type int
  comparability 1
"""
TRACE = "".join(f"..f():::ENTER\nn\n{n}\n1\n\n" for n in range(700, 740)).encode()


def upload(boss, name, content, **fields):
    return boss.send("upload/add/", file=File(name, content), **{"difficulty": 2, "integers": "math"} | fields)


def test_an_upload_shows_its_rows_and_facts_before_any_player_sees_it(boss, nobody):
    assert "reading the file" in upload(boss, "walk.c", (LEVELS / "cubes.c").read_bytes(), title="A walk").text
    work()
    level = Level.objects.get()
    assert f"level/{level.pk}/change/" in boss.read(f"upload/{level.upload_id}/change/")
    page = boss.read(f"level/{level.pk}/change/")
    assert level.data.facts and all(escape(fact["text"]) in page for fact in level.data.facts)
    assert f"<td>{level.data.loops[0]['rows'][-1]['values']['cube']}</td>" in page
    assert nobody.get("levels/walk/").status_code == 404

    boss.send(f"level/{level.pk}/change/", step="publish")
    assert nobody.get("levels/walk/").json()["title"] == "A walk"


def test_a_trace_is_read_with_its_declarations(boss):
    upload(boss, "f.dtrace", TRACE, declarations=File("other-name.decls", DECLARATIONS))
    work()
    level = Level.objects.get()
    assert (level.state, level.kind, level.data.loops[0]["columns"]) == ("draft", "table", ["n"])


def test_a_file_that_cannot_be_read_says_why(boss):
    upload(boss, "bad.c", b"int f( {")
    work()
    assert "bad.c:1" in boss.read(f"upload/{Upload.objects.get().pk}/change/")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.pdf", b"x", "must end in"),
        ("f.decls", b"x", "only declares"),
        ("empty.c", b"", "is empty"),
        ("large.csv", b"1" * (2**20 + 1), "The limit is 1 MiB"),
    ],
    ids=["pdf", "decls", "empty", "large"],
)
def test_an_unusable_upload_is_refused_at_once(boss, monkeypatch, name, content, message):
    monkeypatch.setattr(uploads, "MAX_MEGABYTES", 1)
    assert message in upload(boss, name, content).text
    assert not Upload.objects.exists()


def test_a_detector_that_ran_out_of_time_is_named(add_level, boss):
    late = [{"detector": "horn", "seconds": 10.0, "finished": False, "proves_goal": False}]
    assert "Ran out of time: horn" in boss.read(f"level/{add_level(reports=late).pk}/change/")


def test_a_retired_level_takes_no_play_and_keeps_its_points(proved_cubes, boss, ada):
    before = ada.get("leaderboard/").json()
    boss.act("level/", "retire", [proved_cubes.pk])
    assert ada.post("levels/cubes/assertions/", text="k >= 0").status_code == 404
    assert ada.get("leaderboard/").json() == before
    assert "Retired." in boss.read(f"level/{proved_cubes.pk}/history/")


def test_a_retired_draft_stays_unseen_until_it_is_published(add_level, boss, ada):
    draft = add_level(state="draft")
    for _ in range(2):
        boss.act("level/", "retire", [draft.pk])
        assert {ada.get(f"levels/cubes/{rest}").status_code for rest in ("", "provers/", "proof/")} == {404}
        assert ada.get("leaderboard/", level="cubes").status_code == 404
    assert "never seen it" in boss.read(f"level/{draft.pk}/change/")
    boss.act("level/", "publish", [draft.pk])
    assert ada.get("levels/cubes/").status_code == 200


def test_a_level_that_failed_cannot_be_published(add_level, boss):
    level = add_level(state="failed")
    assert "has not been prepared" in boss.act("level/", "publish", [level.pk]).text


def test_a_hidden_source_is_still_in_the_proof_that_staff_download(proved_cubes, boss, nobody):
    boss.send(f"level/{proved_cubes.pk}/change/", step="save", title="Cubes", difficulty=3, hide_source="on", slug="x")
    assert nobody.get("levels/cubes/").json()["code"] is None
    assert "loop invariant" in boss.read(f"level/{proved_cubes.pk}/proof/")


def test_an_open_goal_has_only_the_machines_proof_if_any(cubes, boss):
    assert "loop invariant" in boss.open(f"level/{cubes.pk}/proof/").text
    Level.objects.update(machines_prove=False)
    assert boss.open(f"level/{cubes.pk}/proof/").status_code == 404


def test_a_draft_cannot_take_the_name_of_a_route(add_level, boss):
    page = f"level/{add_level(state='draft').pk}/change/"
    assert "has a route" in boss.send(page, step="save", title="Next", difficulty=3, slug="Next").text
