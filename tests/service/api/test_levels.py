import pytest

from games.models import Level
from games.services.levels import offering
from tests.support.service import CUBE, FIRST, LEVELS


def test_a_level_has_its_code_rows_facts_and_goal(cubes, nobody):
    level = nobody.get("levels/cubes/").json()
    (loop,) = level["loops"]
    assert (level["code"], level["goal"]) == ((LEVELS / "cubes.c").read_text(), "open")
    assert all(int(row["values"]["cube"]) == int(row["values"]["k"]) ** 3 for row in loop["rows"])
    assert 10 < len(loop["rows"]) < 100
    assert loop["facts"]


def test_a_level_shows_neither_the_answers_nor_waiting_assertions(cubes, ada, nobody):
    before = nobody.get("levels/cubes/").json()["loops"][0]
    answers = {fact["text"] for fact in cubes.data.facts if fact["detector"] == "algebra"}
    baseline = {fact["text"] for fact in cubes.data.facts if fact["detector"] in ("source", "daikon")}
    assert answers - baseline
    assert set(before["facts"]) <= baseline
    assert ada.play(cubes, CUBE)["verdict"] == "unproved"
    assert nobody.get("levels/cubes/").json()["loops"][0]["proved"] == []


@pytest.mark.parametrize("state", ["preparing", "draft", "failed"])
def test_players_see_only_levels_that_are_ready(cubes, ada, state):
    Level.objects.update(state=state)
    assert ada.get("levels/").json() == {"results": [], "next": None}
    assert ada.get("levels/cubes/").status_code == 404
    assert ada.post("levels/cubes/assertions/", text="k >= 0").status_code == 404


def test_a_draft_is_played_once_published(add_level, ada):
    draft = add_level(state="draft")
    assert ada.get("levels/cubes/").status_code == 404
    offering.publish(draft)
    assert ada.get("levels/cubes/").status_code == 200


def test_the_list_has_the_players_progress(proved_cubes, ada, nobody):
    points = ada.get("me/").json()["points"]
    (level,) = ada.get("levels/").json()["results"]
    assert level["progress"] == {
        "assertions": 1,
        "points": points,
        "beyond": 0,
        "proved": True,
        "skipped": False,
        "done": True,
    }
    assert nobody.get("levels/").json()["results"][0]["progress"] is None


def test_the_list_pages_in_a_fixed_number_of_queries(ada, django_assert_num_queries):
    Level.objects.bulk_create(Level(slug=f"level-{n}", state="ready", kind="table") for n in range(30))
    with django_assert_num_queries(2):
        first = ada.get("levels/", limit=20).json()
    second = ada.http.get(first["next"]).json()
    assert [each["slug"] for each in first["results"] + second["results"]] == [f"level-{n}" for n in range(30)]
    assert second["next"] is None


def test_a_refuted_level_shows_the_run_that_breaks_its_goal(add_level, nobody):
    add_level("broken.c")
    level = nobody.get("levels/broken/").json()
    assert (level["goal"], level["refutation"]["line"]) == ("refuted", 8)
    assert int(level["refutation"]["inputs"][0]["value"]) % 2 == 1


def test_a_level_with_hidden_source_gives_out_only_rows(add_level, ada):
    hidden = add_level(hide_source=True)
    assert ada.get("levels/cubes/").json()["loops"][0]["obligations"]["counterexample"] is None
    detectable, waiting = ada.play(hidden, "steps >= 0"), ada.play(hidden, CUBE)
    ada.play(hidden, FIRST)
    level = ada.get("levels/cubes/").json()
    assert (level["code"], level["goal_parts"], level["loops"][0]["facts"]) == (None, [], [])
    assert level["loops"][0]["rows"]
    assert (detectable["follows_from"], waiting["counterexample"]["branches"]) == ([], [])
    assert (level["goal"], ada.get("levels/cubes/proof/").status_code) == ("proved", 403)


def test_a_practice_level_pays_nothing_and_keeps_a_pool_for_each_player(add_level, ada, bob):
    lesson = add_level(practice=True)
    both = f"{CUBE} && {FIRST}"
    assert ada.play(lesson, both).items() >= {"verdict": "novel", "points": 0}.items()
    assert [each.get("levels/cubes/").json()["goal"] for each in (ada, bob)] == ["proved", "open"]
    assert bob.play(lesson, both)["verdict"] == "novel"
    assert [each["name"] for each in ada.get("levels/cubes/provers/").json()["results"]] == ["ada", "bob"]
    assert ada.get("leaderboard/").json()["results"] == []


def test_an_etag_holds_until_the_level_changes(cubes, ada, nobody):
    held = {"If-None-Match": nobody.get("levels/cubes/")["ETag"]}
    assert nobody.get("levels/cubes/", held).status_code == 304
    ada.play(cubes, FIRST)
    assert nobody.get("levels/cubes/", held).status_code == 200
