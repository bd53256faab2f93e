import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring import engine
from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.detectors.protocol import Finding
from scoring.judging.match import Match
from scoring.limits import LIMITS
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.runs.interpreter import Interpreter
from scoring.solver.entailment import Entailment
from scoring.solver.queries import Answer
from tests.support.detecting import implied
from tests.support.play import LAYER, STONES, play, puzzle
from tests.support.tools import slow

JUNK = [
    "x*x*x + q*q*q != r*r*r + y*y*y*y*y + 1000003*x*q*r + 33",
    "(x*x*x*x + 4*q*q*q*q + 3) % (r*r + y*y*y + 1009) != 1008 + r*r + y*y*y - x*q",
    "q*q*q*q*q + r*r*r*r*r != x*x*x*x*x + y*y*y*y*y*y*y + 77777",
]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("x == q*y + rem", "invalid"),
        ("q <= 5", "false"),
        ("x / q >= 0", "false"),
        ("x > 0 || x <= 0", "trivial"),
        ("(x + y) * (x - y) == x*x - y*y", "trivial"),
        ("q + r + y > 0", "detectable"),
        ("x == \\at(x, Pre)", "detectable"),
        ("x == q*y + r", "novel"),
        ('FEq (Var "x") (Add (Mul (Var "q") (Var "y")) (Var "r"))', "novel"),
    ],
)
def test_each_assertion_gets_its_verdict(text, verdict):
    assert play("division", text)[0].verdict == verdict


def test_an_unknown_loop_is_invalid():
    assert play("division", (2, "x >= 0"))[0].verdict == "invalid"


def test_a_false_assertion_comes_with_inputs_that_reach_its_counterexample():
    (played,) = play("division", "q != 4321")
    inputs = {each["name"]: int(each["value"]) for each in played.counterexample["inputs"]}
    assert played.counterexample["state"]["q"] == "4321"
    assert inputs["x"] // inputs["y"] >= 4321


def test_an_assertion_past_the_size_limit_is_never_false():
    assert play("division", "9**9**9 == x")[0].verdict == "undecided"


def test_an_unproved_assertion_shows_a_step_that_breaks_it():
    (played,) = play("pyramid", STONES)
    before, after = (
        {name: int(value) for name, value in played.counterexample[at].items()} for at in ("before", "after")
    )
    assert played.verdict == "unproved"
    assert played.obligations == {"entry": "holds", "preserved": "fails", "goal": "holds"}
    assert max(map(abs, after.values())) <= 200
    assert after["stones"] == before["stones"] + before["layer"]
    assert [6 * s["stones"] == s["n"] * (s["n"] + 1) * (2 * s["n"] + 1) for s in (before, after)] == [True, False]


def test_a_later_assertion_proves_a_waiting_one():
    first, second = play("pyramid", STONES, LAYER)
    assert (first.verdict, second.verdict) == ("novel", "novel")
    assert first.points > 0 and second.points > 0


def test_assertions_at_different_loops_prove_each_other():
    outer, inner = play("nested", "cells == h*w*row", (2, "cells == h*w*row + h*column"))
    assert (outer.verdict, inner.verdict, outer.match.game.goal) == ("novel", "novel", "proved")


def test_a_twin_of_a_waiting_assertion_is_a_duplicate_that_does_not_reveal_it():
    _, twin = play("pyramid", STONES, "6*stones - n == 2*n*n*n + 3*n*n")
    assert (twin.verdict, twin.follows_from) == ("duplicate", ())
    assert "stones" not in twin.reason


def test_a_twin_takes_over_when_the_first_is_crowded_out(monkeypatch):
    monkeypatch.setattr(LIMITS, "waiting_per_player", 1)
    first, twin = play("pyramid", STONES, "6*stones - n == 2*n*n*n + 3*n*n")
    play("pyramid", "3*stones <= (n+1)*(n+1)*(n+1)", match=first.match, player=1)
    play("pyramid", LAYER, match=first.match)
    assert (first.verdict, twin.verdict) == ("unproved", "novel")


def test_verdicts_that_rest_on_a_fact_fall_with_it():
    level = puzzle("pyramid")
    accident = Finding(1, read("n != 54321", level.level.loop(1).scope))
    resting, breaker = play(engine.add_facts(level, [accident]), "2*n != 108642", "n < 54321 || n > 54322")
    assert (breaker.verdict, resting.verdict) == ("false", "false")
    assert "n != 54321" not in resting.match.game.view()["loops"][0]["facts"]


@slow
def test_hard_junk_does_not_stop_another_players_proof():
    junk = play("division", *JUNK, player=1)
    (real,) = play("division", "x == q*y + r", match=junk[0].match, player=2)
    assert {each.verdict for each in junk} <= {"undecided", "unproved", "false"}
    assert (real.verdict, real.points) == ("novel", play("division", "x == q*y + r")[0].points)


