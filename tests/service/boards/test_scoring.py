import json
from contextlib import suppress
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.utils import timezone

from config.environment import Rate
from games.models import Award, Season, Solution
from games.services.boards import scoring
from games.services.play.recording import Overtaken
from games.services.work import attempts, waking
from games.services.work.sweep import sweep
from scoring.boards import checking
from tests.support.board_play import add_board, drain, earned, first, pairs, play, ranking, scored, send
from tests.support.service import FIRST, Killed


def test_a_board_gives_its_clauses_its_layout_and_the_shared_best_but_not_searchs(board, ada, nobody):
    play(ada, board, first(1))
    shown = nobody.get("boards/pairs/").json()
    assert (shown["variables"], len(shown["layout"]), shown["assignment"], shown["cost"]) == (41, 41, first(1), 190)
    assert (shown["clauses"][1], shown["clauses"][-1]) == (
        {"literals": [1, -2], "weight": 25},
        {"literals": [-41], "weight": None},
    )
    assert (shown["machines"], shown["points_left"]) == ({"greedy": 200, "search": 100}, 450)
    assert first(10) not in str(shown)
    assert "clauses" not in nobody.get("boards/pairs/", drawing="false").json()
    assert ada.get("boards/").json()["results"][0]["progress"] == {
        "solutions": 1,
        "points": 50,
        "beyond": 0,
        "done": True,
    }


def test_only_a_new_best_earns_and_past_search_it_earns_beyond(board, ada, bob):
    assert earned(play(ada, board, first(8))) == ("best", 400, 0)
    assert earned(play(bob, board, first(7))) == ("no-gain", 0, 0)
    past = play(bob, board, first(12))
    assert (*earned(past), past["status"], past["cost"], past["best_before"]) == ("best", 600, 500, "scored", 80, 120)
    assert ranking(ada) == [("bob", 600), ("ada", 400)]
    assert ranking(ada, points="beyond", board="pairs") == [("bob", 600)]


def test_two_players_who_send_one_improvement_at_once_are_paid_once(board, ada, bob):
    sent = [(each, send(each, board, first(2))) for each in (ada, bob, ada)]
    drain(board)
    assert [earned(scored(*each)) for each in sent] == [("best", 100, 0), ("no-gain", 0, 0), ("no-gain", 0, 0)]


def test_a_solution_from_an_older_best_is_merged_and_paid_for_its_own_part(board, ada, bob):
    play(ada, board, pairs(0, 1, 2))
    late = play(bob, board, pairs(2, 7))
    assert (*earned(late), late["cost"], late["best"]) == ("merged", 50, 0, 180, 160)
    assert ada.get("boards/pairs/").json()["assignment"] == pairs(0, 1, 2, 7)


def test_a_solution_that_breaks_a_hard_clause_is_invalid(board, ada):
    broken = play(ada, board, "1" * 41)
    assert (*earned(broken), broken["cost"], broken["best"]) == ("invalid", 0, 0, None, 200)


@pytest.mark.parametrize("assignment", ["01", "2" * 41, "\ud800" * 41, 101, None, ["0"] * 41], ids=repr)
def test_an_assignment_that_does_not_fit_is_refused(board, ada, assignment):
    response = ada.http.post(
        "/api/v1/boards/pairs/solutions/", json.dumps({"assignment": assignment}), content_type="application/json"
    )
    assert (response.status_code, list(response.json()["fields"])) == (400, ["assignment"])


def test_a_body_has_room_for_the_largest_boards_assignment_and_no_more(board, ada):
    assert "has 2000000 characters" in ada.post("boards/pairs/solutions/", assignment="0" * 2_000_000).json()["detail"]
    assert ada.post("boards/pairs/solutions/", assignment="0" * 3_000_000).status_code == 413


