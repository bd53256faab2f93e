import pytest

from tests.support.termination import CLIMBING, checked, standing


def loop(body, condition="x > 0"):
    return f"void f(int x, int y) {{ while ({condition}) {{ {body} }} }}"


TWICE = """
    void up(int x, int step) { while (x > 0) x += step; }
    int main() { if (unknown()) up(unknown(), 1); else up(unknown(), %d); }"""
COUNTED = loop("for (int j = 0; j < 9; j++) y++; x++;")


@pytest.mark.parametrize(
    ("source", "lines", "expected"),
    [
        (CLIMBING, ["diverges x > 0"], "proved"),
        (CLIMBING, ["diverges x >= 0"], "false"),
        (CLIMBING, ["diverges x > 0 && x < 50"], "false"),
        (CLIMBING, ["diverges false"], "unproved"),
        ("void f(void) { int x = 0; while (x > 0) x++; }", ["diverges x > 0"], "unproved"),
        (loop("x += y;"), ["diverges x > 0 && y >= 0"], "proved"),
        (loop("x += y;"), ["diverges x > 0"], "false"),
        # The inputs may be chosen, but only within their type.
        (loop("x += unknown() ? 1 : -1;"), ["diverges x > 0"], "proved"),
        (loop("x = unknown();", "x == 77"), ["diverges x == 77"], "proved"),
        (loop("y = -y; x = unknown();", "x == y"), ["diverges x == y && -1000 < y < 1000"], "proved"),
        (loop("x -= unknown() ? 1 : 2;"), ["diverges x > 0"], "false"),
        # A run that ends within the pass makes none.
        (loop("assume(x < 9); x++;"), ["diverges x > 0"], "false"),
        (loop("y = unknown(); assume(y == 3); x++;"), ["diverges x > 0"], "proved"),
        (loop("assert(x != 12); x++;"), ["diverges x > 0"], "false"),
        (loop("assert(x != 12); x++;"), ["diverges x > 12"], "proved"),
        (loop("y = 1 / (x - 7); x++;"), ["diverges x > 0"], "false"),
        (loop("if (x == 5) return; x++;"), ["diverges x > 0"], "false"),
        (loop("if (x == 5) break; x++;"), ["diverges x > 0"], "false"),
        ("void f(int a[]) { int i = 0; while (a[i] >= 0) i++; }", ["diverges i >= 0"], "false"),
        ("void f(unsigned x) { while (x > 0) x++; }", ["diverges x > 0"], "false"),
        ("void f(unsigned x) { while (x > 0) x += 2; }", ["diverges x % 2 == 1"], "proved"),
        ("void f(int x) { again: if (x < 0) goto again; }", ["diverges x < 0"], "proved"),
        (TWICE % 2, ["diverges x > 0"], "proved"),
        (TWICE % -1, ["diverges x > 0"], "false"),
        (TWICE % -1, ["diverges x > 0 && step > 0"], "proved"),
        # A pass has to get through the loops within it.
        (loop("while (1) y++;"), ["diverges x > 0"], "unproved"),
        (loop("while (y > 0) y++;"), ["diverges x > 0"], "unproved"),
        (loop("while (y > 0) y++;"), ["diverges x > 0 && y <= 0"], "proved"),
        (loop("while (unknown()) x--;"), ["diverges x > 0"], "proved"),
        (COUNTED, ["diverges x > 0"], "unproved"),
        (COUNTED, ["2: decreases 9 - j", "diverges x > 0"], "proved"),
        (loop("for (int j = 0; j < 9; j++) if (j == 7) return;"), ["2: decreases 9 - j", "diverges x > 0"], "false"),
        (loop("for (int j = 0; j < 9; j++) y = 1 / (7 - j);"), ["2: decreases 9 - j", "diverges x > 0"], "false"),
        (loop("for (int j = 0; j < 9; j++) x++;"), ["2: decreases 9 - j", "diverges x > 0"], "unproved"),
        (loop("for (int j = 0; j < 9; j++) x++;"), ["2: decreases 9 - j", "2: x > 0", "diverges x > 0"], "proved"),
        # Only real states count.
        ("void f(void) { int x = 1, y = 0; while (x > 0) x += y++; }", ["diverges x > 0"], "unproved"),
        ("void f(void) { int x = 1, y = 0; while (x > 0) x += y++; }", ["y >= 0", "diverges x > 0"], "proved"),
    ],
)
def test_a_set_diverges_only_if_it_is_reached_and_every_state_in_it_can_pass_to_another(source, lines, expected):
    assert standing(source, *lines) == expected


@pytest.mark.parametrize("integers", ["checked", "wrap"])
def test_a_counter_that_overflows_does_not_diverge(integers):
    assert standing(CLIMBING, "diverges x > 0", integers=integers) != "proved"
    assert standing(loop("y = x;"), "diverges x > 0", integers=integers) == "proved"


def test_a_run_that_merely_chose_to_leave_does_not_make_it_false():
    source = "void f(void) { int x = 1, y = 0; while (x > 0) x += unknown() ? y++ : -9999999 * x; }"
    assert standing(source, "diverges x > 0") == "unproved"


def test_a_false_divergence_shows_the_state_and_where_its_pass_leads():
    check = checked("void f(void) { int x = 1; while (x > 0) x++; }", "diverges x < 3")
    assert check["counterexample"] == {"state": {"x": "2"}, "after": {"x": "3"}, "iteration": 1, "inputs": []}


def test_a_loop_that_needs_inputs_past_their_type_does_not_diverge():
    assert standing(loop("y++; x = unknown();", "x == y"), "diverges x == y") != "proved"
