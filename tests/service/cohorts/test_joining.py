import pytest

from games.models import Member
from games.services.cohorts import rosters
from tests.support.cohorts import PARADOX_PAY, Student, add_cohort, board
from tests.support.schema import assert_fit_schema
from tests.support.staff import Staff, csv_rows

ROSTER = "Name,Student ID,Section\nAda Lovelace,S1,A\nBob Babbage,S2,B\n"


def join(client, cohort, **body):
    return client.post("cohorts/join/", **{"code": cohort.code} | body)


def test_a_teacher_makes_a_cohort_and_a_player_joins_by_its_code_however_it_is_typed(cubes, teacher, ada, nobody):
    made = teacher.post("staff/cohorts/", slug="cs1", name="CS 1", pools="own", levels=["cubes"], pay={"level": 0.1})
    assert (made.status_code, made.json()["pay"]["level"]) == (201, "0.10")
    code = made.json()["code"]
    assert (nobody.post("cohorts/join/", code=code).status_code, ada.post("cohorts/join/", code="X").status_code) == (
        401,
        404,
    )
    joined = [ada.post("cohorts/join/", code=typed) for typed in (f" {code[:4]}-{code[4:].lower()}", code)]
    assert ([each.json() for each in joined], Member.objects.count()) == ([{"slug": "cs1"}] * 2, 1)
    member = Member.objects.get().pk
    ada.play(cubes, "k >= 0", cohort="cs1")
    answers = [
        ("staff/cohorts/", made),
        ("cohorts/join/", joined[0]),
        ("cohorts/join/", nobody.get("cohorts/join/", code=code)),
        ("cohorts/", ada.get("cohorts/")),
        *(("cohorts/{slug}/", each.get("cohorts/cs1/")) for each in (ada, teacher)),
        ("staff/cohorts/", teacher.get("staff/cohorts/")),
        ("staff/cohorts/{slug}/", teacher.patch("staff/cohorts/cs1/", name="CS I")),
        ("staff/cohorts/{slug}/roster/", teacher.post("staff/cohorts/cs1/roster/", roster=ROSTER)),
        ("staff/cohorts/{slug}/members/", teacher.get("staff/cohorts/cs1/members/")),
        ("staff/cohorts/{slug}/members/{id}/", teacher.patch(f"staff/cohorts/cs1/members/{member}/", removed=False)),
        ("staff/comparison/", teacher.get("staff/comparison/", cohorts="cs1")),
    ]
    assert {answer.status_code for _, answer in answers} == {200, 201}
    assert_fit_schema(ada, answers)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"slug": "join"}, "slug"),
        ({"slug": "a b"}, "slug"),
        ({"pools": "mine"}, "pools"),
        ({"levels": ["none"]}, "levels"),
        ({"levels": ["exam"]}, "levels"),
        ({"opens_at": "2030-01-02T00:00Z", "closes_at": "2030-01-01T00:00Z"}, "closes_at"),
        ({"pay": {"levle": "1"}}, "pay"),
        ({"pay": {"level": "-1"}}, "pay"),
        ({"pay": {"level": "0.001"}}, "pay"),
        ({"pay": {"period_seconds": 0}}, "pay"),
        ({"owners": ["ada"]}, "owners"),
    ],
)
def test_a_cohort_with_a_bad_field_is_refused_whole(add_level, teacher, ada, body, field):
    add_level(slug="exam", private=True)
    answer = teacher.post("staff/cohorts/", **{"slug": "a", "name": "A", "pools": "own", "levels": []} | body)
    assert (answer.status_code, list(answer.json()["fields"])) == (400, [field])
    assert teacher.get("staff/cohorts/").json()["results"] == []


def test_slug_and_pools_are_fixed_and_a_played_level_stays(cubes, add_level, teacher):
    other = add_level(slug="other")
    Student("sam", add_cohort(teacher, cubes, other)).submit(cubes, "k >= 0")
    assert teacher.post("staff/cohorts/", slug="CLASS", name="A", pools="own", levels=[]).status_code == 409
    changes = {"pools": "public"}, {"levels": ["other"]}, {"levels": ["cubes"]}, {"levels": ["other", "cubes"]}
    answers = [teacher.patch("staff/cohorts/class/", **each) for each in changes]
    assert [each.status_code for each in answers] == [400, 409, 200, 200]
    assert answers[-1].json()["levels"] == ["other", "cubes"]


def test_a_second_owner_needs_no_permission_but_makes_no_cohort(cubes, teacher):
    assistant = Staff("tom")
    add_cohort(teacher, cubes, owners=["Tom"])
    assert assistant.patch("staff/cohorts/class/", name="Ours").json()["owners"] == ["tess", "tom"]
    assert assistant.post("staff/cohorts/", slug="a", name="A", pools="own", levels=[]).status_code == 403


