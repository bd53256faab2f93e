"""Brushes, merging and points."""

import random
from itertools import pairwise, product

import numpy as np
import pytest

from scoring import budgets
from scoring.boards import checking, greedy
from scoring.boards.brushes.registry import BRUSHES, painted
from scoring.boards.checking import checked
from scoring.boards.generating import generated
from scoring.boards.points import MOST_BEYOND, Tariff
from scoring.boards.problem import HARD, Problem, as_text, from_text
from tests.support.boards import bits, random_source

pytestmark = pytest.mark.usefixtures("patient_brushes")

# Two pairs that each want to agree, and would rather be true.
PAIRS = Problem.of(4, [([1, -2], 5), ([-1, 2], 5), ([1], 1), ([3, -4], 5), ([-3, 4], 5), ([3], 2)])


def test_the_exact_brush_is_optimal_on_its_variables_and_leaves_the_others():
    for seed in range(80):
        problem, chance = random_source(seed).problem, np.random.default_rng(seed)
        values, chosen = chance.random(problem.variables) < 0.5, chance.permutation(problem.variables)[:6]
        tabs = []
        for choice in product([False, True], repeat=len(chosen)):
            tried = values.copy()
            tried[chosen] = choice
            tabs.append(problem.tab(tried))
        stroke = painted(problem, values, chosen, BRUSHES["exact"])
        assert not stroke.timed_out and (np.delete(stroke.values, chosen) == np.delete(values, chosen)).all()
        assert problem.tab(stroke.values) == (min(tabs) if stroke.optimal else problem.tab(values)), seed
        assert stroke.optimal or min(tabs).hard


def test_the_exact_brush_says_when_it_ran_out_of_time_and_makes_nothing_worse(monkeypatch):
    monkeypatch.setattr(budgets, "EXACT_STROKE", 0.01)
    problem = generated(600, 1).problem
    values = greedy.feasible(problem)
    stroke = painted(problem, values, np.arange(600), BRUSHES["exact"])
    assert stroke.timed_out and not stroke.optimal and problem.tab(stroke.values) <= problem.tab(values)


def test_the_search_brush_gets_over_a_hill_and_never_makes_things_worse(monkeypatch):
    assert as_text(painted(PAIRS, bits("0000"), np.arange(2), BRUSHES["search"]).values) == "1100"
    monkeypatch.setattr(budgets, "SEARCH_STROKE", 0.01)
    for seed in range(30):
        problem = random_source(seed).problem
        values = np.zeros(problem.variables, bool)
        stroke = painted(problem, values, np.arange(problem.variables), BRUSHES["search"])
        assert problem.tab(stroke.values) <= problem.tab(values)


@pytest.mark.parametrize(("brush", "after"), [("true", "1110"), ("false", "0010")])
def test_a_setting_brush_sets_whatever_it_costs(brush, after):
    assert as_text(painted(PAIRS, bits("1010"), np.arange(2), BRUSHES[brush]).values) == after


def test_a_solution_from_an_older_best_is_merged_where_its_changes_are_independent():
    result = checked(PAIRS, bits("0011"), 1, bits("1100"))
    assert (result.tab.cost, as_text(result.best), result.best_cost, result.mixed) == (2, "1111", 0, True)


def test_a_check_never_loses_either_assignments_merit_and_its_cost_is_the_true_one():
    for seed in range(300):
        problem, chance = random_source(seed).problem, np.random.default_rng(seed)
        best, offered = chance.random((2, problem.variables)) < 0.5
        if not problem.tab(best).hard:
            result = checked(problem, best, problem.tab(best).cost, offered)
            assert problem.tab(result.best) == (0, result.best_cost) <= min(problem.tab(best), problem.tab(offered))


def test_a_solution_that_breaks_a_hard_clause_changes_nothing_however_cheap():
    problem = Problem.of(2, [([-1], HARD), ([1], 9), ([2], 1)])
    result = checked(problem, bits("00"), 10, bits("11"))
    assert (result.tab, as_text(result.best), result.best_cost) == ((1, 0), "00", 10)


def test_a_solution_that_differs_in_too_much_is_taken_or_left_whole(monkeypatch):
    monkeypatch.setattr(checking, "MOST_MERGED", 3)
    assert checked(PAIRS, bits("0011"), 1, bits("1100")).best_cost == 1
    assert checked(PAIRS, bits("1100"), 2, bits("0011")).best_cost == 1


def test_the_way_to_searchs_cost_earns_500_and_past_it_five_times_the_rate():
    tariff = Tariff(greedy=300, search=200)
    assert [tariff.at(cost) for cost in (310, 300, 250, 200, 190)] == [(0, 0), (0, 0), (250, 0), (500, 0), (750, 250)]


def test_small_steps_earn_what_one_big_step_does():
    tariff = Tariff(greedy=9000, search=2345)
    costs = [9000, *sorted(random.Random(1).sample(range(1001, 9000), 3000), reverse=True), 1000]
    steps = [tariff.between(before, after) for before, after in pairwise(costs)]
    assert tuple(map(sum, zip(*steps, strict=True))) == tariff.at(1000)


def test_points_are_bounded_where_the_machines_tie_or_nearly_do():
    assert Tariff(40, 40).at(40) == (0, 0)
    assert Tariff(40, 40).at(0) == (2500, 2500)
    assert Tariff(2**60 + 1, 2**60).at(0).beyond == MOST_BEYOND


@pytest.mark.parametrize(
    ("text", "words"), [("01", "has 2 characters"), ("012", "character 3"), ("0é1", "character 2")]
)
def test_an_assignment_that_does_not_fit_is_refused(text, words):
    with pytest.raises(ValueError, match=words):
        from_text(text, 3)
