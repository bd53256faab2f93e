import pytest

from games.models import Award, Decision, Submission
from games.services.play import rescoring, reviewing
from tests.support.service import AREA, CUBE, FIRST, drain
from tests.support.staff import scored


def board(nobody):
    return [(each["name"], each["points"]) for each in nobody.get("leaderboard/").json()["results"]]


def test_accepting_pays_is_logged_and_leads_to_the_next_in_the_queue(squares, ada, reviewer, nobody):
    first, second = ada.play(squares, AREA)["id"], ada.play(squares, "area >= 4*side")["id"]
    response = reviewer.send(f"queue/{first}/change/", review="accepted", note="by the rows")
    assert response.context["assertion"].pk == second
    assert not Award.objects.exists(), "only a worker pays"
    drain(squares)
    assert board(nobody) == [("ada", ada.assertion(first)["points"])] != [("ada", 0)]
    assert "by the rows" in reviewer.read("decision/") and "by the rows" in reviewer.read(f"queue/{first}/change/")
    [logged] = reviewer.get("staff/decisions/", assertion=first).json()["results"]
    assert (logged["reviewer"], logged["note"], logged["status"]) == ("rita", "by the rows", "applied")


def test_the_next_in_the_queue_meets_the_reviewers_filters(squares, ada, bob, reviewer):
    first, _, third = (scored(squares, each.player).pk for each in (ada, bob, ada))
    response = reviewer.send(f"queue/{first}/change/?_changelist_filters=player%3Dada", review="rejected")
    assert response.context["assertion"].pk == third
    response = reviewer.browser.post(response.redirect_chain[-1][0], {"review": "rejected"})
    assert response.url == "/admin/games/queue/?player=ada"


def test_a_bulk_decision_gives_each_its_note(squares, ada, reviewer):
    ids = [scored(squares, ada.player).pk for _ in range(3)]
    assert "2 assertions rejected" in reviewer.act("queue/", "reject", ids[:2], note="noise").text
    assert list(Decision.objects.values_list("submission", "note")) == [(each, "noise") for each in ids[:2]]
    assert reviewer.listed("queue/") == ids[2:]


def test_one_that_cannot_be_accepted_stops_the_whole_batch(squares, ada, reviewer):
    ids = [scored(squares, ada.player, verdict).pk for verdict in ("unproved", "false")]
    assert f"Assertion {ids[1]} is false" in reviewer.act("submission/", "accept", ids).text
    assert reviewer.post("staff/decisions/", assertions=ids, review="accepted").status_code == 409
    assert reviewer.post("staff/decisions/", assertions=[ids[0], 999], review="accepted").status_code == 404
    assert not Decision.objects.exists()


def test_rejecting_a_false_assertion_does_not_make_it_acceptable(squares, ada, reviewer):
    false = ada.play(squares, "side < 3")["id"]
    reviewer.post("staff/decisions/", assertions=[false], review="rejected")
    drain(squares)
    assert reviewer.post("staff/decisions/", assertions=[false], review="accepted").status_code == 409


def decide(reviewer, review, level, *assertions):
    answer = reviewer.post("staff/decisions/", assertions=[each["id"] for each in assertions], review=review)
    assert answer.status_code == 202, answer.json()
    drain(level)


def test_any_rejection_can_be_taken_back_and_stays_so_in_a_rescoring(cubes, ada, reviewer):
    def standing():
        kept = "verdict", "reason", "points", "proved", "review"
        return [{name: ada.assertion(each["id"])[name] for name in kept} for each in played]

    played = [ada.play(cubes, text) for text in ("k <= 5", "k >= 0", "k == k", CUBE)]
    for more, verdicts in (
        ((), ["false", "detectable", "trivial", "unproved"]),
        ((FIRST, CUBE), ["novel", "novel", "duplicate"]),
    ):
        played += [ada.play(cubes, text) for text in more]
        before = standing()
        assert [each["verdict"] for each in before[-len(verdicts) :]] == verdicts
        decide(reviewer, "rejected", cubes, *played)
        assert {(each["review"], each["points"]) for each in standing()} == {("rejected", 0)}
        decide(reviewer, "restored", cubes, *played)
        assert [each | {"reason": ""} for each in standing()] == [each | {"reason": ""} for each in before]
        assert not any("admin" in each["reason"] for each in standing())
    assert not rescoring.rescore(cubes).changed