def test_a_saved_game_goes_on_as_if_it_had_never_stopped():
    whole = play("pyramid", STONES, "n != 777", LAYER, "layer - 1 == n*(n+2)")
    match = Match(engine.load_puzzle(engine.dump_puzzle(puzzle("pyramid"))))
    for move in whole[0].match.moves.values():
        match.game = engine.Game(match.game.puzzle, json.loads(json.dumps(match.game.save())), recall=match.recall)
        match.play(move.text, player=move.player)
    assert [(match.judgements[each.move].verdict, match.points(each.move)) for each in whole] == [
        (each.verdict, each.points) for each in whole
    ]


def test_a_replay_keeps_the_proofs_that_the_solver_no_longer_finds(monkeypatch):
    first = play("nested", "cells == h*w*row", (2, "cells == h*w*row + h*column"))
    match = Match(puzzle("nested"))
    match.game = engine.Game(puzzle("nested"), recall=match.recall, replaying=first[0].match.game.save())
    match.play("cells == h*w*row", 1, 1)
    monkeypatch.setattr("scoring.programs.proofs.prover.solve", lambda *_, **__: Answer("unknown"))
    match.play("cells == h*w*row + h*column", 2, 2)
    assert [match.points(1), match.points(2)] == [each.points for each in first]


terms = st.sampled_from(["x", "y", "q", "r", "q*y", "x - r", "x / y", "r % y", "0", "1", "40", "-q", "x % y"])
comparisons = st.builds("{} {} {}".format, terms, st.sampled_from(["==", "!=", "<=", "<", ">="]), terms)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(comparisons | st.builds("{} || {}".format, comparisons, comparisons), min_size=3, max_size=6))
def test_nothing_proved_is_broken_by_a_run(texts):
    program = puzzle("division").level.program
    proved = [text for text, each in zip(texts, play("division", *texts), strict=True) if each.proved]
    proved += [fact.text for fact in puzzle("division").facts if fact.proved]
    checks = [checker(read(text, program.scopes[1]), program.scopes[1]) for text in proved]
    runs = (Interpreter(program).run(seed=seed, size=5 * seed, steps=300) for seed in range(1_000, 1_020))
    assert all(holds(row.state) for run in runs for _, row in run.rows for holds in checks)


def test_those_proved_together_are_judged_against_earlier_ones_only():
    whole, half = play("pyramid", f"{STONES} && (n < 0 || layer >= (n+1)*(n+1))", "layer <= (n+1)*(n+1)")
    assert (whole.verdict, half.verdict) == ("novel", "novel")
    first, second = play("pyramid", STONES, f"{STONES} && {LAYER}")
    assert [first.points, second.points] == [each.points for each in play("pyramid", STONES, LAYER)]


A, B = "a == i*i + 3*i", "b == i*i*i + i"


@pytest.mark.parametrize(
    "junk",
    [
        [f"{A} && u*u*u + v*v*v + w*w*w != {cubes}" for cubes in (33, 42)],
        [f"{A} || (\\exists integer p; 0 <= p < 1500 && 0*gcd(3**2000 + p, 5**1500) != 0)"],
    ],
    ids=["hard for the solver", "slow on impostors"],
)
@slow
def test_waiting_junk_does_not_stop_two_assertions_from_proving_each_other(junk):
    match = play("pair", *junk, player=1)[0].match
    played = play("pair", A, B, match=match, player=2)
    assert [each.verdict for each in played] == ["novel", "novel"]
    assert [each.points for each in played] == [each.points for each in play("pair", A, B)]


def test_a_duplicate_is_told_once_its_twin_is_proved():
    _, twin, _ = play("pyramid", STONES, STONES, LAYER)
    assert (twin.verdict, twin.proved, twin.points, len(twin.follows_from)) == ("duplicate", True, 0, 1)


def test_an_unproved_fact_tacked_on_to_the_invariant_does_not_lock_its_points():
    level = puzzle("pyramid")
    unprovable = Finding(1, read("stones != 54321", level.level.loop(1).scope))
    level = engine.add_facts(level, [unprovable])
    padded, plain = play(level, f"{LAYER} && stones != 54321", LAYER)
    assert (padded.verdict, plain.verdict, plain.points) == ("unproved", "novel", play(level, LAYER)[0].points)


def with_an_unprovable_fact():
    """The fact is `LAYER` and something that is true but not inductive."""
    level = puzzle("pyramid")
    fact = read("(layer - (n+1)*(n+1))**2 + (stones == 54321 * (n >= 0)) == 0", level.level.loop(1).scope)
    return engine.add_facts(level, [Finding(1, fact)])


