from itertools import groupby

import pytest

from scoring.programs.form import Allocate, Choose
from scoring.programs.runs.interpreter import Interpreter
from scoring.programs.runs.sampling import sample_level
from tests.support.running import program_of

DIVISION = "void f(int x, int y) { assume(x >= 0 && y > 0); int q = 0, r = x; while (r >= y) { r -= y; q++; } }"
SEARCH = """/*@ requires 0 <= n && \\valid(a + (0..n-1));
    requires \\forall integer i, j; 0 <= i < j < n ==> a[i] <= a[j]; */
int find(int *a, int n, int key) { int i = 0; while (i < n && a[i] < key) i++; return i; }"""


def level_of(source, seed=0):
    return sample_level(program_of(source), "level", seed=seed)


def values(loop, name):
    return [row.state[loop.scope.positions[name]] for row in loop.rows]


def test_a_loop_gets_thousands_of_distinct_rows_from_shallow_to_deep():
    [loop] = level_of(DIVISION).loops
    assert 2_000 <= len(loop.rows) == len({row.state for row in loop.rows}) <= 3_000
    iterations = {row.iteration for row in loop.rows}
    assert (len(iterations) >= 100, max(iterations) >= 1_000) == (True, True)
    assert 0 in values(loop, "x")


def test_shown_rows_are_a_few_short_runs_from_their_start():
    [loop] = level_of(DIVISION).loops
    runs = [[row.iteration for row in rows] for _, rows in groupby(loop.rows[: loop.shown], lambda row: row.run)]
    assert (24 <= loop.shown <= 36, len(runs) >= 3) == (True, True)
    assert all(each == list(range(len(each))) for each in runs)


def test_a_seed_gives_one_level():
    first, again, other = (level_of(DIVISION, seed).loops[0].rows for seed in (3, 3, 4))
    assert first == again != other


@pytest.mark.parametrize("source", [DIVISION, SEARCH])
def test_every_row_is_reached_from_the_inputs_of_its_run(source):
    level = level_of(source)
    interpreter = Interpreter(level.program)
    sites = {each.label: at for at, each in enumerate(level.program.code) if isinstance(each, Choose | Allocate)}
    for row in level.loops[0].rows[::100]:
        script = {sites[label]: [value] for label, value in level.inputs[row.run]}
        replay = interpreter.run(script, steps=row.iteration + 1, keep=1)
        assert replay.rows[-1][1].state == row.state


def test_a_quantified_precondition_is_met_by_long_arrays():
    arrays = values(level_of(SEARCH).loops[0], "a")
    assert all(list(each) == sorted(each) for each in arrays)
    assert (len(set(arrays)) > 50, max(map(len, arrays)) >= 50) == (True, True)


@pytest.mark.parametrize(
    "precondition", ["x == 5 * y + 1000", "x > 70000 && x < 70010 && y == x", "x + y == 7777 && x - y == 1111"]
)
def test_a_narrow_precondition_is_met(precondition):
    [loop] = level_of(f"void f(int x, int y) {{ assume({precondition}); int i = 0; while (i < x) i++; }}").loops
    assert len(loop.rows) > 500


def test_the_solver_finds_a_branch_that_chance_misses():
    source = "void f(int x, int y) { int hit = 0; while (unknown()) if (3 * x == y + 70001 && y == 2 * x) hit = 1; }"
    assert 1 in values(level_of(source).loops[0], "hit")


def test_loops_on_unknown_go_on_for_long_and_lean_both_ways():
    [loop] = level_of("int main() { int x = 0; while (unknown()) if (unknown()) x++; else x--; }").loops
    assert (min(values(loop, "x")) < -50, max(values(loop, "x")) > 50) == (True, True)


def test_a_long_fixed_loop_is_run_to_its_end():
    first, second = level_of("int main() { int i = 0; while (i < 150000) i++; while (i > 149990) i--; }").loops
    assert (max(values(first, "i")), len(second.rows)) == (150_000, 11)


def test_huge_arrays_leave_few_rows():
    [loop] = level_of("int main() { int a[100000]; for (int i = 0; i < 100000; i++) a[i] = i; }").loops
    assert 3 <= len(loop.rows) <= 10


def test_a_loop_that_no_run_reaches_is_reported():
    level = level_of("void f(int n) { while (n > 0) n--;\nif (n > 0) while (n) n--; }")
    assert (bool(level.loops[0].rows), level.loops[1].rows) == (True, ())
    assert level.notices == ("No run reached loop 2, on line 2, so it is not served.",)


def test_only_an_unsafe_program_is_refuted():
    source = "void f(int n) { assume(n >= %d); int i = 0; while (i < n) i++; assert(i == n); }"
    assert level_of(source % 0).refutation is None
    assert level_of(source % -1).refutation.inputs == (("n", -1),)


def test_a_few_runs_with_huge_arrays_do_not_crowd_out_the_rest():
    source = """//@ requires 0 <= n <= 40000 && \\valid(a + (0 .. n-1));
    int f(int *a, int n) { int s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }"""
    [loop] = level_of(source).loops
    assert (len(loop.rows) > 1_000, max(values(loop, "n")) > 30_000) == (True, True)
