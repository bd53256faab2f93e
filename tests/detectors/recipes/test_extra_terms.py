import pytest

from scoring.detectors import recipes
from tests.support.detecting import implies, program, texts
from tests.support.pack import FOLDER

MARKS = """void f(int n, int throws) {
    assume(n >= 1);
    int *bin = calloc(n, sizeof(int));
    int t = 0, again = 0;
    for (; t < throws; t++) {
        int at = unknown();
        assume(0 <= at && at < n);
        %s
    }
    assert(%s);
}"""


@pytest.mark.parametrize(
    ("step", "goal", "fact"),
    [
        ("if (bin[at] > 0) again++; bin[at]++;", "again >= t - n", "count(k, 0, n, bin[k] == 0) == again - t + n"),
        ("bin[at] += unknown() ? 1 : -1;", "n > 1 || t != 3 || bin[0] != 0", "(t + sum(bin, 0, n)) % 2 == 0"),
    ],
)
def test_a_count_or_a_sum_is_tied_to_the_columns(step, goal, fact):
    assert fact in texts(recipes.detect, program(MARKS % (step, goal)))


def test_a_power_that_the_code_never_takes_is_tied_to_the_columns():
    source = """void f(int n) {
        int i = 0, a = 0, b = 1;
        for (; i < n; i++) { if (unknown()) { a = 2*a + 1; b = 2*b - 1; } else { a = 2*a - 1; b = 2*b + 1; } }
        assert(a + b != 24);
    }"""
    assert "pow(2, i) == a + b" in texts(recipes.detect, program(source))


@pytest.mark.parametrize(
    ("slug", "fact"),
    [
        ("ticket-machine", "2 * pow(2, depth) == next - \\old(next) + 1"),
        ("phone-tree", "people <= pow(2, \\result) - 1"),
        ("sawmill", "2 * \\result <= length * (length + 1) - 2"),
        ("recount", "2 * count(k, from, to, vote[k] == 0) == to - \\result - from"),
    ],
)
def test_an_exit_has_terms_with_old_values_bounds_and_both_ends_of_a_range(slug, fact):
    assert implies(recipes.detect, program((FOLDER / f"{slug}.c").read_text()), fact, loop=2)
