from games.models import Level
from games.services.levels import offering
from tests.support.service import CUBE, FIRST


def offered(client, **described):
    """The order in which these levels are offered to a player who skips each."""
    for slug, fields in described.items():
        Level.objects.create(**{"slug": slug, "state": "ready", "goal": "open", "difficulty": 1} | fields)
    order = []
    while level := offering.next_level(client.player):
        order.append(level.slug)
        assert client.post(f"levels/{level.slug}/skip/").status_code == 204
    return order


def test_the_tutorial_comes_first_then_what_no_machine_proves(ada):
    assert offered(
        ada,
        done_by_the_crowd={"goal": "proved"},
        hard={"difficulty": 4},
        solved={"machines_prove": True},
        unsolved={},
        second={"tutorial": 2, "practice": True},
        first={"tutorial": 1, "practice": True},
    ) == ["first", "second", "unsolved", "solved", "hard", "done_by_the_crowd"]


def test_levels_with_nothing_to_prove_are_never_offered(ada):
    assert offered(ada, easy={"baseline_proves": True}, wrong={"goal": "refuted"}, gone={"state": "retired"}) == []
    assert ada.get("levels/next/").status_code == 404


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