def test_a_restored_assertion_is_back_in_the_queue_unpaid_and_only_a_rejected_one_can_be(squares, ada, reviewer):
    waiting = ada.play(squares, AREA)
    assert "is not rejected" in reviewer.act("queue/", "restore", [waiting["id"]]).text
    decide(reviewer, "rejected", squares, waiting)
    assert reviewer.listed("queue/") == []
    decide(reviewer, "restored", squares, waiting)
    assert (reviewer.listed("queue/"), Award.objects.count()) == ([waiting["id"]], 0)


def test_accepting_promises_no_points_and_the_desk_says_what_came_of_it(squares, ada, bob, reviewer):
    strong, weak = ada.play(squares, AREA), bob.play(squares, "area >= side*side + 2*side")
    decide(reviewer, "accepted", squares, strong)
    page = f"submission/{weak['id']}/change/"
    assert "a duplicate earns nothing" in reviewer.send(page, review="accepted").text
    drain(squares)
    assert all("duplicate, with 0 points" in reviewer.read(each) for each in (page, "decision/"))


def test_a_copy_of_an_accepted_assertion_is_not_told_that_it_waits(cubes, ada, bob, reviewer):
    first, early = ada.play(cubes, CUBE), bob.play(cubes, CUBE)
    decide(reviewer, "accepted", cubes, first)
    for copy in (bob.assertion(early["id"]), bob.play(cubes, CUBE)):
        assert copy["verdict"] == "duplicate" and "wait" not in copy["reason"]


def test_selecting_more_than_the_limit_names_it(squares, ada, reviewer, monkeypatch):
    monkeypatch.setattr(reviewing, "MAX_AT_ONCE", 2)
    ids = [scored(squares, ada.player).pk for _ in range(3)]
    assert "The limit is 2" in reviewer.act("queue/", "reject", ids[:1], select_across=1).text
    assert not Decision.objects.exists()


def test_repeating_a_decision_changes_nothing(squares, ada, reviewer, nobody):
    ruling = {"assertions": [ada.play(squares, AREA)["id"]] * 2, "review": "accepted"}
    made = reviewer.post("staff/decisions/", **ruling)
    assert (made.status_code, [each["status"] for each in made.json()["results"]]) == (202, ["waiting"])
    assert reviewer.post("staff/decisions/", **ruling).json() == {"results": []}
    drain(squares)
    assert reviewer.post("staff/decisions/", **ruling).json() == {"results": []}
    assert Decision.objects.count() == len(board(nobody)) == 1


def test_a_reviewer_cannot_accept_their_own_assertion(squares, reviewer):
    own = reviewer.play(squares, AREA)["id"]
    assert "is your own" in reviewer.post("staff/decisions/", assertions=[own], review="accepted").json()["detail"]


def test_accepting_what_was_rejected_by_mistake_gives_its_impostors_back(proved_cubes, reviewer, nobody):
    earned = Award.objects.filter(submission__text=CUBE, kind="impostors")
    before, page = earned.get().points, f"submission/{Submission.objects.get(text=CUBE).pk}/change/"
    reviewer.send(page, review="rejected")
    drain(proved_cubes)
    assert [name for name, _ in board(nobody)] == ["bob"]
    reviewer.send(page, review="accepted")
    drain(proved_cubes)
    assert earned.get().points == before


@pytest.mark.parametrize("ruling", [{"assertions": []}, {"assertions": ["1"]}, {"review": "fine"}, {"note": "\0"}])
def test_a_malformed_decision_is_a_400(reviewer, ruling):
    assert reviewer.post("staff/decisions/", **{"assertions": [1], "review": "accepted"} | ruling).status_code == 400
