from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from games.models import Cohort
from games.services.cohorts import arranging, closing, paying
from games.services.errors import Conflict, Unfit
from tests.support.board_play import add_board, drain, earned, first, play, ranking, send
from tests.support.cohorts import PARADOX_PAY, Student, add_cohort
from tests.support.staff import Staff, csv_rows

IN = {"cohort": "class"}


@pytest.mark.parametrize(
    ("pools", "theirs", "public", "public_cost"),
    [
        ("own", [("dan", 150), ("cy", 100)], [], 200),
        ("cohort", [("cy", 100), ("dan", 50)], [], 200),
        ("public", [("cy", 100), ("dan", 50)], [("cy", 100), ("dan", 50)], 170),
    ],
)
def test_a_cohorts_kind_of_pools_decides_who_shares_a_best(board, boss, nobody, pools, theirs, public, public_cost):
    cohort = add_cohort(boss, pools=pools, boards=["pairs"])
    cy, dan = Student("cy", cohort), Student("dan", cohort)
    play(cy, board, first(2), **IN)
    play(dan, board, first(3), **IN)
    assert (ranking(cy, **IN), ranking(nobody), ranking(cy, game="loops", **IN)) == (theirs, public, [])
    assert nobody.get("boards/pairs/").json()["cost"] == public_cost
    assert cy.within("boards/pairs/").json()["cost"] == (180 if pools == "own" else 170)


def test_a_private_board_is_for_the_cohort_that_is_given_it_through_the_api(boss, ada):
    board = add_board(private=True)
    made = boss.post("staff/cohorts/", slug="class", name="Class", pools="own", boards=["pairs"]).json()
    cy = Student("cy", Cohort.objects.get())
    assert (made["boards"], [each["slug"] for each in cy.within("boards/").json()["results"]]) == (["pairs"], ["pairs"])
    assert (cy.get("boards/").json()["results"], ada.get("boards/pairs/", **IN).status_code) == ([], 404)
    play(cy, board, first(1), **IN)
    own = cy.standing()
    assert (own["boards"][0]["points"], own["progress"]["boards_rank"], bool(own["completion_code"])) == (50, 1, True)
    (row,) = csv_rows(boss.get("staff/exports/gradebook.csv", **IN))
    assert (row["points"], row["pairs (board)"]) == ("50", "50")
    with pytest.raises(Conflict, match="must stay"):
        arranging.change(cy.cohort, boss.player, boards=[])
    with pytest.raises(Unfit, match="no board"):
        add_cohort(Staff("tess", group="Teachers"), slug="other", boards=["pairs"])


def test_solutions_keep_to_the_window_and_a_cohort_closes_once_they_are_scored(board, boss):
    cohort = add_cohort(boss, boards=["pairs"], opens_at=timezone.now() + timedelta(days=1))
    cy = Student("cy", cohort)
    assert cy.within("boards/pairs/").json()["code"] == "not_open"
    Cohort.objects.update(opens_at=None)
    send(cy, board, first(1), **IN)
    Cohort.objects.update(closes_at=timezone.now())
    assert cy.post("boards/pairs/solutions/", assignment=first(2), **IN).json()["code"] == "closed"
    closing.close_due()
    assert Cohort.objects.get().closed_at is None
    drain(board)
    closing.close_due()
    assert Cohort.objects.get().closed_at and ranking(cy, **IN) == [("cy", 50)]


def test_a_frozen_leaderboard_of_boards_leaves_out_later_solutions(board, boss):
    cy = Student("cy", add_cohort(boss, boards=["pairs"]))
    play(cy, board, first(1), **IN)
    arranging.change(cy.cohort, boss.player, freezes_at=timezone.now())
    play(cy, board, first(2), **IN)
    assert (ranking(cy, **IN), ranking(boss, **IN)) == ([("cy", 50)], [("cy", 100)])


def test_a_paid_crowd_does_the_boards_lessons_first_and_is_paid_once_for_a_board(board, boss):
    lesson = add_board("lesson", lesson=1)
    cy = Student("cy", add_cohort(boss, boards=["pairs"], pay=PARADOX_PAY), external_id="w1")
    assert cy.post("boards/pairs/solutions/", assignment=first(1), **IN).json()["code"] == "unqualified"
    assert earned(play(cy, lesson, first(20), **IN)) == ("best", 0, 0)
    play(cy, board, first(1), **IN)
    assert [each.amount for each in paying.pay_out(cy.cohort)[1]] == [Decimal("0.36")]
    assert [each.amount for each in paying.owed(cy.cohort)] == [0]


def test_a_board_that_others_have_exhausted_holds_nobody_back_and_pays_nothing(board, boss):
    other = add_board("other")
    cohort = add_cohort(boss, pools="cohort", boards=["pairs", "other"], pay={"level": "1.00"})
    cy, dan = Student("cy", cohort, external_id="1"), Student("dan", cohort, external_id="2")
    play(cy, board, first(10), **IN)
    assert not dan.standing()["completion_code"]
    play(dan, other, first(1), **IN)
    assert dan.standing()["completion_code"] and [each.amount for each in paying.owed(cohort)] == [1, 1]
