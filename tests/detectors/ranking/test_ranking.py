import pytest

from scoring import engine
from scoring.judging.points.worth import termination_price
from tests.support.pack import FOLDER
from tests.support.play import play
from tests.support.termination import CLIMBING, COUNTING, CUBE, WAITING, puzzle, standing
from tests.support.tools import slow

BOTH = ("guard", "ranking")


def loop(condition, body, before=""):
    return f"void f(int x, int y, int z) {{ {before} while ({condition}) {{ {body} }} }}"


ENDING = {
    "linear": loop("x > 0 && y > 0", "z = x; x = y - 1; y = z;"),
    "lexicographic": loop("x > 0 && y > 0", "if (unknown()) { x--; y = unknown(); } else y--;"),
    "two phases": loop("x > 0", "x += y; y--;"),
    "three phases": loop("x > 0", "x += y; y += z; z--;"),
    "with an invariant": loop("x > 0", "x -= y; y += 2 * y - 1;", "y = 1;"),
    "from both sides": loop("x != y", "if (x < y) x++; else y++;"),
    "by an inner loop": loop("x < y", "while (x < y && unknown()) x++; x++;"),
    "by cases": loop("x < 50 && y < 50", "x += z; y -= z;", "assume(z == 1 || z == -1);"),
    "after a few passes": loop("x > 0", "x = 7 - 3 * x;"),
    "with large weights": loop(
        "x > 0 && y >= 0", "x--; if (y > 0 && unknown()) y--, x += 60; else if (x > 60) y++, x -= 60;"
    ),
    "by a product": loop("x > 0 && y > 0", "if (unknown()) x *= 2, y = (y - 1) / 2; else y *= 3, x = (x - 1) / 3;"),
    "by a power": (FOLDER / "money-changer.c").read_text(),
    "by a total": """void f(int *a) {
        while (1) { int i = unknown(), j = unknown(); assume(0 <= i && i < 4 && 0 <= j && j < 4);
            if (a[i] < a[j] + 2) return;
            a[i]--; a[j]++; } }""",
    "by a bound on a result": """int f(int n) { return n % 5 == 0 ? n / 2 : f(2 * f(n - 1)); }
        void main(int n) { assume(n >= 0); f(n); }""",
    "never reached": loop("x < 0", "x = x;", "x = 0; while (x < y) x += 3;"),
}
ENDLESS = {
    "climbing": CLIMBING,
    "on some inputs": loop("x > 0", "x += y; y += z;"),
    "on one input": loop("x > 0", "if (x != 4321) x--;"),
    "by choice": loop("x > 0", "x += unknown() == 17 ? 1 : -1;"),
    "round a cycle": loop("x != 0", "x = x == 5 ? 9 : x == 9 ? 7 : x == 7 ? 5 : 0;"),
    "from side to side": loop("x != 0", "x = x > 0 ? -x - 1 : 1 - x;"),
    "by parity": loop("x != 0", "x -= 2;", "assume(x > 0);"),
    "by a remainder": loop("x != y", "if (x < y) x += 6; else y += 15;"),
    "along a curve": loop("x > 0", "x = 2*x - y*y; y++;", "assume(x <= 6); y = 1;"),
    "round an inner loop": loop("x > 0", "for (y = 0; y < 20; y++) z++;"),
}


@slow
@pytest.mark.parametrize(
    ("source", "expected"),
    [pytest.param(source, "proved", id=name) for name, source in ENDING.items()]
    + [pytest.param(source, "refuted", id=name) for name, source in ENDLESS.items()],
)
def test_ranking_settles_a_loop_and_its_answer_can_be_typed_in(source, expected):
    found = puzzle(source, ("ranking",))
    assert found.termination_given(found.arguments) == expected
    shown = engine.shown_arguments(found.arguments, found.level.scopes)
    claims = [f"{each['loop']}: {each['text']}" for each in shown]
    needs = [text for each in shown for text in each["needs"]]
    assert all(standing(source, *needs, *claims, each) == "proved" for each in claims)


def test_a_loop_that_ends_only_because_inputs_have_a_type_is_left_open():
    found = puzzle(loop("x > y", "y = x; x = unknown();"), BOTH)
    assert found.arguments == ()


@pytest.mark.parametrize(
    ("source", "text"), [(ENDING["linear"], "decreases x + y"), (CLIMBING, "diverges x > 0")], ids=["ends", "diverges"]
)
def test_what_only_ranking_finds_stays_hidden_and_is_worth_250(source, text):
    level = puzzle(source, BOTH)
    assert engine.Game(level).termination == "open"
    [move] = play(level, text)
    assert (move.verdict, move.points, move.match.beyond(move.move), move.detected_by) == (
        "novel",
        250,
        0,
        ("ranking",),
    )


def test_the_price_follows_the_weights():
    assert termination_price(engine.reweigh(puzzle(COUNTING, BOTH), {"guard": 3, "ranking": 2}), 1) == (500, 0)
    free = engine.reweigh(puzzle(ENDING["with an invariant"], BOTH), {"ranking": 0})
    assert engine.Game(free).termination == "proved"


def test_a_plain_measure_that_needs_a_dearer_machines_fact_is_worth_that_machines_weight():
    level = engine.reweigh(puzzle(WAITING, ("source", "algebra", "guard")), {"algebra": 2})
    assert (engine.Game(level).termination, termination_price(level, 1)) == ("open", (500, 0))
    assert play(level, CUBE, "decreases n - i")[1].points == 250
