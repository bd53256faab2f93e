from functools import cache

import pytest

from scoring import engine
from tests.support.pack import FOLDER
from tests.support.play import LAYER, STONES, play
from tests.support.tools import slow

pytestmark = slow

SOLUTION = "2*rope == (pull % 2 == 0 ? -1 : 1) * pull*(pull + 1) && pull <= 2*rounds"
EVEN, ODD = "pull % 2 == 0 ==> 2*rope == -pull*(pull + 1)", "pull % 2 == 1 ==> 2*rope == pull*(pull + 1)"
GOAL_AT_THE_END = "(pull < 2*rounds) || (rope == -rounds*(2*rounds+1))"


@cache
def tug_of_war():
    return engine.prepare(engine.load_levels(FOLDER / "tug-of-war.c")[0], only=("source", "daikon"))


def points(*texts):
    return [each.points for each in play(tug_of_war(), *texts)]


@pytest.mark.parametrize(
    "planted",
    [
        GOAL_AT_THE_END,
        f"{GOAL_AT_THE_END} && pull >= 0",
        "pull < rounds || 2*rope == (pull % 2 == 0 ? -1 : 1) * pull*(pull + 1)",
        "pull % 2 == 0 ==> 2*rope >= -pull*(pull + 1)",
    ],
)
def test_a_weak_assertion_that_waited_takes_nothing_from_the_solver(planted):
    [alone] = points(SOLUTION)
    planter, solver = play(tug_of_war(), planted, SOLUTION)
    assert (planter.verdict, planter.proved, planter.points, solver.points) == ("duplicate", True, 0, alone)
    assert solver.match.game.proof()[1] == [2]


def test_a_planted_part_earns_nothing_however_it_is_joined_to_a_real_one():
    bound, weak = "pull <= 2*rounds", "pull % 2 == 0 ==> 2*rope >= -pull*(pull + 1)"
    assert points(f"!(!({weak}) || !({bound}))", SOLUTION) == points(f"({weak}) && {bound}", SOLUTION)


def test_nor_from_those_who_solve_it_between_them():
    texts = ["pull <= 2*rounds", EVEN, ODD]
    planter, *solvers = points(GOAL_AT_THE_END, *texts)
    assert planter == 0
    assert sum(solvers) >= sum(points(*texts))


def test_two_halves_that_need_each_other_are_both_paid():
    assert all(points(EVEN, ODD))


@pytest.mark.parametrize(
    "later",
    [
        LAYER,
        f"{LAYER} && {STONES}",
        f"!(!({LAYER}) || !({STONES}))",
        f"n < 0 || {LAYER} && {STONES}",
        f"({LAYER}) ? ({STONES}) : n < 0",
        f"({LAYER}) + ({STONES}) == 2",
    ],
)
def test_a_real_lemma_that_waited_is_paid_even_if_the_newcomer_repeats_it(later):
    lemma, _ = play("pyramid", STONES, later)
    assert (lemma.verdict, lemma.points > 0) == ("novel", True)
