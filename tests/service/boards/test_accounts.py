"""Solutions in a player's data, in erasing and merging, and in webhooks."""

import pytest

from games.models import Delivery, Webhook
from games.services.accounts import erasing, merging
from games.services.errors import Conflict
from games.services.webhooks.payloads import payload
from tests.support.board_play import add_board, first, play, ranking, send
from tests.support.cohorts import Student, add_cohort


def test_a_players_data_has_their_solutions_and_what_they_earned(board, ada):
    sent = play(ada, board, first(2))
    data = ada.get("me/data/").json()
    assert data["solutions"] == [sent | {"assignment": first(2)}]
    assert [(each["slug"], each["solution"], each["points"]) for each in data["awards"]] == [("pairs", sent["id"], 100)]


def test_an_erased_player_leaves_the_leaderboard_and_the_best_stays(board, ada, bob):
    play(ada, board, first(2))
    erasing.erase(ada.player)
    assert (ranking(bob), bob.get("boards/pairs/").json()["cost"]) == ([], 180)


def test_a_guests_solutions_points_and_practice_come_along(board, ada, bob):
    practice = add_board("practice", practice=True)
    play(ada, board, first(1))
    play(bob, board, first(3))
    play(ada, practice, first(1))
    send(bob, practice, first(5))
    with pytest.raises(Conflict, match="still being scored"):
        merging.bring_along(bob.token, ada.player)
    play(bob, practice, first(5))
    merging.bring_along(bob.token, ada.player)
    assert (ranking(ada), ada.get("boards/practice/").json()["cost"]) == ([("ada", 150)], 150)
    assert len(ada.get("solutions/").json()["results"]) == 5


@pytest.mark.parametrize(("guests", "accounts"), [(4, 3), (3, 4)])
def test_of_two_pools_of_their_own_only_the_better_pays_after_a_merge(board, boss, guests, accounts):
    cohort = add_cohort(boss, boards=["pairs"])
    guest, cy = Student("guest", cohort), Student("cy", cohort)
    play(guest, board, first(guests), cohort="class")
    play(cy, board, first(accounts), cohort="class")
    merging.bring_along(guest.token, cy.player)
    assert ranking(cy, cohort="class") == [("cy", 200)]
    assert play(cy, board, first(5), cohort="class")["points"] == 50


def test_a_webhook_hears_of_a_scored_solution_and_of_the_boards_leader_but_not_of_a_cohorts(board, ada, boss):
    Webhook.objects.create(url="http://127.0.0.1/", events=["solution.scored", "leader.changed"])
    play(Student("cy", add_cohort(boss, boards=["pairs"])), board, first(5), cohort="class")
    play(ada, board, first(1))
    told = {each.type: payload(each)["data"] for each in Delivery.objects.all()}
    assert Delivery.objects.count() == 2 and told["leader.changed"]["game"] == "boards"
    solution = told["solution.scored"]
    assert (solution["board"], solution["player"]["name"], solution["cost"], solution["points"]) == (
        "pairs",
        "ada",
        190,
        50,
    )