def test_consent_is_needed_and_is_kept_with_its_text_and_time(teacher, ada, bob, clock):
    cohort = add_cohort(teacher, consent="We keep your answers.")
    assert [join(ada, cohort, **each).status_code for each in ({}, {"consented": False}, {"consented": "no"})] == [
        400
    ] * 3
    assert not Member.objects.exists()
    join(ada, cohort, consented=True)
    agreed = clock.now
    clock.wait(days=1)
    teacher.patch("staff/cohorts/class/", consent="We sell your answers.")
    assert join(bob, cohort, consented=True, consent="We keep your answers.").status_code == 409
    join(ada, cohort, consented=True)
    (row,) = csv_rows(teacher.get("staff/exports/members.csv", cohort="class"))
    assert (row["consent"], row["consented_at"]) == ("We keep your answers.", agreed.isoformat())


def test_one_external_id_is_one_member(teacher, ada, bob):
    cohort = add_cohort(teacher, pay=PARADOX_PAY)
    tries = (ada, "5f3A"), (ada, "5f3A"), (bob, " 5F3a "), (ada, "other"), (bob, "{{%PROLIFIC_PID%}}")
    assert [join(who, cohort, external_id=given).status_code for who, given in tries] == [200, 200, 409, 409, 400]
    assert list(Member.objects.values_list("external_id", flat=True)) == ["5f3A"]
    assert join(bob, add_cohort(teacher, slug="other"), external_id="5f3A").status_code == 200


def test_a_place_on_the_roster_is_taken_by_its_own_code_or_by_its_id_and_only_once(teacher, ada, bob):
    cohort = add_cohort(teacher)
    rosters.enrol(cohort, rosters.read(ROSTER))
    first, second = cohort.members.order_by("pk")
    assert ada.get("cohorts/join/", code=cohort.code).json()["asks_for_id"]
    tries = (
        (ada, {"code": first.code}),
        (bob, {"code": first.code}),
        (ada, {"code": second.code}),
        (bob, {}),
        (bob, {"external_id": "s2"}),
    )
    assert [join(who, cohort, **body).status_code for who, body in tries] == [200, 409, 409, 200, 200]
    taken = cohort.members.order_by("external_id").values_list("name", "player__username")
    assert list(taken) == [("Ada Lovelace", "ada"), ("Bob Babbage", "bob")]


def test_a_student_who_mistyped_their_id_takes_their_place_with_their_work(cubes, teacher):
    cohort = add_cohort(teacher, cubes)
    rosters.enrol(cohort, rosters.read(ROSTER))
    sam = Student("sam", cohort, external_id="S11")
    sam.earn(cubes, 10)
    assert [join(sam, cohort, external_id=each).status_code for each in ("S12", "S1", "S2")] == [409, 200, 409]
    rows = csv_rows(teacher.get("staff/exports/gradebook.csv", cohort="class"))
    assert [(row["external_id"], row["points"]) for row in rows] == [("S2", "0"), ("S1", "10")]


def test_a_place_that_the_wrong_player_took_can_be_freed(cubes, teacher, ada):
    cohort = add_cohort(teacher, cubes)
    rosters.enrol(cohort, rosters.read(ROSTER))
    eve = Student("eve", cohort, external_id="S1")
    eve.earn(cubes, 10)
    freed = teacher.post(f"staff/cohorts/class/members/{eve.member.pk}/release/").json()
    assert (join(eve, cohort, external_id="S1").status_code, join(ada, cohort, code=freed["code"]).status_code) == (
        403,
        200,
    )
    rows = csv_rows(teacher.get("staff/exports/gradebook.csv", cohort="class"))
    assert [(row["name"], row["player"], row["points"]) for row in rows] == [
        ("Bob Babbage", "", "0"),
        ("Ada Lovelace", "ada", "0"),
    ]


def test_a_removed_member_is_shut_out_until_restored_and_then_has_their_points_again(cubes, teacher):
    cohort = add_cohort(teacher, cubes)
    sam = Student("sam", cohort)
    sam.earn(cubes, 10)
    route = f"staff/cohorts/class/members/{sam.member.pk}/"
    teacher.patch(route, removed=True)
    assert [each.status_code for each in (sam.attempt(cubes), sam.get("cohorts/class/"), join(sam, cohort))] == [
        404,
        404,
        403,
    ]
    assert board(teacher, cohort="class") == []
    teacher.patch(route, removed=False)
    assert board(sam, cohort="class") == [("sam", 10)]


def test_a_replaced_code_no_longer_joins(teacher, ada):
    cohort = add_cohort(teacher)
    code = teacher.post("staff/cohorts/class/code/").json()["code"]
    assert (join(ada, cohort).status_code, join(ada, cohort, code=code).status_code) == (404, 200)
