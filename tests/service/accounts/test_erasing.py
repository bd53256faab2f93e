"""Downloading a player's data, and erasing it."""

import pytest
from django.apps import apps

from games.models import Level, Player
from games.services.cohorts import joining
from games.services.errors import Conflict
from games.services.play import rescoring, rescoring_requests
from tests.support.cohorts import PARADOX_PAY, Student, add_cohort, board
from tests.support.schema import assert_fit_schema
from tests.support.service import CUBE, FIRST, Client, drain_background, machines_at
from tests.support.tools import slow

PASSWORD = "analytical"


def everything_stored():
    return str([list(model._base_manager.values()) for model in apps.get_models() if model.__name__ != "LevelData"])


@slow
def test_a_player_downloads_all_of_their_own_and_nothing_else(proved_cubes, ada, boss):
    cohort = add_cohort(boss, proved_cubes, consent="I agree.")
    joining.join(ada.player, cohort.code, external_id="s-1", consented=True)
    ada.get("levels/cubes/", cohort="class")
    Level.objects.update(hide_source=True)
    ada.play(proved_cubes, "k >= 0")
    answer = ada.get("me/data/")
    data = answer.json()
    assert data["assertions"] == ada.get("assertions/").json()["results"][::-1]
    assert sum(each["points"] for each in data["awards"]) == ada.get("me/").json()["points"] > 0
    assert [each["slug"] for each in data["proofs"]] == ["cubes"]
    (place,) = data["cohorts"]
    assert (place["external_id"], place["consent"], len(place["visits"])) == ("s-1", "I agree.", 1)
    assert "attachment" in answer["Content-Disposition"] and b"bob" not in answer.content
    assert_fit_schema(ada, [("me/data/", answer)])


def test_an_erased_players_proof_stays_and_their_name_is_nowhere(cubes, bob, boss, nobody):
    zelda = Client("zelda", PASSWORD)
    Player.objects.filter(username="zelda").update(email="zelda@example.org")
    zelda.post("levels/cubes/assertions/", {"Idempotency-Key": "zelda-1"}, text=CUBE)
    bob.play(cubes, FIRST)
    joining.join(zelda.player, add_cohort(boss, cubes).code, external_id="zelda-id", session_id="zelda-session")
    boss.act("player/", "unhide", [zelda.player.pk])
    rescoring_requests.request(machines_at(2), dry_run=True)
    drain_background()
    before = board(nobody)

    assert zelda.post("me/erase/", name="Zelda", current_password=PASSWORD).status_code == 204
    assert "zelda" not in everything_stored().lower()
    assert (zelda.get("me/").status_code, board(nobody)) == (401, [each for each in before if each[0] == "bob"])
    level = nobody.get("levels/cubes/").json()
    assert (level["goal"], [each["player"] for each in level["loops"][0]["proved"]]) == ("proved", [None, "bob"])
    assert "loop invariant" in nobody.get("levels/cubes/proof/").text
    assert not rescoring.rescore(cubes).changed
    assert "has been erased" in boss.act("player/", "unhide", [zelda.player.pk]).text
    assert nobody.post("players/", name="zelda").status_code == 201


def test_erasing_needs_the_name_and_the_password_and_is_not_for_staff(boss):
    ada = Client("ada", PASSWORD)
    assert ada.post("me/erase/", name="bob", current_password=PASSWORD).status_code == 400
    assert ada.post("me/erase/", name="ada").status_code == 403
    assert boss.post("me/erase/", name="boss", current_password="a long password").status_code == 409
    assert not Player.objects.exclude(erased_at=None).exists()


def test_erasing_does_not_let_one_id_be_paid_twice(cubes, boss):
    cohort = add_cohort(boss, cubes, pay=PARADOX_PAY)
    Student("sam", cohort, external_id="worker-7").post("me/erase/", name="sam")
    assert "worker-7" not in everything_stored()
    with pytest.raises(Conflict, match="taken part already"):
        Student("sam", cohort, external_id="WORKER-7")


def test_a_superuser_downloads_and_erases_for_a_banned_player_once_sure(ada, boss):
    boss.act("player/", "ban", [ada.player.pk])
    assert boss.act("player/", "download", [ada.player.pk]).json()["name"] == "ada"
    assert "Erase for good" in boss.act("player/", "erase", [ada.player.pk]).text
    assert Player.objects.filter(username="ada").exists()
    boss.send("player/", action="erase", _selected_action=[ada.player.pk], sure="yes")
    assert not Player.objects.filter(username="ada").exists()
