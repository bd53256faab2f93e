from contextlib import nullcontext

import pytest

from games.models import Award, Member, Player, Pool, Standing, Submission
from games.services.cohorts import joining
from games.services.play import rescoring
from games.services.work import locks
from tests.support.cohorts import BOTH, Student, add_cohort, board
from tests.support.service import CUBE, FIRST, Client, drain
from tests.support.tools import slow
from tests.support.webhooks import add_webhook, deliver

PASSWORD = "analytical"


@pytest.fixture
def ada(db):
    return Client("ada", PASSWORD)


def bring(guest, password=PASSWORD):
    return Client().post("tokens/", name="ada", password=password, guest_token=guest.token)


def points(client):
    return client.get("me/").json()["points"]


def assert_a_rescore_changes_nothing(level):
    def stored():
        awards = Award.objects.values_list("submission", "kind", "player", "points", "beyond")
        standings = Standing.objects.values_list("leaderboard", "player", "points")
        games = Pool.objects.filter(judged_up_to__gt=0).order_by("pk").values_list("proof", "view__loops__0__proved")
        return set(awards), set(standings), set(level.provers.values_list("player", "cohort")), list(games)

    before = stored()
    assert not rescoring.rescore(level).changed
    assert stored() == before


@slow
def test_a_guests_points_history_proof_and_skips_become_the_accounts(cubes, squares, ada, bob, nobody):
    played = bob.play(cubes, BOTH)
    for client in (ada, bob):
        client.post("levels/squares/skip/")
        client.post("levels/cubes/assertions/", {"Idempotency-Key": "same"}, text="k == k")
    bob.post("levels/cubes/skip/")
    drain(cubes)
    assert bring(bob).status_code == 200
    assert (ada.assertion(played["id"])["points"], board(nobody)) == (played["points"], [("ada", played["points"])])
    level = nobody.get("levels/cubes/").json()
    assert (level["provers"][0]["name"], level["loops"][0]["proved"][0]["player"]) == ("ada", "ada")
    assert (ada.player.skips.count(), bob.get("me/").status_code, bring(bob).status_code) == (2, 401, 409)
    assert nobody.post("players/", name="bob").status_code == 201
    assert_a_rescore_changes_nothing(cubes)


def test_a_waiting_assertion_that_is_proved_later_pays_the_account_one_bonus(cubes, ada, bob, nobody):
    bob.play(cubes, CUBE)
    bring(bob)
    ada.play(cubes, FIRST)
    assert Award.objects.filter(kind="bonus").count() == 1
    assert [each["name"] for each in nobody.get("levels/cubes/provers/").json()["results"]] == ["ada"]
    assert_a_rescore_changes_nothing(cubes)


def test_two_shares_of_a_bonus_become_one(proved_cubes, ada, bob):
    together = points(ada) + points(bob)
    bring(bob)
    assert (points(ada), Award.objects.filter(kind="bonus").count()) == (together, 1)
    assert_a_rescore_changes_nothing(proved_cubes)


@pytest.mark.parametrize("better", ["guest", "account"])
def test_of_two_own_pools_only_the_better_pays_now_or_after_a_rescore(cubes, ada, boss, better):
    cohort = add_cohort(boss, cubes)
    guest = Student("sam", cohort, external_id="s-1")
    joining.join(ada.player, cohort.code)
    winner, loser = (guest, ada) if better == "guest" else (ada, guest)
    won, lost = winner.play(cubes, BOTH, cohort="class"), loser.play(cubes, FIRST, cohort="class")
    assert won["points"] > lost["points"] > 0
    assert bring(guest).status_code == 200
    assert board(ada, cohort="class") == [("ada", won["points"])]
    assert ada.assertion(lost["id"])["points"] == 0
    assert Member.objects.values_list("player", "external_id").get() == (ada.player.pk, "s-1")
    assert_a_rescore_changes_nothing(cubes)
    assert ada.play(cubes, FIRST, cohort="class")["verdict"] == "duplicate"


def test_a_guests_place_and_pool_move_and_the_grader_is_told(cubes, ada, boss, receiver):
    cohort = add_cohort(boss, cubes)
    guest = Student("sam", cohort, external_id="s-1")
    played = guest.play(cubes, BOTH)
    add_webhook(receiver.url, cohort)
    bring(guest)
    deliver()
    assert (board(ada, cohort="class"), points(ada)) == ([("ada", played["points"])], 0)
    assert ada.get("levels/cubes/", cohort="class").json()["goal"] == "proved"
    (told,) = receiver.data("assertion.judged")
    assert (told["id"], told["player"]["name"], told["player"]["external_id"]) == (played["id"], "ada", "s-1")
    assert len(receiver.data("leader.changed")) == 1


@pytest.mark.parametrize("obstacle", ["password", "hidden", "banned", "queued", "rescoring", "two ids", "removed"])
def test_what_cannot_be_brought_along_is_left_as_it_was(cubes, ada, boss, monkeypatch, obstacle):
    cohort = add_cohort(boss, cubes)
    guest = Student("sam", cohort, external_id="s-1")
    guest.play(cubes, "k == k")
    if obstacle == "password":
        guest.post("me/password/", password=PASSWORD)
    elif obstacle in ("hidden", "banned"):
        Player.objects.filter(username="sam").update(**{obstacle: True})
    elif obstacle == "queued":
        guest.submit(cubes, "k >= 0")
    elif obstacle == "rescoring":
        monkeypatch.setattr(locks, "hold", lambda *_: nullcontext(False))
    elif obstacle == "two ids":
        joining.join(ada.player, cohort.code, external_id="s-2")
    else:
        joining.set_removed(joining.join(ada.player, cohort.code), True)
    assert bring(guest).status_code == 409
    assert set(Submission.objects.values_list("player__username", flat=True)) == {"sam"}
    assert (guest.player.tokens.count(), ada.player.tokens.count()) == (1, 1)


def test_a_wrong_password_brings_nothing_and_a_reset_can_bring_the_guest(cubes, ada, bob, nobody):
    played = bob.play(cubes, "k == k")
    assert (bring(bob, "a wrong one").status_code, bob.get("me/").status_code) == (401, 200)
    code = ada.post("me/recovery-code/", current_password=PASSWORD).json()["recovery_code"]
    nobody.post("recovery/code/", name="ada", recovery_code=code, password=PASSWORD, guest_token=bob.token)
    assert Submission.objects.get(pk=played["id"]).player == ada.player
