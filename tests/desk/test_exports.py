import pytest

from tests.support.schema import assert_fit_schema
from tests.support.service import AREA, CUBE, FIRST
from tests.support.staff import body, csv_rows, json_rows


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


@pytest.mark.parametrize("route", ["assertions.xlsx", "leaderboard.csv?level=none", "leaderboard.csv?season=none"])
def test_an_export_of_what_does_not_exist_is_a_404(boss, route):
    assert boss.get(f"staff/exports/{route}").json()["code"] == "not_found"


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
