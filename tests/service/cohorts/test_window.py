from datetime import timedelta

from games.models import Submission
from games.services.cohorts import closing
from games.services.work.sweep import sweep
from tests.support.cohorts import BOTH, Student, add_cohort, board
from tests.support.service import drain
from tests.support.staff import json_rows

HOUR = timedelta(hours=1)


def outcome(answer):
    return answer.status_code, answer.json().get("code")


def test_the_window_holds_its_opening_and_not_its_close(cubes, teacher, clock):
    sam = Student("sam", add_cohort(teacher, cubes, opens_at=clock.now + HOUR, closes_at=clock.now + 2 * HOUR))
    seen = []
    for step in (timedelta(), HOUR, HOUR - timedelta(microseconds=1), timedelta(microseconds=1)):
        clock.now += step
        seen.append((sam.standing()["state"], *outcome(sam.attempt(cubes))))
    assert seen == [("upcoming", 403, "not_open"), ("open", 202, None), ("open", 202, None), ("closed", 403, "closed")]
    assert Submission.objects.count() == 2


def test_members_see_no_level_before_it_opens_but_its_owner_does(add_level, teacher, boss, clock):
    level = add_level(private=True)
    sam = Student("sam", add_cohort(boss, level, opens_at=clock.now + HOUR, owners=["tess"]))
    assert (sam.standing()["levels"], sam.within("levels/").json()["results"]) == ([], [])
    assert {sam.within(f"levels/{each}/").status_code for each in ("cubes", "next", "none")} == {403}
    assert teacher.get("levels/cubes/", cohort="class").status_code == 200
    assert outcome(teacher.post("levels/cubes/assertions/", text="k > 0", cohort="class")) == (403, "not_a_member")


def test_what_was_accepted_in_time_is_paid_after_the_close_and_its_receipt_can_be_had_again(cubes, teacher, clock):
    sam = Student("sam", add_cohort(teacher, cubes, closes_at=clock.now + HOUR))
    first = sam.attempt(cubes, BOTH, headers={"Idempotency-Key": "a"}).json()["id"]
    clock.wait(hours=2)
    drain(cubes)
    assert sam.attempt(cubes, BOTH, headers={"Idempotency-Key": "a"}).json()["id"] == first
    assert sam.post("levels/cubes/assertions/", text=BOTH, headers={"Idempotency-Key": "a"}).status_code == 409
    assert sam.standing()["progress"]["points"] == sam.assertion(first)["points"] > 0


def test_an_extension_is_for_one_member(cubes, teacher, clock):
    cohort = add_cohort(teacher, cubes, closes_at=clock.now + HOUR)
    sam, tia = Student("sam", cohort), Student("tia", cohort)
    route = f"staff/cohorts/class/members/{sam.member.pk}/"
    assert teacher.patch(route, extended_to=clock.now).status_code == 400
    assert teacher.patch(route, extended_to=clock.now + 3 * HOUR).status_code == 200
    clock.wait(hours=2)
    assert [each.attempt(cubes).status_code for each in (sam, tia)] == [202, 403]
    clock.wait(hours=1)
    assert sam.attempt(cubes).status_code == 403


def test_from_the_freeze_members_see_the_leaderboard_as_it_stood_and_its_owner_sees_it_live(cubes, teacher, clock):
    cohort = add_cohort(teacher, cubes, freezes_at=clock.now + HOUR)
    sam, tia = Student("sam", cohort), Student("tia", cohort)
    sam.earn(cubes, 10, 5)
    clock.wait(hours=1)
    tia.earn(cubes, 50, 50, proves=True)
    sam.earn(cubes, 1)
    live = [("tia", 50), ("sam", 11)]
    for query in ({}, {"level": "cubes"}, {"points": "beyond"}, {"around": "tia"}):
        assert board(sam, cohort="class", **query) == board(tia, cohort="class", **query) == [("sam", 10)]
        assert board(teacher, cohort="class", **query) == live
    assert (sam.standing()["frozen"], sam.standing()["progress"]["rank"], sam.standing()["progress"]["points"]) == (
        True,
        1,
        11,
    )
    assert [len(each.within("levels/cubes/provers/").json()["results"]) for each in (sam, tia)] == [0, 1]
    assert [row["points"] for row in json_rows(teacher.get("staff/exports/leaderboard.jsonl", cohort="class"))] == [
        50,
        11,
    ]

    teacher.patch("staff/cohorts/class/", freezes_at=clock.now - 2 * HOUR)
    assert board(sam, cohort="class") == []
    teacher.patch("staff/cohorts/class/", freezes_at=None)
    assert board(sam, cohort="class") == live


def test_the_sweep_closes_a_cohort_once_when_extensions_are_over_and_all_is_judged(cubes, teacher, clock, monkeypatch):
    closed = []
    monkeypatch.setattr(closing.events, "cohort_closed", lambda cohort: closed.append((cohort.slug, cohort.closed_at)))
    sam = Student("sam", add_cohort(teacher, cubes, closes_at=clock.now + HOUR))
    add_cohort(teacher, cubes, slug="endless")
    teacher.patch(f"staff/cohorts/class/members/{sam.member.pk}/", extended_to=clock.now + 2 * HOUR)
    clock.wait(minutes=90)
    sweep()
    sam.submit(cubes, "k >= 0")
    clock.wait(hours=1)
    sweep()
    assert closed == []
    drain(cubes)
    sweep()
    at = clock.now
    teacher.patch("staff/cohorts/class/", closes_at=clock.now + HOUR)
    clock.wait(hours=2)
    sweep()
    assert closed == [("class", at)]
