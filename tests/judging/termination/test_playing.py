import json
from dataclasses import replace

import pytest

from scoring import engine
from scoring.judging.game import Game
from scoring.judging.match import Match
from scoring.judging.termination.arguments import Argument
from scoring.programs.proofs.termination.claims import decreases
from tests.support import play as plain
from tests.support.play import play
from tests.support.termination import CLIMBING, COUNTING, CUBE, WAITING, puzzle

MEASURE = "decreases n - i"
SWAPPING = "void f(int x, int y) { while (x > 0 && y > 0) { int t = x; x = y - 1; y = t; } }"


def share(match, played):
    return match._awards[played.move]["termination"].points if "termination" in match._awards[played.move] else 0


def test_a_level_that_does_not_ask_takes_no_measure_and_runs_no_machine_for_one():
    [move] = play("division", "decreases r")
    assert (move.verdict, move.match.game.termination) == ("invalid", "none")
    assert "does not ask whether its loops end" in move.reason
    assert "guard" not in plain.puzzle("division").detectors


def test_what_the_condition_gives_away_earns_nothing():
    copied, other, ranged = play(puzzle(COUNTING), MEASURE, "decreases 2*(n - i), 7", "decreases INT_MAX - i")
    assert [(each.verdict, each.points) for each in (copied, other, ranged)] == [
        ("detectable", 0), ("detectable", 0), ("unproved", 0),
    ]  # fmt: skip
    assert (copied.detected_by, copied.match.game.termination) == (("guard",), "proved")


@pytest.mark.parametrize(
    ("kind", "end", "integers"),
    [
        ("unsigned", "UINT_MAX", "math"),
        ("short", "INT_MAX", "math"),
        ("int", "INT_MAX", "math"),
        ("int", "INT_MAX", "wrap"),
    ],
)
def test_the_end_of_a_type_earns_nothing_even_where_it_can_be_proved(kind, end, integers):
    source = f"void f({kind} x) {{ while (unknown()) {{ assume(x < 30000); x++; }} }}"
    [move] = play(puzzle(source, integers=integers), f"decreases {end} - x")
    assert (move.verdict, move.points) == ("detectable", 0)


def test_only_the_first_measure_of_a_loop_earns():
    match = Match(puzzle(SWAPPING))
    points, beyond = match.game.left()
    assert match.game.termination == "open"
    wrong, first, second = play(None, "decreases x", "decreases x + y", "decreases 2*x + 2*y", match=match)
    assert [(each.verdict, each.points) for each in (wrong, first, second)] == [
        ("false", 0), ("novel", 1250), ("duplicate", 0),
    ]  # fmt: skip
    assert (match.beyond(first.move), match.game.termination) == (1250, "proved")
    assert match.game.left() == (points - 1250, beyond - 1250)


def test_a_divergence_earns_the_same_and_refutes_termination():
    first, second = play(puzzle(CLIMBING), "diverges x > 0", "diverges x > 5")
    assert [(each.verdict, each.points) for each in (first, second)] == [("novel", 1250), ("duplicate", 0)]
    view = first.match.game.view()
    assert (view["termination"], view["goal"]) == ("refuted", "none")
    assert int(view["loops"][0]["termination"]["witness"]["state"]["x"]) > 0


def test_a_measure_waits_for_another_players_invariant_and_shares_with_it_alone():
    match = Match(puzzle(WAITING))
    measure, copy, idle = play(None, MEASURE, MEASURE, "i >= k*k - k*k*k", match=match)
    assert (measure.verdict, measure.counterexample["measure"].keys()) == ("unproved", {"before", "after"})
    [invariant] = play(None, CUBE, match=match)
    assert [each.verdict for each in (measure, copy, invariant)] == ["novel", "duplicate", "novel"]
    assert [share(match, each) for each in (measure, copy, idle, invariant)] == [625, 0, 0, 625]


def test_one_player_who_gives_both_has_the_whole_on_the_measure():
    invariant, measure = play(puzzle(WAITING), CUBE, MEASURE, player=1)
    assert [share(measure.match, each) for each in (invariant, measure)] == [0, 1250]


def test_an_invariant_that_was_planted_for_a_measure_takes_no_share():
    planted, measure, real = play(puzzle(WAITING), "cube >= k*k*k && k >= 0 || k == -7", MEASURE, CUBE)
    assert [share(real.match, each) for each in (planted, measure, real)] == [0, 625, 625]


def test_a_measure_that_lists_cases_settles_the_loop_and_leaves_its_points():
    source = "void f(void) { int x = 3; while (x != 1) x = x % 2 ? 3*x + 1 : x / 2; }"
    order = [3, 10, 5, 16, 8, 4, 2, 1]
    table = "".join(f"x == {value} ? {len(order) - place} : " for place, value in enumerate(order))
    _, measure, again = play(
        puzzle(source), " || ".join(f"x == {each}" for each in order), *[f"decreases {table}0"] * 2
    )
    assert [(each.verdict, each.points) for each in (measure, again)] == [("novel", 0), ("duplicate", 0)]
    assert measure.match.game.termination == "proved"
    assert measure.match.game.left()[1] >= 1250


