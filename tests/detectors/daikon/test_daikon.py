import pytest

from scoring.budgets import Deadline, OutOfTime
from scoring.detectors.daikon import detect
from scoring.detectors.protocol import Scene
from tests.support.detecting import drawn, implies, program, table, texts


def of(function, low=-99, high=99):
    """Rows of x, y and a function of them."""
    return drawn("x y z", lambda pick: (x := pick(low, high), y := pick(low, high) or 1, function(x, y)))


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda pick: 7, ["x == 7"]),
        (lambda pick: (-5, 10, 40)[pick(0, 2)], ["x == -5 || x == 10 || x == 40"]),
        (lambda pick: pick(2, 30), ["x >= 2"]),
        (lambda pick: pick(3, 30), []),
        (lambda pick: pick(-30, -1), ["x <= -1"]),
        (lambda pick: pick(-9, 9) or 1, ["x != 0"]),
        (lambda pick: 5 * pick(-20, 20) + 3, ["(x - 3) % 5 == 0", "x != 0"]),
        (lambda pick: 2 ** pick(0, 90), ["x >= 1", "pow2(x)"]),
    ],
)
def test_one_integer_gets_just_its_template(draw, expected):
    assert texts(detect, drawn("x", lambda pick: [draw(pick)])) == expected


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda x, y: 3 * x - 5, "z == 3 * x - 5"),
        (lambda x, y: 2**70 * x + 1, f"z == {2**70} * x + 1"),
        (lambda x, y: 2 * x + 3 * y + 1, "2 * x + 3 * y == z - 1"),
        (lambda x, y: x * x, "z == x * x"),
        (lambda x, y: x * y, "z == x * y"),
        (lambda x, y: int(x / y), "z == x / y"),
        (lambda x, y: x - y * int(x / y), "z == x % y"),
        (min, "z == min(x, y)"),
        (max, "z == max(x, y)"),
        (lambda x, y: y * (x % 7), "z % y == 0"),
        (lambda x, y: x and y, "x == 0 ==> z == 0"),
    ],
)
def test_a_relation_of_two_or_three_integers_is_found(function, expected):
    assert expected in texts(detect, of(function))


def test_a_product_that_only_wraps_to_its_result_is_not_stated():
    level = drawn("x y z", lambda pick: (pick(1, 999) << 32, pick(1, 999) << 32, 0 if pick(0, 9) else 1))
    assert not [text for text in texts(detect, level) if "*" in text]


def test_what_daikon_has_no_template_for_stays_unknown():
    level = drawn("x y q r", lambda pick: ((y := pick(1, 20)) * (q := pick(0, 20)) + (r := pick(0, 90)), y, q, r))
    assert implies(detect, level, "x == q*y + r") is False


def test_equal_columns_are_stated_once_and_then_stand_as_one():
    level = drawn("a b c top", lambda pick: (x := pick(10, 50), x, x, x + pick(0, 9)))
    assert texts(detect, level) == ["b == a", "c == a", "a <= top"]


def test_a_comparison_that_follows_from_two_others_is_left_out():
    level = drawn("a b c", lambda pick: (a := pick(10, 50), b := a + pick(0, 9), b + pick(1, 9)))
    assert texts(detect, level) == ["a <= b", "b < c"]


def test_one_late_row_breaks_a_candidate():
    rows = [(n + 10, n + 20 + n % 5) for n in range(5_000)]
    assert "x < y" in texts(detect, table("x y", rows))
    assert "x <= y" in texts(detect, table("x y", [*rows, (77, 77)]))


def test_a_comparison_needs_seven_rows_and_a_line_four_points():
    rows = [(n + 10, n * n + 11) for n in range(7)]
    assert (texts(detect, table("x y", rows[:6])), texts(detect, table("x y", rows))) == ([], ["x < y"])
    line = [(n, 3 * n + 5) for n in (10, 11, 12, 13)]
    assert ["y == 3 * x + 5" in texts(detect, table("x y", line[:size])) for size in (3, 4)] == [False, True]


def test_a_column_with_gaps_is_guarded():
    level = drawn("x y", lambda pick: (x := pick(10, 99), x + 4 if x % 3 else None))
    assert "defined(y) ==> x == y - 4" in texts(detect, level)


def test_two_columns_with_different_gaps_are_compared_where_both_have_values():
    level = drawn("x y", lambda pick: [n if pick(0, 3) else None for n in [pick(10, 99)] * 2])
    assert implies(detect, level, "defined(x) && defined(y) ==> x == y")


COUNTING = "void f(int n) { int i = 10; int j = 0; while (j < n) { i = i + j % 3; j++; } }"


def test_a_far_bound_is_only_a_guess():
    level = program(COUNTING)
    assert "i >= 10" in texts(detect, level, needs_proof=True)
    assert "j >= 0" in texts(detect, level)


def test_a_variable_is_compared_with_its_earlier_value():
    assert implies(detect, program(COUNTING), r"i >= \at(i, LoopEntry)")


def test_detection_stops_when_its_time_is_up():
    with pytest.raises(OutOfTime):
        list(detect(Scene(of(max), Deadline(0))))
