import hashlib
import os
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from scoring import budgets
from scoring.boards import exact, greedy, pack, process
from scoring.boards.generating import generated
from scoring.boards.layout import laid_out
from scoring.boards.problem import HARD, Problem, from_text
from scoring.boards.simplifying import simplified
from scoring.boards.solving import solved
from scoring.errors import Refusal
from tests.support.boards import PACK_FILE, bits, least_cost, random_source, source_of
from tests.support.tools import slow


def test_solving_agrees_with_brute_force_through_simplifying_splitting_and_mapping_back():
    refused = searched = 0
    for seed in range(250):
        source = random_source(seed)
        least = least_cost(source.problem)
        if least is None:
            refused += 1
            with pytest.raises(Refusal, match="hard clauses cannot all hold"):
                solved(source, 60)
            continue
        result = solved(source, 60)
        assert (result.optimal, source.problem.tab(result.search)) == (True, (0, least)), seed
        searched += len(simplified(source.problem)[1]) > 0
    assert refused > 10 and searched > 50


def test_a_contradiction_is_refused_with_the_lines_that_make_it():
    source = source_of(3, ([1], HARD), ([3], HARD), ([-1, 2], HARD), ([2, 3], 4), ([-2], HARD))
    with pytest.raises(Refusal, match="those on lines 1, 3, 5 contradict"):
        solved(source, 5)


@slow
def test_a_part_that_is_solved_is_settled_and_starts_at_its_optimum_while_a_hard_one_is_searched():
    hard, easy = generated(1500, 1).problem, generated(30, 1).problem
    moved = [([each + 1500 * np.sign(each) for each in literals], weight) for literals, weight in easy.listed()]
    source = source_of(1530, *hard.listed(), *moved)
    result = solved(source, 2.5)
    assert not result.optimal and result.settled[1500:].all() and result.settled[:1500].mean() < 0.2
    assert easy.tab(result.greedy[1500:]) == easy.tab(solved(generated(30, 1), 60).search)
    assert source.problem.tab(result.search) < source.problem.tab(result.greedy)


def test_no_single_flip_improves_on_greedy():
    problem = generated(200, 3).problem
    values = greedy.descended(problem, greedy.feasible(problem))
    assert problem.tab(values).hard == 0
    assert all(problem.tab(values ^ flip) >= problem.tab(values) for flip in np.eye(200, dtype=bool))


def test_a_solver_that_never_comes_back_is_killed_and_the_next_job_runs():
    holes = range(14)
    somewhere = [([pigeon * 14 + hole + 1 for hole in holes], HARD) for pigeon in range(15)]
    apart = [([-a * 14 - hole - 1, -b * 14 - hole - 1], HARD) for hole in holes for a in range(15) for b in range(a)]
    pigeons, started = Problem.of(210, somewhere + apart), budgets.spent()
    assert process.run(exact.optimum, pigeons, np.zeros(210, bool), seconds=0.05) is None
    assert budgets.spent() - started >= 0.05
    assert process.run(exact.optimum, Problem.of(1, [([1], 2), ([-1], 1)]), bits("0"), seconds=5).values.tolist() == [1]


def test_the_solvers_process_gives_way_to_others_and_ends_when_asked():
    with process.ended_afterwards():
        process.run(exact.optimum, Problem.of(1, [([1], 2)]), bits("0"), seconds=5)
        child = process._idle[-1].process
        assert os.getpriority(os.PRIO_PROCESS, child.pid) == min(os.nice(0) + process.NICENESS, 19)
    assert child.poll() is not None


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_new_solvers_process_has_loaded_its_libraries_before_a_strokes_time_starts():
    with closing(process._Child()) as child:
        loaded = Path(f"/proc/{child.process.pid}/maps").read_text()
    assert [each for each in ("numpy/random", "pysolvers", "rustworkx") if each not in loaded] == []


def test_a_layout_puts_a_clauses_variables_near_each_other_and_no_two_in_one_place():
    for count in (150, 1200):
        problem = generated(count, 1).problem
        places = laid_out(source_of(count, *problem.listed()), np.zeros(count, bool), np.ones(count, bool))
        pairs = problem.only(np.flatnonzero(problem.widths == 2)).variable_of.reshape(-1, 2)
        linked = np.hypot(*(places[pairs[:, 0]] - places[pairs[:, 1]]).T).mean()
        assert linked < np.hypot(*(places[pairs[:, 0]] - places[pairs[::-1, 1]]).T).mean() / 2.5
        assert len(np.unique(places.round(2), axis=0)) == count


def test_the_pack_has_five_lessons_and_twelve_boards_from_500_to_20000_variables():
    recipes = pack.read_recipes(PACK_FILE).values()
    sizes = [each["variables"] for each in recipes if "lesson" not in each]
    assert [each["lesson"] for each in recipes if "lesson" in each] == [1, 2, 3, 4, 5]
    assert (len(sizes), min(sizes), max(sizes)) == (12, 500, 20_000)


def test_the_first_lessons_have_no_solver_and_the_third_needs_a_step_downhill():
    first = [each for each in pack.read_recipes(PACK_FILE).values() if "start" in each]
    assert len(first) == 3 and not {"exact", "search"} & {brush for each in first for brush in each["brushes"]}
    for recipe in first:
        problem = pack.source_of(recipe).problem
        start = from_text(recipe["start"], problem.variables)
        assert problem.tab(start).hard == 0 and problem.tab(start).cost > least_cost(problem)
    assert all(problem.tab(start ^ flip) > problem.tab(start) for flip in np.eye(len(start), dtype=bool))


def test_a_seed_gives_the_board_that_it_always_has():
    assert hashlib.sha256(repr(generated(500, 1).problem.listed()).encode()).hexdigest()[:16] == "603fde1aad8470e4"
