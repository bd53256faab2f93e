from datetime import timedelta

import pytest

from games.models import Award, Level, Payout
from tests.support.cohorts import BOTH, PARADOX_PAY, Student, add_cohort
from tests.support.pack import FOLDER
from tests.support.staff import body, csv_rows, json_rows


@pytest.fixture
def study(cubes, teacher, clock):
    return add_cohort(teacher, cubes, pay=PARADOX_PAY, closes_at=clock.now + timedelta(days=1))


def payouts(teacher, **query):
    return csv_rows(teacher.get("staff/exports/payouts.csv", cohort="class", **query))


def amounts(teacher, **query):
    return [row["amount"] for row in payouts(teacher, **query)]


def test_a_cohort_gets_the_lessons_on_termination_and_contracts_only_with_a_level_that_has_them(add_level, teacher):
    first = add_level(slug="first", practice=True, tutorial=1, hint="Type `k <= 5`. Its verdict is false.")
    add_level(slug="measures", practice=True, tutorial=2, termination="open")
    add_level(FOLDER / "stack-of-trays.c", slug="contracts", practice=True, tutorial=3)
    add_level(FOLDER / "stack-of-trays.c", slug="recursive")
    add_level(slug="ending", termination="open")
    sam = Student("sam", add_cohort(teacher, add_level(), pay=PARADOX_PAY))
    sam.play(first, "k <= 5", cohort=None)
    assert sam.within("levels/next/").json()["slug"] == "cubes"

    for level, lesson in (("recursive", "contracts"), ("ending", "measures")):
        assert teacher.patch("staff/cohorts/class/", levels=["cubes", level]).status_code == 200
        assert set(sam.member.cohort.levels.values_list("slug", flat=True)) == {"first", lesson, "cubes", level}
        assert sam.within("levels/cubes/").status_code == 200


def test_the_tutorial_qualifies_a_member_and_the_last_level_gives_the_completion_code(add_level, teacher):
    lesson = add_level(slug="lesson", practice=True, tutorial=1, hint="Type `k <= 5`. Its verdict is false.")
    level = add_level()
    cohort = add_cohort(teacher, level, pay=PARADOX_PAY)
    sam, tia = Student("sam", cohort), Student("tia", cohort)
    sam.play(lesson, "k == k")
    sam.post("levels/lesson/skip/?cohort=class")
    refused = (
        sam.attempt(level),
        sam.within("levels/cubes/"),
        sam.post("levels/cubes/preview/", text="k > 0", cohort="class"),
    )
    assert {each.json()["code"] for each in refused} == {"unqualified"}
    assert (sam.within("levels/next/").json()["slug"], amounts(teacher)) == ("lesson", ["0.00", "0.00"])

    sam.play(lesson, "k <= 6")
    tia.play(lesson, "k<=5", cohort=None)
    assert [each.within("levels/next/").json()["slug"] for each in (sam, tia)] == ["cubes"] * 2
    assert (sam.standing()["completion_code"], amounts(teacher)) == (None, ["0.01", "0.01"])
    sam.play(level, BOTH)
    assert sam.standing()["completion_code"] == payouts(teacher)[0]["completion_code"] == sam.member.completion_code
    assert (tia.standing()["completion_code"], amounts(teacher)) == (None, ["0.36", "0.01"])

    add_level(slug="more")
    teacher.patch("staff/cohorts/class/", levels=["lesson", "cubes", "more"], completion_code="C1A2B3")
    assert sam.standing()["completion_code"] == "C1A2B3"


def test_enough_time_finishes_a_level_only_after_a_try_in_earnest(cubes, teacher, clock):
    cohort = add_cohort(teacher, cubes, enough_seconds=600)
    sam, tia = Student("sam", cohort), Student("tia", cohort)
    sam.play(cubes, "k >= 0"), tia.play(cubes, "k == k")
    seen = []
    for minutes in (5, 60, 5):
        clock.wait(minutes=minutes)
        sam.within("levels/cubes/"), tia.within("levels/cubes/")
        seen.append((sam.standing()["progress"]["seconds"], bool(sam.standing()["completion_code"])))
    assert (seen, tia.standing()["completion_code"]) == ([(300, False), (300, False), (600, True)], None)


