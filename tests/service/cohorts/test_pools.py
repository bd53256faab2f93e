import io

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from games.models import Award, Level, LevelData, Pool, Submission
from games.services.levels import proofs
from games.services.play import rescoring, reviewing, weights
from tests.support.cohorts import BOTH, Student, add_cohort, board
from tests.support.service import AREA, CUBE, FIRST, SQUARES, accept, drain, drain_background, machines_at, reject


def public_face(client):
    routes = "levels/", "levels/cubes/", "levels/cubes/provers/", "levels/cubes/proof/", "levels/next/", "me/"
    routes += "leaderboard/", "leaderboard/?level=cubes", "players/sam/", "assertions/"
    return {route: client.get(route).content for route in routes}


def test_in_own_pools_each_member_earns_a_level_in_full_after_the_public_has_solved_it(proved_cubes, boss):
    cohort = add_cohort(boss, proved_cubes)
    sam, tia = Student("sam", cohort), Student("tia", cohort)
    first = sam.play(proved_cubes, BOTH)
    fresh = tia.within("levels/cubes/").json()
    assert (fresh["goal"], fresh["loops"][0]["proved"], fresh["proof_available"]) == ("open", [], False)
    assert fresh["points_left"] >= first["points"] > 0
    assert tia.within("levels/cubes/proof/").status_code == 404
    assert tia.play(proved_cubes, BOTH)["points"] == first["points"]
    assert board(sam, cohort="class") == [("sam", first["points"]), ("tia", first["points"])]
    assert "tia" in tia.within("levels/cubes/proof/").text


def test_a_cohorts_pool_is_shared_by_its_members_and_by_no_other_cohort(cubes, boss):
    one, other = (add_cohort(boss, cubes, slug=slug, pools="cohort") for slug in ("one", "other"))
    sam, tia, uma = Student("sam", one), Student("tia", one), Student("uma", other)
    verdicts = [each.play(cubes, BOTH)["verdict"] for each in (sam, tia, uma)]
    assert verdicts == ["novel", "duplicate", "novel"]
    assert [each["name"] for each in tia.within("levels/cubes/").json()["provers"]] == ["sam"]
    assert [name for name, _ in board(uma, cohort="other")] == ["uma"]


@pytest.mark.parametrize("pools", ["own", "cohort"])
def test_play_in_a_cohorts_pools_changes_nothing_public(cubes, boss, nobody, pools):
    sam = Student("sam", add_cohort(boss, cubes, pools=pools))
    before = public_face(sam), public_face(nobody)
    broken = sam.play(cubes, "k <= 5")
    assert sam.play(cubes, BOTH)["points"] > 0
    assert (public_face(sam), public_face(nobody)) == before
    asked = {"text": "k >= 0", "counterexamples": [broken["id"]]}
    assert sam.post("levels/cubes/preview/", **asked).json()["counterexamples"] == []
    assert len(sam.post("levels/cubes/preview/", **asked, cohort="class").json()["counterexamples"]) == 1


def test_points_in_the_public_pool_count_on_both_leaderboards_if_played_within_the_cohort(cubes, add_level, boss, ada):
    other = add_level(slug="other")
    sam = Student("sam", add_cohort(boss, cubes, other, pools="public"))
    inside, outside = sam.play(cubes, BOTH)["points"], sam.play(other, BOTH, cohort=None)["points"]
    assert (board(ada), board(sam, cohort="class")) == ([("sam", inside + outside)], [("sam", inside)])
    assert ada.play(cubes, BOTH)["verdict"] == "duplicate"


def test_a_practice_level_pays_in_a_cohort_but_a_lesson_does_not(add_level, boss):
    drill, lesson = add_level(practice=True), add_level(slug="lesson", practice=True, tutorial=1)
    cohort = add_cohort(boss, drill, lesson, pools="cohort")
    sam, tia = Student("sam", cohort), Student("tia", cohort)
    assert sam.play(drill, BOTH)["points"] > 0
    played = [each.play(lesson, BOTH) for each in (sam, tia)]
    assert [(each["verdict"], each["points"]) for each in played] == [("novel", 0)] * 2
    assert [each["practice"] for each in sam.within("levels/").json()["results"]] == [False, True]


