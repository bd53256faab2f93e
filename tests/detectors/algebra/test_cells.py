import pytest

from tests.support.detecting import prepared

BOARD = """void f(int moves) {
    int m[2][2] = {0};
    for (int move = 0; move < moves; move++) { int at = unknown() ? 1 : 0; %s }
    assert(%s);
}"""


@pytest.mark.parametrize(
    ("step", "goal"),
    [
        (
            "if (unknown()) m[at][0]++, m[at][1]++; else m[0][at]++, m[1][at]++;",
            "m[0][0] != m[0][1] || m[1][0] == m[1][1]",
        ),
        ("m[0][at] += unknown() ? 1 : -2; m[1][0]++;", "m[0][0] != 1 || m[0][1] != 2 || m[1][0] != 4"),
    ],
    ids=["equation", "congruence"],
)
def test_the_cells_of_a_small_board_serve_as_variables(step, goal):
    reports = prepared(BOARD % (step, goal), "source", "daikon", "algebra").reports
    assert {each.detector for each in reports if each.proves_goal} - {"algebra"} == {"pooled"}
