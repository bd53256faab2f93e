import pytest

from games.models import Pool, Submission
from games.services.play import rescoring, reviewing, weights
from tests.support.service import AREA, CUBE, FIRST, reject
from tests.support.tools import slow

BOTH = f"{CUBE} && {FIRST}"


def provers(client):
    return [each["name"] for each in client.get("levels/cubes/provers/").json()["results"]]


def test_a_submission_names_its_pool_as_soon_as_it_is_accepted(add_level, ada, bob):
    ranked, lesson = add_level(), add_level(slug="lesson", practice=True)
    sent = [player.submit(level, "k >= 0") for level in (ranked, lesson) for player in (ada, bob, ada)]
    owners = Submission.objects.filter(pk__in=sent).order_by("pk").values_list("pool__player__username", flat=True)
    assert (list(owners), lesson.pools.count()) == ([None, None, None, "ada", "bob", "ada"], 3)
    assert ada.get("levels/lesson/").json()["goal"] == "open"


def test_pools_of_their_own_can_each_pay_in_full(cubes, ada, bob):
    Pool.objects.update(per_player=True)
    first, second = (each.play(cubes, BOTH)["points"] for each in (ada, bob))
    assert first == second > 0
    assert not rescoring.rescore(cubes).changed


def test_a_shared_pool_need_not_pay(cubes, ada, bob):
    Pool.objects.update(pays=False)
    played = [each.play(cubes, BOTH) for each in (ada, bob)]
    assert [(each["verdict"], each["points"]) for each in played] == [("novel", 0), ("duplicate", 0)]


@pytest.mark.parametrize(("rules", "queued"), [({"reviewed": False}, 0), ({"per_player": True, "pays": False}, 1)])
def test_review_depends_on_no_other_rule(squares, ada, rules, queued):
    Pool.objects.update(**rules)
    ada.play(squares, AREA)
    assert reviewing.needing_review().count() == queued


@slow
@pytest.mark.parametrize("practice", [True, False])
def test_nobody_is_credited_with_a_proof_that_the_baseline_gives(add_level, ada, bob, practice):
    level = add_level(practice=practice)
    ada.play(level, "k <= 5")
    rescoring.rescore(level, weights.with_changes({"algebra": 0}))
    assert [bob.play(level, text)["verdict"] for text in ("k <= 5", "k == k", CUBE)] == [
        "false",
        "trivial",
        "detectable",
    ]
    listed = ada.get("levels/").json()["results"][0]
    assert (provers(ada), listed["goal"], listed["progress"]["proved"]) == ([], "proved", False)


@pytest.mark.parametrize("practice", [True, False])
def test_a_rejected_assertion_makes_nobody_a_prover(add_level, ada, bob, practice):
    level = add_level(practice=practice)
    played = ada.play(level, BOTH)
    assert provers(ada) == ["ada"]
    reject(Submission.objects.filter(pk=played["id"]), bob.player)
    ada.play(level, "k == k")
    assert provers(ada) == []