def test_a_private_level_is_there_only_within_its_cohorts(add_level, boss):
    level = add_level(private=True)
    sam, uma = Student("sam", add_cohort(boss, level)), Student("uma", add_cohort(boss, slug="other"))
    assert sam.play(level, BOTH)["points"] > 0
    assert sam.get("levels/").json()["results"] == []
    refused = [sam.get("levels/cubes/"), sam.get("leaderboard/", level="cubes"), uma.within("levels/cubes/")]
    refused += [sam.post(f"levels/cubes/{route}/", text="k > 0") for route in ("assertions", "preview", "skip")]
    assert {each.status_code for each in [*refused, uma.attempt(level)]} == {404}


def test_a_level_that_is_imported_as_private_stays_so_when_it_is_imported_again(nobody, tmp_path):
    table = tmp_path / "squares.csv"
    table.write_text(SQUARES)
    for flags in (["--private"], []):
        call_command("import_levels", table, "--jobs", "1", *flags, stdout=io.StringIO())
        assert (Level.objects.get().state, nobody.get("levels/squares/").status_code) == ("ready", 404)


def test_a_cohort_is_offered_a_level_that_the_baseline_proves(cubes, boss):
    rescoring.rescore(cubes, weights.with_changes({"algebra": 0}))
    sam = Student("sam", add_cohort(boss, cubes))
    assert sam.get("levels/next/").status_code == 404
    assert sam.within("levels/next/").json()["slug"] == "cubes"


@pytest.mark.parametrize("pools", ["own", "cohort"])
def test_rescoring_reprices_a_cohorts_pools_and_leaves_the_public_goal_open(cubes, boss, pools):
    cohort = add_cohort(boss, cubes, pools=pools)
    sam, tia = Student("sam", cohort), Student("tia", add_cohort(boss, cubes, slug="idle"))
    earned, left = sam.play(cubes, BOTH)["points"], tia.within("levels/cubes/").json()["points_left"]
    report = rescoring.rescore(cubes, machines_at(2))
    assert report.goal == ("open", "open")
    assert board(sam, cohort="class")[0][1] > earned
    assert (board(sam), sam.within("levels/cubes/").json()["progress"]["proved"]) == ([], True)
    late = Student("uma", add_cohort(boss, cubes, slug="late"))
    assert len({each.within("levels/cubes/").json()["points_left"] for each in (tia, late)} - {left}) == 1


def test_an_accepted_assertion_pays_on_its_cohorts_leaderboard(squares, boss):
    sam = Student("sam", add_cohort(boss, squares))
    sam.play(squares, AREA)
    accept(reviewing.needing_review(), boss.player)
    drain(squares)
    assert (board(sam), board(sam, cohort="class")) == ([], [("sam", Award.objects.get().points)])
    reject(Submission.objects.all(), boss.player)
    drain(squares)
    assert board(sam, cohort="class") == []


def test_the_best_proof_of_a_level_may_be_a_cohorts(cubes, boss, ada):
    assert proofs.best_proof(cubes) is None
    sam = Student("sam", add_cohort(boss, cubes))
    sam.play(cubes, BOTH)
    assert proofs.best_proof(cubes).player == sam.player
    ada.play(cubes, f"{CUBE} + 0*k"), ada.play(cubes, f"{FIRST} + 0*k")
    assert Pool.objects.filter(goal="proved").count() == 2
    assert proofs.best_proof(cubes).player == sam.player


def test_a_level_that_a_release_prepared_gets_its_opening_from_a_worker(proved_cubes, boss):
    expected = Student("tia", add_cohort(boss, proved_cubes, slug="new")).within("levels/cubes/").json()
    LevelData.objects.update(opening=None)
    sam = Student("sam", add_cohort(boss, proved_cubes))
    meanwhile = sam.within("levels/cubes/").json()
    assert (meanwhile["goal"], meanwhile["loops"][0]["proved"]) == ("open", [])
    drain_background()
    shown = sam.within("levels/cubes/").json()
    assert (shown["points_left"], shown["loops"][0]["facts"]) == (
        expected["points_left"],
        expected["loops"][0]["facts"],
    )


def test_a_submission_outside_a_cohort_reads_none_of_their_tables(cubes, boss):
    sam = Student("sam", add_cohort(boss, cubes))
    with CaptureQueriesContext(connection) as made:
        sam.submit(cubes, BOTH, cohort=None)
    tables = "games_cohort", "games_member", "games_assignment", "games_visit"
    assert not [each["sql"] for each in made if any(table in each["sql"] for table in tables)]
