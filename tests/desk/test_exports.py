import codecs

import pytest
from django.core.management import CommandError, call_command

from tests.support.cohorts import PARADOX_PAY, Student, add_cohort
from tests.support.schema import assert_fit_schema
from tests.support.service import AREA, CUBE, FIRST
from tests.support.staff import body, csv_rows, json_rows, scored, sheet_rows


def test_exported_assertions_say_what_the_api_says(proved_cubes, ada, boss):
    ada.play(proved_cubes, "k <=\n5")
    shown = boss.get("staff/assertions/").json()["results"][::-1]
    lines, rows = (
        json_rows(boss.get("staff/exports/assertions.jsonl")),
        csv_rows(boss.get("staff/exports/assertions.csv")),
    )
    assert len(shown) == 3
    for each, line, row in zip(shown, lines, rows, strict=True):
        for name in ("id", "level", "player", "text", "verdict", "points", "reason"):
            assert (line[name], row[name]) == (each[name], str(each[name]))
        assert (line["counterexample"], line["acsl"]) == (each["counterexample"], each["translations"]["acsl"])
        assert row["detected_by"].split() == line["detected_by"] == each["detected_by"]


def test_an_export_takes_the_lists_filters(proved_cubes, boss):
    assert "?player=bob&amp;file=assertions.csv" in boss.read("submission/", player="bob")
    assert [row["text"] for row in csv_rows(boss.open("export/", file="assertions.csv", player="bob"))] == [FIRST]
    assert "No player has" in boss.read("export/", file="assertions.csv", player="eve")


def test_an_exported_leaderboard_is_the_public_one(proved_cubes, boss):
    exported = json_rows(boss.get("staff/exports/leaderboard.jsonl", level="cubes"))
    public = boss.get("leaderboard/", level="cubes").json()["results"]
    assert [{name: row[name] for name in ("rank", "name", "points", "beyond")} for row in exported] == public != []


def test_the_practice_export_has_who_proved_each_level_even_if_hidden(add_level, proved_cubes, ada, bob, boss):
    lesson = add_level(slug="lesson", practice=True)
    ada.play(lesson, f"{CUBE} && {FIRST}")
    bob.play(lesson, CUBE)
    boss.act("player/", "hide", [ada.player.pk])
    rows = csv_rows(boss.open("export/", file="practice.csv", level="lesson"))
    assert [(row["level"], row["player"], row["hidden"]) for row in rows] == [("lesson", "ada", "true")]
    assert len(json_rows(boss.get("staff/exports/practice.jsonl"))) == 1


@pytest.mark.parametrize("file", ["assertions.csv", "assertions.jsonl", "leaderboard.csv", "practice.csv"])
def test_the_desk_and_the_api_give_the_same_file(proved_cubes, boss, file):
    download = boss.open("export/", file=file)
    assert download["Content-Disposition"] == f'attachment; filename="{file}"'
    assert body(download) == body(boss.get(f"staff/exports/{file}", headers={"Accept": "text/csv"})) != ""


@pytest.mark.parametrize("route", ["assertions.xls", "leaderboard.csv?level=none", "leaderboard.csv?season=none"])
def test_an_export_of_what_does_not_exist_is_a_404(boss, route):
    assert boss.get(f"staff/exports/{route}").json()["code"] == "not_found"


def test_every_export_is_the_same_workbook_at_the_desk_in_the_api_and_from_the_command(cubes, boss, tmp_path):
    cohort = add_cohort(boss, cubes, pay=PARADOX_PAY)
    zoe, long = Student("=Zoë 李", cohort, external_id="007"), " && ".join(["-k <= 0"] * 4_000)
    zoe.earn(cubes, 50)
    scored(cubes, zoe.player, text=long, cohort=cohort)
    books = {}
    for name in ("assertions", "leaderboard", "gradebook", "members", "payouts"):
        call_command("export", name, "--cohort", "class", "-o", tmp_path / "out.xlsx")
        books[name] = sheet_rows(boss.get(f"staff/exports/{name}.xlsx", cohort="class").getvalue())
        assert sheet_rows(boss.open(f"cohort/{cohort.pk}/export/", file=f"{name}.xlsx").getvalue()) == books[name]
        assert sheet_rows((tmp_path / "out.xlsx").read_bytes()) == books[name]
        assert "=Zoë 李" in books[name][0].values()
    assert books["assertions"][1]["text"] + books["assertions"][1]["text (2)"] == long
    assert (books["gradebook"][0]["external_id"], books["gradebook"][0]["cubes"]) == ("007", 50)
    assert books["payouts"][0]["amount"] == 0.25


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gradebook -o a.xlsx", "needs --cohort"),
        ("gradebook --cohort none -o a.xlsx", 'no cohort "none"'),
        ("practice --season now -o a.csv", "does not take --season"),
        ("practice -o a.xls", "must end in"),
    ],
)
def test_the_command_says_why_it_writes_nothing(db, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CommandError, match=cause):
        call_command("export", *arguments.split())
    assert not list(tmp_path.iterdir())


def test_a_csv_from_the_desk_tells_excel_that_it_is_utf8_and_one_for_a_script_does_not(boss):
    assert boss.open("export/", file="leaderboard.csv").getvalue().startswith(codecs.BOM_UTF8 + b"rank,")
    assert boss.get("staff/exports/leaderboard.csv").getvalue().startswith(b"rank,")


def test_staff_answers_have_exactly_the_fields_of_the_schema(squares, ada, boss):
    waiting = ada.play(squares, AREA)["id"]
    answers = [(route, boss.get(route)) for route in ("staff/assertions/", "staff/queue/")]
    answers += [
        ("staff/assertions/{id}/", boss.get(f"staff/assertions/{waiting}/")),
        ("staff/decisions/", boss.post("staff/decisions/", assertions=[waiting], review="accepted")),
        ("staff/decisions/", boss.get("staff/decisions/")),
        ("staff/queue/", ada.get("staff/queue/")),
    ]
    assert_fit_schema(boss, answers)
