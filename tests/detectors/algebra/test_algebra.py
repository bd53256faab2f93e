import pytest

from scoring.detectors.algebra import detect
from tests.support.detecting import drawn, implies, program, table, texts


def equalities(level):
    return [text for text in texts(detect, level) if " == " in text and "%" not in text]


@pytest.mark.parametrize(
    ("names", "draw", "expected"),
    [
        ("a b c d", lambda pick: (a := pick(0, 99), b := pick(0, 99), c := pick(0, 99), a + b + c), "d == a + b + c"),
        ("y q r x", lambda pick: (y := pick(1, 99), q := pick(0, 99), r := pick(0, 99), q * y + r), "x == y * q + r"),
        ("n s", lambda pick: (n := pick(0, 99), n * (n + 1) // 2), "2 * s == n * n + n"),
        ("n s", lambda pick: (n := pick(-9999, 9999), n**6 - n), "s == n * n * n * n * n * n - n"),
        ("x y", lambda pick: (x := pick(0, 99), 10**30 - x), f"y == {10**30} - x"),
    ],
)
def test_one_relation_is_stated_once_and_without_its_multiples(names, draw, expected):
    assert equalities(drawn(names, draw)) == [expected]


def test_consequences_of_the_chosen_relations_are_left_out():
    level = table("n x y", [(n, n**3, 3 * n * n + 3 * n + 1) for n in range(60)])
    assert equalities(level) == ["y == 3 * n * n + 3 * n + 1", "x == n * n * n"]


@pytest.mark.parametrize("rows", [6, 12, 30, 100])
def test_no_curve_is_fitted_through_random_rows(rows):
    assert equalities(drawn("a b c d e", lambda pick: [pick(-20, 20) for _ in range(5)], rows)) == []


def test_a_few_values_are_not_listed_as_the_roots_of_a_polynomial():
    assert equalities(drawn("x y", lambda pick: (pick(0, 3), pick(0, 999)))) == []


def test_one_row_among_thousands_breaks_a_relation():
    rows = [(n, n * n) for n in range(20_000)]
    assert equalities(table("n s", rows)) == ["s == n * n"]
    assert equalities(table("n s", [*rows, (5, 26)])) == []


def test_a_table_gets_only_small_bounds_that_many_rows_reach():
    level = drawn("x y z", lambda pick: (x := pick(100, 900), x + pick(3, 60) // 20 * 20 + 3, x + pick(25, 26)))
    assert [text for text in texts(detect, level) if "<=" in text or ">=" in text] == ["x <= y - 3"]


def test_a_congruence_of_two_variables_is_found():
    level = drawn("x y", lambda pick: (x := pick(-99, 99), x + 5 * pick(-99, 99) + 2))
    assert texts(detect, level) == ["(x - y - 3) % 5 == 0"]


def test_on_a_program_every_bound_needs_proof():
    level = program("void f(int n) { int x = 0; int y = 5; while (x < n) { x++; y += 1 + x % 3; } }")
    assert "x <= y - 5" in texts(detect, level, needs_proof=True)
    assert not [text for text in texts(detect, level) if "<=" in text or ">=" in text]


def test_an_overwritten_input_is_reached_through_its_earlier_value():
    level = program("int f(int x, int y) { int z = 0; while (y > 0) { z += x; y--; } return z; }")
    assert implies(detect, level, r"z + x*y == x * \at(y, Pre)")


def bounds(level):
    return [text for text in texts(detect, level) if "<" in text or ">" in text]


def test_a_square_is_bounded_by_a_column():
    level = program("int f(int n) { assume(n >= 0); int r = 0; while ((r + 1) * (r + 1) <= n) r++; return r; }")
    assert bounds(level) == ["r * r <= n"]


def test_a_product_is_bounded_on_a_table():
    level = drawn("w h room", lambda pick: (w := pick(2, 40), h := pick(2, 40), w * h + 1 + pick(0, 9) ** 2))
    assert "w * h < room" in bounds(level)


@pytest.mark.parametrize("rows", [12, 100, 3_000])
def test_no_product_is_bounded_by_chance_or_by_the_columns_ranges(rows):
    level = drawn("a b c d", lambda pick: (pick(0, 3), pick(0, 3), pick(9, 20), pick(0, 500)), rows)
    assert not [text for text in bounds(level) if "*" in text]


@pytest.mark.parametrize("rows", [90, 1_000])
def test_a_column_that_cycles_gets_both_ends_of_its_range(rows):
    assert {"x >= 10", "x <= 37"} <= set(bounds(table("t x", [(t, 10 + (t + 5) % 28) for t in range(rows)])))


def test_a_column_that_reaches_its_ends_once_gets_no_range():
    assert bounds(table("x", [(min(max(t, 40), 170),) for t in range(200)])) == []
    assert bounds(drawn("x", lambda pick: (pick(100, 900),))) == []