def test_a_retired_level_holds_nobody_back_and_pays_nobody(cubes, add_level, teacher):
    cohort = add_cohort(teacher, cubes, add_level(slug="gone"), pay={"level": "1.00", "period_seconds": 1})
    sam, tia = Student("sam", cohort), Student("tia", cohort)
    sam.earn(cubes, 5, proves=True)
    Level.objects.filter(slug="gone").update(state="retired")
    assert [bool(each.standing()["completion_code"]) for each in (sam, tia)] == [True, False]
    assert amounts(teacher) == ["1.00", "0.00"]


@pytest.mark.parametrize(
    ("minutes", "pay", "amount"),
    [
        ([0, 1, 4.99], {}, "0.25"),
        ([0, 5, 60], {}, "0.75"),
        (range(0, 50, 5), {}, "1.25"),
        ([0, 5, 10], {"cap": "0.60"}, "0.60"),
        ([0, 5, 10], {"period": 0.1, "cap": None}, "0.30"),
        ([0, 5], {"cap": 0}, "0.00"),
    ],
)
def test_each_period_in_which_the_score_rose_is_paid_up_to_the_cap(study, cubes, teacher, clock, minutes, pay, amount):
    teacher.patch("staff/cohorts/class/", pay=PARADOX_PAY | pay)
    sam, start = Student("sam", study), clock.now
    for each in minutes:
        clock.now = start + timedelta(minutes=each)
        sam.earn(cubes, 1)
    clock.wait(minutes=20)
    sam.earn(cubes, 0)
    assert (
        amounts(teacher)
        == [json_rows(teacher.get("staff/exports/payouts.jsonl", cohort="class"))[0]["amount"]]
        == [amount]
    )


def test_two_exports_of_a_closed_cohort_never_pay_for_the_same_thing(study, cubes, teacher, clock):
    sam = Student("sam", study, external_id="P1")
    sam.earn(cubes, 5)
    assert amounts(teacher) == amounts(teacher) == ["0.25"]
    clock.wait(days=2)
    teacher.http.head("/api/v1/staff/exports/payouts.csv?cohort=class")
    assert (amounts(teacher, preview=True), Payout.objects.count()) == (["0.25"], 0)
    first = payouts(teacher)
    assert [(row["player"], row["external_id"], row["amount"], row["payout"]) for row in first] == [
        ("sam", "P1", "0.25", "1")
    ]
    assert [(row["amount"], row["paid_before"], row["payout"]) for row in payouts(teacher)] == [("0.00", "0.25", "")]

    sam.earn(cubes, 5, proves=True)
    assert (amounts(teacher), amounts(teacher)) == (["0.35"], ["0.00"])
    teacher.patch(f"staff/cohorts/class/members/{sam.member.pk}/", removed=True)
    assert (amounts(teacher, payout=1), amounts(teacher, payout=2), amounts(teacher)) == (["0.25"], ["0.35"], [])
    assert teacher.get("staff/exports/payouts.csv", cohort="class", payout=3).status_code == 404


def test_neither_a_new_length_nor_awards_that_were_made_again_pay_a_paid_period(study, cubes, teacher, clock):
    sam = Student("sam", study)
    for _ in range(3):
        sam.earn(cubes, 5)
        clock.wait(minutes=2)
    clock.wait(days=2)
    assert amounts(teacher) == ["0.25"]
    for award in Award.objects.all():
        award.delete()
        award.save()
    teacher.patch("staff/cohorts/class/", pay=PARADOX_PAY | {"period_seconds": 60})
    assert amounts(teacher) == ["0.00"]


def test_each_platform_gets_its_own_format_and_pays_only_its_own_members(study, cubes, teacher, clock):
    Student("idle", study, external_id="P0", platform="prolific")
    for member in (
        Student("sam", study, external_id="P1", platform="prolific", session_id="S1"),
        Student("tia", study, external_id="A2", platform="mturk", session_id="3ASSIGNMENT"),
        Student("uma", study),
    ):
        member.earn(cubes, 5, proves=True)
    assert teacher.get("staff/exports/payouts.csv", cohort="class", platform="prolific").status_code == 409
    clock.wait(days=2)
    assert body(teacher.get("staff/exports/payouts.csv", cohort="class", platform="prolific")) == "P1,0.35\n"
    (bonus,) = payouts(teacher, platform="mturk")
    assert list(bonus.items())[:3] == [("WorkerId", "A2"), ("AssignmentId", "3ASSIGNMENT"), ("BonusAmount", "0.35")]
    assert payouts(teacher, platform="mturk", payout=2) == [bonus] and 0 < len(bonus["UniqueRequestToken"]) <= 64
    assert amounts(teacher) == ["0.00", "0.00", "0.00", "0.35"]
