import pytest

from games.models import Award, Credit, LevelData, Pool
from games.services.play import rescoring
from tests.support.service import AREA, CUBE, FIRST, Client


@pytest.fixture
def cyd(db):
    return Client("cyd")


def public_record(client):
    shown = client.get("levels/cubes/").json()
    return shown, [*Award.objects.values()], [*Credit.objects.values()], client.get("me/").json()


@pytest.mark.parametrize("stored", [True, False])
def test_a_rehearsal_begins_with_the_answers_hidden(proved_cubes, cyd, nobody, stored):
    if not stored:
        LevelData.objects.update(opening=None)
    for client in (cyd, nobody):
        answer = client.get("levels/cubes/", rehearsal=True)
        level = answer.json()
        assert (level["goal"], level["practice"], level["points_left"], level["provers"]) == ("open", True, 0, [])
        assert "k * k" not in answer.text
        assert client.get("levels/cubes/proof/", rehearsal=True).status_code == 404
    assert "k * k" in nobody.get("levels/cubes/").text


def test_a_rehearsal_is_proved_afresh_and_changes_nothing_else(proved_cubes, cyd, ada):
    before = public_record(cyd)
    assert cyd.play(proved_cubes, CUBE, rehearsal=True)["verdict"] == "unproved"
    played = cyd.play(proved_cubes, FIRST, rehearsal=True)
    assert (played["verdict"], played["points"], played["rehearsal"]) == ("novel", 0, True)
    rescoring.rescore(proved_cubes)

    assert [each.get("levels/cubes/", rehearsal=True).json()["goal"] for each in (cyd, ada)] == ["proved", "open"]
    proof = cyd.get("levels/cubes/proof/", rehearsal=True).text
    assert ("cyd" in proof, "bob" in proof, "cyd" in cyd.get("levels/cubes/proof/").text) == (True, False, False)
    assert public_record(cyd) == before
    assert cyd.play(proved_cubes, FIRST)["verdict"] == "duplicate"
    assert [len(cyd.get("assertions/", rehearsal=each).json()["results"]) for each in (True, False)] == [2, 1]


def test_only_a_solved_level_can_be_rehearsed(cubes, squares, ada):
    for level, text in ((cubes, CUBE), (squares, AREA)):
        assert ada.get(f"levels/{level.slug}/").json()["can_rehearse"] is False
        assert ada.get(f"levels/{level.slug}/", rehearsal=True).status_code == 409
        assert ada.post(f"levels/{level.slug}/assertions/", text=text, rehearsal=True).status_code == 409
    assert not Pool.objects.filter(rehearsal=True).exists()


def test_a_rehearsal_is_never_within_a_cohort(proved_cubes, boss, cyd):
    made = boss.post("staff/cohorts/", slug="class", name="Class", pools="own", levels=["cubes"]).json()
    cyd.post("cohorts/join/", code=made["code"])
    assert cyd.post("levels/cubes/assertions/", text=CUBE, rehearsal=True, cohort="class").status_code == 400
    assert cyd.get("levels/cubes/", rehearsal=True, cohort="class").status_code == 400
