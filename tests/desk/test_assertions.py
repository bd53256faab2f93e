from datetime import UTC, datetime

import pytest

from tests.support.service import AREA, CUBE
from tests.support.staff import scored


@pytest.fixture
def three(cubes, squares, ada, bob):
    day = {"created_at": datetime(2026, 3, 9, 23, 59, tzinfo=UTC)}
    return {
        "a": scored(cubes, ada.player, "novel", "x == y", detected_by=["algebra"], shape_detectable=True, **day).pk,
        "b": scored(cubes, bob.player, "trivial", "y==x", translations={"c": "y == x"}, shape_detectable=False).pk,
        "c": scored(squares, bob.player, "unproved", "x % 2 == 0", review="rejected").pk,
    }


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, "cba"),
        ({"verdict": "novel"}, "a"),
        ({"level": "Cubes"}, "ba"),
        ({"player": " BOB "}, "cb"),
        ({"player": "bob", "level": "cubes"}, "b"),
        ({"detector": "algebra"}, "a"),
        ({"detector": "daikon"}, ""),
        ({"since": "2026-03-09", "until": "2026-03-09"}, "a"),
        ({"since": "2026-03-10"}, "cb"),
        ({"until": "2026-03-08"}, ""),
        ({"review": "rejected"}, "c"),
        ({"shape": "underrated"}, "a"),
        ({"shape": "overrated"}, "b"),
        ({"play": "practice"}, ""),
        ({"search": "x == y"}, "a"),
        ({"search": "y == x"}, "b"),
        ({"search": "%"}, "c"),
        ({"search": "squar"}, "c"),
        ({"search": "AD"}, "a"),
    ],
)
def test_a_filter_picks_the_same_assertions_at_the_desk_and_in_the_api(three, reviewer, query, expected):
    wanted = [three[each] for each in expected]
    assert reviewer.listed("submission/", **query) == wanted
    assert [each["id"] for each in reviewer.get("staff/assertions/", **query).json()["results"]] == wanted


@pytest.mark.parametrize(
    ("query", "message"),
    [({"player": "eve"}, "No player has"), ({"since": "soon"}, "valid date"), ({"search": "a\0"}, "Null characters")],
)
def test_a_filter_that_cannot_be_used_says_why_and_lists_nothing(three, reviewer, query, message):
    assert message in reviewer.read("submission/", **query)
    assert reviewer.listed("submission/", **query) == []


def test_an_assertions_page_shows_what_its_verdict_rests_on(cubes, ada, reviewer):
    false, waiting = ada.play(cubes, "k <= 5"), ada.play(cubes, CUBE)
    page = reviewer.read(f"submission/{false['id']}/change/")
    assert false["translations"]["english"] in page and "A real state" in page and "cube += first;" in page
    assert f"<td>{false['counterexample']['state']['k']}</td>" in page and "By shape" in page
    assert "fails here" in reviewer.read(f"submission/{waiting['id']}/change/")


def test_a_reviewer_is_not_shown_the_machines_answers(squares, ada, reviewer):
    page = reviewer.read(f"queue/{ada.play(squares, 'area >= 4*side')['id']}/change/")
    answers = [fact["text"] for fact in squares.data.facts if fact["detector"] == "algebra" and "==" in fact["text"]]
    assert answers and not any(answer in page for answer in answers)


@pytest.mark.parametrize("missing", ["999", "x", "9" * 30])
def test_an_assertion_that_does_not_exist_is_a_404(reviewer, missing):
    assert reviewer.open(f"submission/{missing}/change/").status_code == 404


def test_the_queue_holds_what_only_a_person_can_settle(cubes, squares, add_level, ada, bob, reviewer):
    wanted = [ada.play(squares, AREA)["id"], scored(cubes, ada.player, "undecided").pk]
    scored(cubes, ada.player, "unproved")
    scored(squares, ada.player, "false")
    scored(add_level(slug="lesson", practice=True), ada.player, "undecided")
    scored(squares, bob.player)
    bob.player.banned = True
    bob.player.save()
    assert reviewer.listed("queue/") == wanted
    assert [each["id"] for each in reviewer.get("staff/queue/").json()["results"]] == wanted
