from functools import cache

import pytest

from scoring import engine
from scoring.assertions.aiming import aimed
from scoring.judging.match import Match
from scoring.programs.runs.sampling import sample_level
from tests.support.play import play
from tests.support.running import program_of

BASELINE = ("source", "daikon")
SQUARES = """
    int odds(int n) { return n == 0 ? 0 : odds(n - 1) + 2*n + 1; }
    int main() { int k = unknown(); assume(k >= 0); assert(odds(k + 1) - odds(k) == 2*k + 3); }"""
# The result is a cube only because every call is given one more than a square.
CUBES = """
    int sum(int n, int square) { return n == 0 ? 0 : 3*square - 3*n - 2 + sum(n - 1, square - 2*n + 1); }
    int main() { int k = unknown(); assume(k >= 0); sum(k, k*k + 1); }"""
COUNTED = """
    int calls, other;
    void tick(int n) { calls += n; if (n > 0) tick(n - 1); }
    int main() { int n = unknown(); assume(n >= 0); other = n + 4; tick(n); assert(other == n + 4); }"""
TREE = "int ways(int n) { return n < 2 ? 1 : ways(n - 1) + ways(n - 2); }"
MUTUAL = """
    int odd(int);
    int even(int n) { return n <= 0 ? 1 : odd(n + 1); }
    int odd(int n) { return n <= 1 ? 0 : even(n - 2); }
    int main() { even(unknown()); }"""


@cache
def puzzle(source, machines=BASELINE, **options):
    return engine.prepare(sample_level(program_of(source, **options), "level"), only=machines)


def played(source, *lines, machines=BASELINE, **options):
    level = puzzle(source, machines, **options)
    return play(level, *(aimed(line, scopes=level.level.scopes) for line in lines), match=Match(level))


def test_a_postcondition_is_scored_as_an_invariant_is():
    [square] = played(SQUARES, r"odds: ensures \result == n*(n + 2)")
    assert (square.verdict, square.match.game.goal, square.points > 0) == ("novel", "proved", True)


@pytest.mark.parametrize(
    "text", [r"ensures \result == n*(n + 2)", r"2: \result == \old(n)*(n + 2)", r"odds(): ensures return == n*(n + 2);"]
)
def test_a_clause_may_be_aimed_in_other_ways(text):
    assert played(SQUARES, text)[0].verdict == "novel"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("odds: n >= 0", "does not say when"),
        ("main: requires k > 5", 'no "requires" of main()'),
        (r"1: ensures \result > 0", "is for a function's exit"),
        ("odds: diverges n < 0", "is for a loop"),
        ("2: decreases n", "the entry of a recursive function"),
    ],
)
def test_a_clause_in_the_wrong_place_is_told_where_it_goes(text, advice):
    [move] = played(SQUARES, text, termination=True)
    assert (move.verdict, advice in move.reason) == ("invalid", True)


def test_a_precondition_cannot_assume_the_goal_away():
    moves = played(SQUARES, "odds: requires n == 0", r"odds: requires \false", r"odds: ensures \false")
    assert ({each.verdict for each in moves}, moves[0].match.game.goal) == ({"false"}, "open")


def test_one_players_postcondition_waits_for_anothers_precondition():
    [cube] = played(CUBES, r"ensures \result == n*n*n")
    assert cube.verdict == "unproved"
    [square] = play(None, (1, "requires square == n*n + 1"), match=cube.match)
    assert [(each.verdict, each.points > 0) for each in (cube, square)] == [("novel", True)] * 2


def test_a_call_changes_only_what_its_code_may():
    assert puzzle(COUNTED, ("source",)).baseline_proves
    total, wrong = played(COUNTED, r"ensures 2*calls == 2*\old(calls) + n*(n + 1)", r"ensures calls == \old(calls)")
    assert (total.verdict, wrong.verdict) == ("novel", "false")


@pytest.mark.parametrize("change", ["other++;", "int *p = &other; ++*p;", "bump();"])
def test_what_a_call_does_change_is_not_taken_to_be_kept(change):
    source = COUNTED.replace("calls += n;", f"if (n == 900000) {{ {change} }}").replace(
        "void tick", "void bump(void) { other++; } void tick"
    )
    assert not puzzle(source, ("source",)).machines_prove


def test_the_files_own_contract_is_assumed_at_calls_and_is_part_of_the_goal():
    source = r"/*@ requires n >= 0; ensures \result == n*(n + 2); */" + SQUARES.partition("int main")[0]
    assert puzzle(source).baseline_proves
    assert puzzle(source.replace("2*n + 1", "2*n - 1")).level.refutation
    assert puzzle(source.replace("n - 1) +", "n - 2) +")).level.refutation


def test_machines_find_contracts():
    assert {each.detector for each in puzzle(SQUARES, ()).reports if each.proves_goal} >= {"algebra"}
    assert [each.problem for each in puzzle(SQUARES, ()).reports if each.problem] == []


def test_a_measure_falls_from_a_call_to_the_calls_that_it_makes_and_not_to_its_siblings():
    measure, wrong = played(TREE, "ways: decreases n", "ways: decreases n % 2", termination=True)
    assert (measure.verdict, measure.match.game.termination) == ("novel", "proved")
    assert (wrong.verdict, "A recursive call" in wrong.reason) == ("false", True)


def test_a_measure_is_followed_through_the_other_functions_of_a_recursion():
    even, wrong = played(MUTUAL, "even: decreases n", "odd: decreases -n", termination=True)
    assert (even.verdict, wrong.verdict, even.match.game.termination) == ("novel", "false", "open")
    play(None, aimed("odd: decreases n", scopes=even.match.game.level.scopes), match=even.match)
    assert even.match.game.termination == "proved"


def test_a_loops_measure_is_not_broken_by_the_same_loop_in_a_deeper_call():
    source = "void f(int n) { for (int i = 0; i < n; i++) f(i); }"
    assert played(source, "1: decreases n - i", termination=True)[0].verdict == "novel"
    assert played(source, "1: decreases n - i + (n == 900000 ? i : 0)", termination=True)[0].verdict != "novel"


def test_a_loop_is_not_shown_to_diverge_past_a_call_that_may_not_return():
    source = "void stop(int n) { if (n > 5) exit(0); } int main() { int i = 0; while (1) stop(i++); }"
    assert played(source, "diverges i >= 0", termination=True, modular=("stop",))[0].verdict != "novel"


@pytest.mark.parametrize(
    "source", [TREE, MUTUAL, "int f(int m, int n) { return m <= 0 ? n : n <= 0 ? f(m - 1, 5) : f(m, n - 1); }"]
)
def test_machines_find_the_measures_of_recursions(source):
    level = puzzle(source, (*BASELINE, "guard", "ranking"), termination=True)
    assert level.termination_given(level.arguments) == "proved"


def test_a_level_with_contracts_is_stored_and_opened_again():
    opened = engine.load_puzzle(engine.dump_puzzle(puzzle(SQUARES)))
    board = engine.load_previewer(engine.dump_previewer(opened.level))
    loop, text = board.aimed(1, r"odds: ensures \result >= n")
    assert (opened.level.unreadable, loop, {each["holds"] for each in board.preview(loop, text)}) == ("", 2, {True})
    assert [each["kind"] for each in engine.shown_loops(opened.level)] == ["entry", "exit"]
