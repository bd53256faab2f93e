import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from games.models import Player
from games.services.cohorts import rosters
from tests.support.cohorts import PARADOX_PAY, Student, add_cohort
from tests.support.staff import csv_rows, json_rows, scored


def test_the_gradebook_has_a_row_for_each_member_and_a_column_for_each_level(cubes, add_level, teacher):
    clashing = add_level(slug="points")
    cohort = add_cohort(teacher, cubes, clashing)
    rosters.enrol(cohort, rosters.read("Name,ID,Section\n=Sam(),S1,A\nTia,S2,B\n"))
    sam = Student("sam", cohort, external_id="S1")
    sam.earn(cubes, 30, 10, proves=True), sam.earn(clashing, 7)
    Player.objects.filter(username="sam").update(hidden=True)
    rows = csv_rows(teacher.get("staff/exports/gradebook.csv", cohort="class"))
    columns = "player", "external_id", "name", "section", "points", "beyond", "proved", "cubes", "points (level)"
    assert [[row[name] for name in columns] for row in rows] == [
        ["sam", "S1", "'=Sam()", "A", "37", "10", "1", "30", "7"],
        ["", "S2", "Tia", "B", "0", "0", "0", "0", "0"],
    ]


@pytest.mark.parametrize("file", ["gradebook", "payouts", "members", "assertions", "leaderboard"])
def test_an_export_knows_a_renamed_player_by_the_same_id(cubes, teacher, file):
    sam = Student("sam", add_cohort(teacher, cubes))
    sam.earn(cubes, 5)
    sam.post("me/name/", name="samuel")
    (row,) = json_rows(teacher.get(f"staff/exports/{file}.jsonl", cohort="class"))
    assert (row.get("player") or row["name"], row["player_id"]) == ("samuel", sam.player.pk)


def test_a_comparison_has_each_cohorts_figures(cubes, teacher, clock):
    paid, free = add_cohort(teacher, cubes, slug="paid", pay=PARADOX_PAY), add_cohort(teacher, cubes, slug="free")
    sam, tia, _ = (Student(name, paid) for name in ("sam", "tia", "idle"))
    sam.within("levels/cubes/"), tia.within("levels/cubes/")
    clock.wait(minutes=2)
    sam.earn(cubes, 10), tia.earn(cubes, 20, 20, proves=True)
    scored(cubes, tia.player, "false", cohort=paid, created_at=clock.now)
    clock.wait(days=1)
    sam.within("levels/cubes/")
    clock.wait(minutes=4)
    sam.earn(cubes, 60, 50, proves=True)
    Student("uma", free)

    first, second = teacher.get("staff/comparison/", cohorts="paid,free").json()["results"]
    curve = {each["seconds"]: each["points"] for each in first["points_in_a_session"]}
    assert [curve[at] for at in (0, 114, 120, 234, 240)] == [0, 0, 10, 10, 30]
    assert (first["members"], first["players"], first["seconds_to_first_proof"]) == (3, 2, [120, 360])
    assert (first["verdicts"]["novel"], first["verdicts"]["false"]) == (0.75, 0.25)
    assert [(each["player"], each["beyond"]) for each in first["beyond"]] == [("sam", 50), ("tia", 20)]
    assert [first[name] for name in ("proofs", "cost", "cost_per_proof", "seconds_per_proof")] == [
        2,
        "0.95",
        "0.48",
        240,
    ]
    assert (second["players"], second["points_in_a_session"], second["cost_per_proof"]) == (0, [], None)


def test_reports_run_as_many_queries_for_many_members_as_for_one(cubes, add_level, teacher):
    cohort = add_cohort(teacher, cubes, add_level(slug="other"), pay=PARADOX_PAY)

    def queries_with(names):
        for name in names:
            Student(name, cohort).earn(cubes, 5, proves=True)
        with CaptureQueriesContext(connection) as made:
            for file in ("gradebook", "payouts", "members"):
                csv_rows(teacher.get(f"staff/exports/{file}.csv", cohort="class"))
            teacher.get("staff/comparison/", cohorts="class")
            teacher.read(f"cohort/{cohort.pk}/change/")
        return len(made)

    assert queries_with("a") == queries_with("bcdefg")
