from games.models import Level, Pool
from games.services.levels import offering
from tests.support.service import CUBE, FIRST


def offered(client, **described):
    """The order in which these levels are offered to a player who skips each."""
    for slug, fields in described.items():
        left = fields.pop("left", 0)
        level = Level.objects.create(**{"slug": slug, "state": "ready", "goal": "open", "difficulty": 1} | fields)
        Pool.objects.create(level=level, goal=level.goal, points_left=left, **level.pool_rules)
    order = []
    while level := offering.next_level(client.player):
        order.append(level.slug)
        assert client.post(f"levels/{level.slug}/skip/").status_code == 204
    return order


def test_the_tutorial_comes_first_then_what_no_machine_proves(ada):
    assert offered(
        ada,
        done_by_the_crowd={"goal": "proved", "left": 485},
        for_practice={"practice": True},
        hard={"difficulty": 4},
        solved={"machines_prove": True},
        unsolved={},
        second={"tutorial": 2, "practice": True},
        first={"tutorial": 1, "practice": True},
    ) == ["first", "second", "unsolved", "solved", "hard", "done_by_the_crowd", "for_practice"]


def test_a_settled_level_is_offered_only_while_it_pays(ada):
    assert ada.get("levels/next/").json()["detail"] == "No level is ready yet."
    easy = {"goal": "proved", "baseline_proves": True}
    empty = {"easy": easy, "taken": {"goal": "proved"}, "wrong": {"goal": "refuted"}, "table": {"goal": "none"}}
    assert offered(ada, gone={"state": "retired"}, **empty) == []
    assert "No level has points left" in ada.get("levels/next/").json()["detail"]
    assert offered(ada, paying=easy | {"left": 485}) == ["paying"]
    assert "You have skipped" in ada.get("levels/next/").json()["detail"]


def test_a_players_difficulty_follows_the_levels_they_have_scored_on(proved_cubes, ada):
    assert offered(ada, easy={}, alike={"difficulty": proved_cubes.difficulty}) == ["alike", "easy"]


def test_a_lesson_is_offered_until_the_player_has_proved_it(add_level, ada, nobody):
    lesson = add_level(practice=True, tutorial=1)
    ada.play(lesson, CUBE)
    assert ada.get("levels/next/").json()["slug"] == "cubes"
    ada.play(lesson, FIRST)
    assert (ada.get("levels/next/").status_code, nobody.get("levels/next/").status_code) == (404, 200)


def test_a_skip_is_the_players_own_and_may_be_repeated(cubes, ada, bob):
    assert [ada.post("levels/cubes/skip/").status_code for _ in range(2)] == [204, 204]
    assert (ada.get("levels/next/").status_code, bob.get("levels/next/").status_code) == (404, 200)


def test_a_skip_is_undone_by_asking_or_by_playing(cubes, ada):
    for undo in (lambda: ada.delete("levels/cubes/skip/"), lambda: ada.submit(cubes, "k >= 0")):
        ada.post("levels/cubes/skip/")
        undo()
        assert ada.get("levels/next/").json()["progress"]["skipped"] is False


def test_a_lesson_is_done_once_its_hint_is_followed(add_level, ada, bob):
    lesson = add_level(practice=True, tutorial=1, hint="Type `1: k > 0`.")
    ada.play(lesson, "1: k>0")
    bob.play(lesson, "k == k")
    assert [each.get("levels/").json()["results"][0]["progress"]["done"] for each in (ada, bob)] == [True, False]
    assert [each.get("levels/next/").status_code for each in (ada, bob)] == [404, 200]