def test_a_divergence_waits_for_the_measure_of_a_loop_within():
    source = """
        void f(int x, int y) {
            while (x > 0) { int a = y, b = y; while (a > 0 && b > 0) { int t = a; a = b - 1; b = t; } }
        }"""
    outer, inner = play(puzzle(source), "diverges x > 0", (2, "decreases a + b"))
    assert [(each.verdict, each.points) for each in (outer, inner)] == [("novel", 1250)] * 2


def test_a_player_keeps_only_ten_waiting():
    moves = play(puzzle(WAITING), *(f"{MEASURE} + {each}" for each in range(11)), CUBE, player=1)
    assert [each.verdict for each in moves[:3]] == ["unproved", "novel", "duplicate"]


def test_a_saved_game_goes_on_where_it_stopped():
    stored = engine.load_puzzle(engine.dump_puzzle(puzzle(WAITING)))
    match = Match(stored)
    moves = []
    for text in (MEASURE, CUBE, "decreases n - i + 1"):
        moves += play(None, text, match=match)
        match.game = Game(stored, json.loads(json.dumps(match.game.save())), recall=match.recall)
    assert [(each.verdict, share(match, each)) for each in moves] == [("novel", 625), ("novel", 625), ("duplicate", 0)]
    assert match.game.proof()[0] == {1: ["cube == k * k * k"]}
    assert match.game.measures() == ({1: "decreases: n - i"}, [1, 2])


def test_rejecting_takes_the_points_but_does_not_offer_them_again():
    [first] = play(puzzle(SWAPPING), "decreases x + y")
    match = first.match
    match.record(match.game.reject(match.moves[first.move]))
    [again] = play(None, "decreases x + y", match=match)
    assert (first.points, again.verdict, again.points, match.game.termination) == (0, "duplicate", 0, "proved")
    match.record(match.game.accept(match.moves[first.move]))
    assert (first.verdict, first.points) == ("novel", 1250)


def test_an_admins_word_earns_the_points_once_and_only_a_proof_settles_the_loop():
    [measure] = play(puzzle(WAITING), MEASURE)
    match = measure.match
    match.record(match.game.accept(match.moves[measure.move]))
    assert (measure.verdict, measure.proved, measure.points, match.game.termination) == ("novel", False, 1250, "open")
    [invariant] = play(None, CUBE, match=match)
    assert (measure.proved, measure.points, share(match, invariant), match.game.termination) == (
        True,
        1250,
        0,
        "proved",
    )


def test_a_practice_game_pays_nothing_but_knows_the_first_answer():
    match = Match(puzzle(SWAPPING))
    match.game = Game(puzzle(SWAPPING), practice=True)
    moves = play(None, "decreases x + y", "decreases x + y", match=match)
    assert [(each.verdict, each.points) for each in moves] == [("novel", 0), ("duplicate", 0)]


@pytest.mark.parametrize(("stored", "withdrawn"), [("decreases: x + y", []), ("decreases: x", ["1: decreases x"])])
def test_checking_afresh_withdraws_a_measure_that_fails(stored, withdrawn):
    saved = play(puzzle(SWAPPING), "decreases x + y")[0].match.game.save()
    saved = json.loads(json.dumps(saved).replace("decreases: x + y", stored))
    past, found = engine.reprove_game(puzzle(SWAPPING), saved)
    assert (found.withdrawn, len(past["termination"]["settlements"])) == (withdrawn, 1 - len(withdrawn))


def test_checking_afresh_withdraws_a_machines_measure_that_fails():
    level = puzzle(CLIMBING)
    wrong = Argument(decreases(1, engine.read("x", level.level.scopes[1])), detector="guard")
    again, found = engine.reprove_puzzle(replace(level, arguments=(wrong,)))
    assert (found.withdrawn, again.arguments) == (["1: decreases x"], ())


def test_a_preview_gives_the_measure_on_each_row_and_marks_the_passes_that_do_not_lower_it():
    level = puzzle(COUNTING).level
    board, rows = engine.load_previewer(engine.dump_previewer(level)), level.loop(1).rows[: level.loop(1).shown]
    n, i = (level.scopes[1].positions[name] for name in "ni")
    good, bad = board.preview(1, MEASURE), board.preview(1, "decreases i, n")
    assert [each["measure"] for each in good] == [[str(row.state[n] - row.state[i])] for row in rows]
    assert all(each["holds"] for each in good)
    assert [each["holds"] for each in bad] == [row.iteration == 0 for row in rows]
    assert [each["inside"] for each in board.preview(1, "diverges i > 1")] == [row.state[i] > 1 for row in rows]


def test_accepting_a_measure_that_a_run_breaks_pays_nothing():
    [measure] = play(puzzle(SWAPPING), "decreases x")
    measure.match.record(measure.match.game.accept(measure.match.moves[measure.move]))
    assert (measure.verdict, measure.points) == ("false", 0)


def test_a_goto_to_itself_keeps_termination_from_being_proved():
    level = puzzle("void f(int n) { while (n > 0) n--; if (n < -5) { stuck: goto stuck; } }")
    assert (list(level.known_arguments), Game(level).termination) == ([1], "open")
    assert "jumps to itself" in " ".join(level.level.notices)
