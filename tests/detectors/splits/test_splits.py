import pytest

from scoring.detectors.splits import detect
from tests.support.detecting import drawn, facts_of, implies, prepared, program, table, texts


def test_each_mode_of_a_table_gets_its_own_line():
    level = drawn("mode x y", lambda pick: (mode := pick(0, 2), x := pick(-99, 99), (x + 5, 2 * x, -x)[mode]))
    assert sorted(texts(detect, level)) == [
        "mode == 0 ==> y == x + 5",
        "mode == 1 ==> y == 2 * x",
        "mode == 2 ==> y == -x",
    ]


def test_two_sides_of_an_order_become_one_choice():
    level = drawn("a b top", lambda pick: (a := pick(0, 999), b := pick(0, 999), max(a, b)))
    assert implies(detect, level, "top == max(a, b)")
    assert any(" ? " in text for text in texts(detect, level))


def test_parity_splits_a_table():
    level = table("n turn", [(n, 3 * n if n % 2 else -n) for n in range(200)])
    assert texts(detect, level) == ["turn == (n % 2 == 0 ? -n : 3 * n)"]


def test_phases_are_found_exactly_in_a_table_larger_than_the_sample():
    rows = [(t, min(2 * t, 2_468) - max(0, t - 4_000)) for t in range(6_000)]
    assert implies(detect, table("t heat", rows), "heat == min(2*t, 2468) - max(0, t - 4000)")


def test_one_row_among_thousands_breaks_a_case():
    rows = [(n % 2, n // 2, n // 2 * (1 + n % 2)) for n in range(6_000)]
    assert "mode == 1 ==> y == 2 * x" in texts(detect, table("mode x y", rows))
    assert "mode == 1 ==> y == 2 * x" not in texts(detect, table("mode x y", [*rows, (1, 7, 15)]))


@pytest.mark.parametrize("rows", [8, 30, 100, 2_000])
@pytest.mark.parametrize("widths", [(1, 2, 9, 9), (3, 5, 30, 999), (1, 1, 1, 4)])
def test_random_columns_have_no_cases(rows, widths):
    assert texts(detect, drawn("a b c d", lambda pick: [pick(0, each) for each in widths], rows)) == []


def test_what_holds_in_every_case_is_not_split():
    level = drawn("mode x y", lambda pick: (mode := pick(0, 2), x := pick(0, 99), x + 4 * mode))
    assert texts(detect, level) == []


def test_a_branchs_two_curves_prove_the_goal():
    source = """void f(int n, int turn, int c) {
        assume(0 <= turn && turn <= n && c >= 1); int s = 0;
        for (int i = 0; i < n; i++) { if (i < turn) s += 3 * c; else s -= c; }
        assert(s == c * (4 * turn - n));
    }"""
    puzzle = prepared(source, "source", "splits")
    assert any(text.startswith("s == (i < turn ? ") for text in facts_of(puzzle, "splits"))
    assert puzzle.machines_prove


def test_the_first_pass_is_not_a_case():
    source = """int f(int n, int c) {
        assume(c >= 1); int s = 0, left = n;
        while (left > 0) { s += c * left; left--; }
        return s;
    }"""
    assert not [text for text in texts(detect, program(source)) if text.endswith("==> s == 0") and "left" in text]
