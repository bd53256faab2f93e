import pytest

from games.models import Submission
from games.services.errors import Conflict
from games.services.play import rescoring, reviewing
from tests.support.service import AREA, accept, drain, reject


def decide(how, level, submitted, reviewer):
    how(Submission.objects.filter(pk=submitted), reviewer.player, "checked")
    drain(level)


def test_accepting_pays_rejecting_withdraws_and_both_survive_rescoring(squares, ada, bob):
    submitted = ada.play(squares, AREA)["id"]
    assert [each.pk for each in reviewing.needing_review()] == [submitted]

    decide(accept, squares, submitted, bob)
    accepted = ada.assertion(submitted)
    assert (accepted["verdict"], accepted["review"]) == ("novel", "accepted")
    assert ada.get("leaderboard/").json()["results"][0]["points"] == accepted["points"] > 0
    assert not reviewing.needing_review()
    bob.play(squares, "side*(side + 3) == area")
    assert not rescoring.rescore(squares).changed

    decide(reject, squares, submitted, bob)
    assert not rescoring.rescore(squares).changed
    assert (ada.assertion(submitted)["points"], ada.get("leaderboard/").json()["results"]) == (0, [])


def test_a_false_assertion_cannot_be_accepted(squares, ada, bob):
    with pytest.raises(Conflict, match="is false"):
        decide(accept, squares, ada.play(squares, "side < 3")["id"], bob)
