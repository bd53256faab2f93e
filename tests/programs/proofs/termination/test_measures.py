import pytest

from tests.support.termination import COUNTING, CUBE, WAITING, checked, standing

NESTED = "void f(int n) { for (int i = 0; i < n; i++) for (int j = i; j > 0; j--) ; }"
PUSHED = "void f(int n) { int i = 0; while (i < n) { while (unknown()) i--; i++; } }"
PULLED = "void f(int n) { int i = 0; while (i < n) { while (i < n && unknown()) i++; i++; } }"
BREAKING = "void f(int x) { while (1) { x--; if (x < 0) { x = 100; break; } } }"
GOTO = "void f(int x) { again: x -= 2; if (x > 0) goto again; }"
TWICE = """
    void down(int x, int step) { while (x > 0) x -= step; }
    int main() { down(unknown(), 1); down(unknown(), %d); }"""
WRAPPING = "void f(unsigned x) { while (x != 0) x++; }"
FRESH = "void f(int x, int y) { while (x > 0 && y > 0) { if (unknown()) { x--; y = unknown(); } else y--; } }"
ARRAY = "void f(int a[], int n) { int i = 0; while (a[i] != n) i++; }"


@pytest.mark.parametrize(
    ("source", "lines", "expected"),
    [
        (COUNTING, ["decreases n - i"], "proved"),
        (COUNTING, ["loop variant n - i - 1;"], "proved"),
        (COUNTING, ["decreases n - i - 2"], "false"),
        (COUNTING, ["decreases n"], "false"),
        (COUNTING, ["decreases n, n - i"], "proved"),
        (COUNTING, ["decreases -1, n - i"], "proved"),
        (COUNTING, ["decreases i, n - i"], "false"),
        (COUNTING, ["decreases -i, n - i"], "false"),
        (COUNTING, ["decreases n - i + 0 / (n - i)"], "false"),
        (COUNTING, ["decreases n - i, 1 / 0"], "proved"),
        (WAITING, ["decreases n - i"], "unproved"),
        (WAITING, [CUBE, "decreases n - i"], "proved"),
        (NESTED, ["2: decreases j"], "proved"),
        (NESTED, ["1: decreases n - i"], "proved"),
        (NESTED, ["2: decreases n - i"], "false"),
        (PUSHED, ["decreases n - i"], "false"),
        (PULLED, ["decreases n - i"], "unproved"),
        (PULLED, [r"2: i >= \at(i, LoopEntry)", "decreases n - i"], "proved"),
        (BREAKING, ["decreases x"], "proved"),
        (GOTO, ["decreases x"], "proved"),
        (GOTO, ["decreases x - 4"], "false"),
        (TWICE % 2, ["decreases x"], "proved"),
        (TWICE % 0, ["decreases x"], "false"),
        (WRAPPING, ["decreases UINT_MAX - x"], "false"),
        (WRAPPING, ["decreases (unsigned) -x"], "proved"),
        ("void f(unsigned x) { while (x >= 0) x--; }", ["decreases x"], "false"),
        (FRESH, ["decreases x, y"], "proved"),
        (FRESH, ["decreases y, x"], "false"),
        (FRESH, ["decreases x + y"], "false"),
        (ARRAY, ["decreases len(a) - i"], "proved"),
    ],
)
def test_a_measure_is_proved_only_if_every_pass_that_returns_lowers_it(source, lines, expected):
    assert standing(source, *lines) == expected


def test_an_invariant_that_is_not_inductive_helps_no_measure():
    assert standing("void f(int x, int d) { while (x > 0) x -= d; }", "d > 0", "decreases x") == "false"
    assert standing(WAITING, "cube > k*k*k", "decreases n - i") == "unproved"


def test_a_false_measure_shows_the_pass_with_both_values():
    check = checked("void f(void) { int i = 0; while (i < 9) i += i == 4 ? -9 : i < 0 ? 99 : 1; }", "decreases 9 - i")
    assert check["counterexample"] == {
        "state": {"i": "4"},
        "after": {"i": "-5"},
        "iteration": 4,
        "inputs": [],
        "measure": {"before": ["5"], "after": ["14"]},
    }
    assert check["reason"] == "Pass 5, which starts at i = 4, takes the measure from 5 to 14."


@pytest.mark.parametrize(
    ("source", "lines", "integers"),
    [
        (COUNTING, ["decreases INT_MAX - i"], "math"),
        (COUNTING, ["i <= INT_MAX && n <= INT_MAX", "decreases INT_MAX - i"], "math"),
        (COUNTING, ["decreases 9223372036854775807 - i"], "math"),
        ("void f(int x) { while (1) { int y = unknown(); assume(y > x); x = y; } }", ["decreases INT_MAX - x"], "math"),
        (
            "void f(int x) { int steps = 0; while (x != 1) { x = unknown(); steps++; } }",
            ["decreases INT_MAX - steps"],
            "checked",
        ),
    ],
)
def test_a_measure_that_rests_on_the_range_of_a_type_is_not_accepted(source, lines, integers):
    check = checked(source, *lines, integers=integers)
    assert check["status"] == "fails"
    assert "C type has a largest or a smallest value" in check["reason"]


def test_a_bound_that_the_program_itself_assumes_may_carry_a_measure():
    assert (
        standing("void f(int n) { assume(n < 1000); for (int i = 0; i < n; i++) ; }", "decreases 1000 - i") == "proved"
    )