def test_a_solution_is_its_players_alone_and_needs_a_player_and_a_playable_board(board, ada, bob, nobody):
    assert bob.get(f"solutions/{send(ada, board, first(1))}/").status_code == 404
    assert (len(ada.get("solutions/", board="pairs").json()["results"]), bob.get("solutions/").json()["results"]) == (
        1,
        [],
    )
    assert nobody.post("boards/pairs/solutions/", assignment=first(1)).status_code == 401
    add_board("secret", private=True)
    assert ada.post("boards/secret/solutions/", assignment=first(1)).status_code == 404
    assert (
        ada.get("boards/secret/").status_code
        == ada.get("leaderboard/", game="boards", board="secret").status_code
        == 404
    )


def test_solutions_are_limited_in_rate_and_in_the_queue(board, ada, bob, settings):
    settings.SUBMIT_RATE, settings.MAX_QUEUED = Rate(2, 60), 1
    play(ada, board, first(1))
    play(ada, board, first(2))
    send(bob, board, first(3))
    assert [each.post("boards/pairs/solutions/", assignment=first(4)).status_code for each in (ada, bob)] == [429, 429]


def test_the_two_games_points_and_lists_never_mix(board, cubes, ada, bob):
    loop_points = ada.play(cubes, FIRST)["points"]
    play(ada, board, first(1))
    play(bob, board, first(20))
    assert loop_points and ranking(ada, game="loops") == [("ada", loop_points)]
    assert ranking(ada) == [("bob", 2950), ("ada", 50)]
    for shown in (ada.get("me/").json(), bob.get("players/ada/").json()):
        assert (shown["points"], shown["rank"], shown["boards"]) == (
            loop_points,
            1,
            {"points": 50, "beyond": 0, "rank": 2},
        )
    assert [each["slug"] for each in bob.get("levels/").json()["results"]] == [cubes.slug]
    assert bob.get("levels/next/").json()["slug"] == cubes.slug
    assert ada.get("leaderboard/", game="boards", level=cubes.slug).status_code == 400


def test_a_season_ranks_the_solutions_that_were_sent_in_it(board, ada, bob):
    play(ada, board, first(1))
    Season.objects.create(slug="now", name="Now", starts_at=timezone.now(), ends_at=timezone.now() + timedelta(days=1))
    play(bob, board, first(3))
    assert ranking(ada, season="now") == [("bob", 100)]
    assert ranking(ada, season="now", game="loops") == []


def test_practice_pays_nothing_and_each_player_has_their_own_best(db, ada, bob):
    board = add_board(practice=True)
    assert earned(play(ada, board, first(10))) == ("best", 0, 0)
    assert [each.get("boards/").json()["results"][0]["progress"]["done"] for each in (ada, bob)] == [True, False]
    assert (bob.get("boards/pairs/").json()["cost"], Award.objects.count()) == (200, 0)


def test_a_worker_that_has_been_overtaken_stores_nothing(board, ada, bob):
    sent = send(ada, board, first(2)), send(bob, board, first(2))
    stale = [Solution.objects.select_related("board", "pool").get(pk=each) for each in sent]
    drain(board)
    for solution in stale:
        with pytest.raises(Overtaken):
            scoring._score(solution)
    assert ranking(ada) == [("ada", 100)]


@pytest.mark.parametrize(("fault", "tries"), [(Killed, attempts.MOST), (ZeroDivisionError, 2)])
def test_a_solution_that_keeps_failing_is_given_up_on_and_the_next_is_scored(board, ada, fault, tries):
    poison, good = send(ada, board, first(1)), send(ada, board, first(2))
    failures = []

    def check(problem, best, cost, offered):
        if offered.sum() == 2:
            failures.append(fault)
            raise fault
        return checking.checked(problem, best, cost, offered)

    with patch.object(scoring, "checked", check):
        for _ in range(10):
            with suppress(Killed):
                drain(board)
    assert (len(failures), earned(scored(ada, poison)), earned(scored(ada, good))) == (
        tries,
        ("undecided", 0, 0),
        ("best", 100, 0),
    )


def test_the_sweep_wakes_a_worker_for_a_solution_whose_message_was_lost(board, ada):
    send(ada, board, first(1))
    with patch.object(waking, "score") as wake:
        sweep()
    wake.assert_called_once_with(board.pk)
