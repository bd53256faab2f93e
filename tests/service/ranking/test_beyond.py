"""`beyond` is given wherever `points` is, and levels say what is left of both."""

from unittest.mock import patch

import pytest

from games.models import Award, Submission
from games.services.play import pools, rescoring
from scoring.assertions.fitting import read
from scoring.detectors.protocol import Finding
from scoring.detectors.registry import DETECTORS, Registration
from tests.support.service import CUBE, FIRST, LEVELS, drain, reject
from tests.support.staff import csv_rows, json_rows
from tests.support.tools import slow

MEASURES = ("points", "beyond")


@pytest.fixture
def unsolved(add_level, tmp_path):
    """The cubes level with one weak machine past the baseline, so that a part of its points is beyond."""

    def bound(scene):
        yield Finding(1, read("first >= 1 + 3*k*k", scene.level.loop(1).scope))

    path = tmp_path / "cubes.c"
    path.write_text((LEVELS / "cubes.c").read_text() + "// Prepared apart from the usual one.\n")
    machines = {name: DETECTORS[name] for name in ("source", "daikon")} | {"algebra": Registration(bound, weight=1)}
    with patch.dict(DETECTORS, machines, clear=True):
        return add_level(path)


def both(shown):
    return tuple(int(shown[name]) for name in MEASURES)


def left(client):
    (listed,), whole = client.get("levels/").json()["results"], client.get("levels/cubes/").json()
    assert (listed["points_left"], listed["beyond_left"]) == (whole["points_left"], whole["beyond_left"])
    return listed["points_left"], listed["beyond_left"]


@slow
def test_every_place_that_gives_points_gives_beyond(unsolved, ada, boss):
    played = ada.play(unsolved, f"{CUBE} && {FIRST}")
    assert 0 < played["beyond"] < played["points"]
    profile = ada.get("players/ada/").json()
    places = [
        ada.get("me/").json(),
        profile,
        *profile["assertions"],
        ada.get("levels/cubes/").json()["progress"],
        *ada.get("assertions/").json()["results"],
        *ada.get("leaderboard/").json()["results"],
        *ada.get("leaderboard/", points="beyond", level="cubes").json()["results"],
        *boss.get("staff/assertions/").json()["results"],
        *csv_rows(boss.get("staff/exports/assertions.csv")),
        *json_rows(boss.get("staff/exports/leaderboard.jsonl", points="beyond")),
        *csv_rows(boss.open("export/", file="leaderboard.csv", points="beyond")),
        vars(boss.open("dashboard/").context["figures"]),
        vars(boss.open("player/", q="ada").context["cl"].result_list[0]),
    ]
    assert [both(each) for each in places] == [both(played)] * 13
    assert f"<dd>{played['beyond']}</dd>" in boss.read(f"submission/{played['id']}/change/")


def test_what_a_player_earns_is_no_longer_left(unsolved, ada, nobody):
    before = left(nobody)
    earned = both(ada.play(unsolved, FIRST))
    assert earned[0] > 0
    assert left(nobody) == left(ada) == (before[0] - earned[0], before[1] - earned[1])


def test_a_practice_level_has_nothing_left_to_earn(add_level, ada, nobody):
    ada.play(add_level(practice=True), "k == k")
    assert left(nobody) == left(ada) == (0, 0)


def test_a_rejection_takes_back_the_beyond_points(unsolved, ada, bob):
    played = ada.play(unsolved, f"{CUBE} && {FIRST}")
    reject(Submission.objects.all(), bob.player)
    drain(unsolved)
    assert (played["beyond"] > 0, both(ada.assertion(played["id"]))) == (True, (0, 0))
    assert ada.get("leaderboard/", points="beyond").json()["results"] == []


def test_a_rescore_stores_a_change_of_beyond_alone(unsolved, ada):
    played = ada.play(unsolved, f"{CUBE} && {FIRST}")
    for model in (Award, Submission):
        model.objects.update(beyond=0)
    rescoring.rescore(unsolved, pools.puzzle_of(unsolved).weights)
    assert both(ada.assertion(played["id"])) == both(ada.get("me/").json()) == both(played)


def test_a_player_with_only_what_machines_find_is_not_ranked_beyond(proved_cubes, nobody):
    assert [len(nobody.get("leaderboard/", points=each).json()["results"]) for each in MEASURES] == [2, 0]


def test_a_leaderboard_of_an_unknown_measure_is_refused(nobody):
    assert list(nobody.get("leaderboard/", points="most").json()["fields"]) == ["points"]
