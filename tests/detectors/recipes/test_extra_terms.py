import pytest

from scoring.detectors import recipes
from tests.support.detecting import program, texts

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