def test_a_detectable_assertion_can_be_proved_where_its_fact_cannot():
    (helper,) = play(with_an_unprovable_fact(), LAYER)
    assert (helper.verdict, helper.proved) == ("detectable", True)


@pytest.mark.parametrize("text", ["stones != 54321 && n >= 0", "3*stones != 3*54321", "stones - n != 54321 - n"])
def test_a_restated_fact_takes_no_place_in_the_pool(text):
    level = puzzle("pyramid")
    loop = level.level.loop(1)
    fact = Claim(1, read("stones != 54321", loop.scope))
    # A fact waits only if it has a counterexample, and whether the solver finds this one in time is luck.
    level = replace(level, unproved={**level.unproved, fact: ((1, loop.rows[0].state),)})
    (restated,) = play(level, text)
    assert (restated.verdict, restated.proved, restated.match.game.save()["entries"]) == ("detectable", False, [])


@pytest.mark.parametrize("stalls", [False, True])
def test_a_variation_of_a_fact_is_tried_again_unless_the_fact_stalls_the_solver(monkeypatch, stalls):
    level, check, text = puzzle("pyramid"), Houdini.check, "6*stones >= n*(n+1)*(2*n+1)"
    loop = level.level.loop(1)
    fact, blocker = Claim(1, read(text, loop.scope)), ((1, (0,) * len(loop.scope.columns)),)
    (variation,) = play(replace(level, unproved={fact: blocker}), f"top > 7 ==> {text}")
    assert (variation.verdict, variation.proved) == ("detectable", False)

    def stalling(houdini, claim, *rest, **named):
        return Entailment("unknown") if stalls and claim == fact else check(houdini, claim, *rest, **named)

    monkeypatch.setattr(Houdini, "check", stalling)
    play(level, LAYER, match=variation.match)
    assert variation.proved == (not stalls)
    (newcomer,) = play(level, f"top > 8 ==> {text}", match=variation.match)
    assert newcomer.proved


@pytest.mark.parametrize(
    "text", ["q >= 0", "r >= 70 ==> q >= 0", "x == \\at(x, Pre) || q > 5", "y >= 1 && r <= x", "q >= 9 ==> y >= 1"]
)
def test_a_detectable_assertion_is_detected_by_just_the_machines_whose_facts_imply_it(text):
    level = puzzle("division")
    scope = level.level.scopes[1]
    facts = {name: [each.formula for each in level.facts if each.detector == name] for name in level.detectors}
    implying = {name for name, each in facts.items() if each and implied(scope, each, read(text, scope))}
    (played,) = play(level, text)
    assert (played.verdict, set(played.detected_by)) == ("detectable", implying or {"pooled"})


@pytest.mark.parametrize("text", ["{}", "({}) || x > 7", "y >= 9 ==> ({})", "({}) && q >= 0"])
def test_a_plain_repeat_is_a_duplicate(text):
    _, repeat = play("division", "x == q*y + r", text.format("x == q*y + r"))
    assert (repeat.verdict, repeat.proved, repeat.points) == ("duplicate", True, 0)


def test_a_repeat_behind_a_guard_with_no_value_is_false():
    _, repeat = play("division", "x == q*y + r", "x / q > 9 ==> x == q*y + r")
    assert repeat.verdict == "false"


def test_a_twin_gets_a_larger_budget_than_a_variation_of_a_fact(monkeypatch):
    levels, efforts, check = (puzzle("pyramid"), with_an_unprovable_fact()), {}, Houdini.check

    def noting(houdini, claim, given, effort, deadline, **named):
        efforts[claim.formula] = max(effort, efforts.get(claim.formula, 0))
        return check(houdini, claim, given, effort, deadline, **named)

    monkeypatch.setattr(Houdini, "check", noting)
    twin, scope = "6*stones - n*(n+1)*(2*n+1) == 0", levels[0].level.loop(1).scope
    assert (play(levels[0], STONES, twin)[1].verdict, play(levels[1], LAYER)[0].verdict) == ("duplicate", "detectable")
    assert efforts[read(twin, scope)] > efforts[read(LAYER, scope)]


@slow
@pytest.mark.parametrize("guess", ["n < 1000000", "n < 1000 * 1000", "n != 1500000", "n - 1000000 < 0"])
def test_an_imported_guess_makes_nothing_detectable_unless_it_is_proved(guess):
    level = puzzle("pyramid")
    findings = [Finding(1, read(text, level.level.scopes[1])) for text in (guess, STONES, "layer > -7")]
    imported = engine.add_facts(level, findings)
    for each in (imported, engine.redetect(imported)):
        assert [played.verdict == "detectable" for played in play(each, guess, STONES)] == [False, True]
