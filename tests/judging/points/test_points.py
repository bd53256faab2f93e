"""Each cheap way to points that we know of, closed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring import engine
from scoring.assertions.evaluation import checker
from scoring.detectors.registry import DETECTORS
from scoring.judging.match import Match
from scoring.judging.moves import Move
from scoring.limits import LIMITS
from tests.support.play import LAYER, STONES, play, puzzle

SQUARES = "6*s == (i-1)*i*(2*i-1)"
SUMS = [sum(k * k for k in range(i)) for i in range(13)]


def total(played):
    return sum(each.points for each in played)


@settings(max_examples=8, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                "x - r == y*q",
                "2*x == 2*q*y + 2*r",
                "x <= q*y + r",
                "x >= q*y + r",
                "!(x != q*y + r)",
                "x == q*y + r && q >= 0",
                "q > 30 ==> x == q*y + r",
                "q <= 30 ==> x == q*y + r",
            ]
        ),
        max_size=5,
    ),
    st.integers(0, 5),
)
def test_restating_or_splitting_an_invariant_earns_nothing_extra(pieces, place):
    texts = [*pieces[:place], "x == q*y + r", *pieces[place:]]
    assert total(play("division", *texts, player=1)) <= total(play("division", "x == q*y + r"))


def test_a_restated_invariant_earns_nothing():
    first, second = play("division", "x == q*y + r", "x - r == y*q")
    assert (first.verdict, second.verdict, second.points) == ("novel", "duplicate", 0)


@pytest.mark.parametrize(
    "cases",
    [
        [" && ".join(f"(i == {i} ==> s == {s})" for i, s in enumerate(SUMS))],
        [" || ".join(f"(i == {i} && s == {s})" for i, s in enumerate(SUMS))],
        [f"i == {i} ==> s == {s}" for i, s in enumerate(SUMS)],
        ["i > 7 || " + " || ".join(f"i == {i} && s == {s}" for i, s in enumerate(SUMS[:8]))],
        ["s == (" + "".join(f"i < {i + 1} ? {s} : " for i, s in enumerate(SUMS)) + "0)"],
        [" && ".join(f"({i} - i || !(s - {s}))" for i, s in enumerate(SUMS))],
        ["i > 6 || " + " || ".join(f"i - {i} == 0 && s == {s}" for i, s in enumerate(SUMS[:7]))],
    ],
)
def test_pasting_the_rows_earns_nothing_and_leaves_the_real_invariant_its_points(cases):
    *pasted, real = play("twelve", *cases, SQUARES)
    assert all(each.proved for each in pasted)
    assert total(pasted) == 0
    assert real.points == play("twelve", SQUARES)[0].points > 500


@settings(max_examples=5, derandomize=True, deadline=None)
@given(st.integers(2, 60))
def test_any_number_of_cases_earns_nothing(count):
    cases = " && ".join(f"(n == {n} ==> layer == {(n + 1) ** 2})" for n in range(count))
    pasted, real = play("pyramid", cases, LAYER)
    assert (pasted.points, real.points) == (0, play("pyramid", LAYER)[0].points)


@pytest.mark.parametrize(
    "text",
    [
        "0 <= x <= 100 && (x <= 50 ==> y == 50) && (x >= 51 ==> y == x)",
        "0 <= x <= 50 && y == 50 || 50 < x <= 100 && y == x",
    ],
)
def test_an_invariant_with_two_phases_is_not_a_list_of_cases(text):
    assert play("phases", text)[0].points > 750


def test_copying_the_precondition_earns_nothing():
    *copies, real = play("division", "x >= 0 && y >= 1", "\\at(x, Pre) >= 0", "\\at(r, LoopEntry) == x", "x == q*y + r")
    assert (total(copies), real.points) == (0, play("division", "x == q*y + r")[0].points)


def test_a_bloated_waiting_assertion_cannot_squat_on_the_real_one():
    _, real, _ = play("pyramid", STONES + " + 0" * 50, STONES, LAYER)
    assert real.points == play("pyramid", STONES, LAYER)[0].points


def test_impostors_meet_the_baseline_and_are_not_rows():
    level = puzzle("pyramid")
    loop, impostors = level.level.loop(1), level.impostors[1]
    facts = [checker(fact.formula, loop.scope) for fact in level.facts if not level.weights[fact.detector]]
    assert 400 < len(impostors) <= 500
    assert len({each.iteration for each in impostors}) > 50
    assert all(holds(each.state) for each in impostors for holds in facts)
    assert {each.state for each in impostors}.isdisjoint(row.state for row in loop.rows)


def test_what_no_machine_finds_is_worth_five_times_as_much():
    alone = engine.prepare(puzzle("division").level, only=["source", "daikon"])
    (played,) = play(alone, "x == q*y + r")
    assert played.points == 5 * played.impostors + 2_500


def test_with_every_weight_zero_what_a_machine_finds_is_detectable():
    strict = engine.reweigh(puzzle("division"), dict.fromkeys(DETECTORS, 0))
    (played,) = play(strict, "x == q*y + r")
    assert (played.verdict, played.points) == ("detectable", 0)


def test_the_bonus_is_shared_by_those_whom_the_proof_needs():
    bystander, outer, inner = play("nested", "row*row <= h*h", "cells == h*w*row", (2, "cells == h*w*row + h*column"))
    assert outer.match.game.proof()[1] == [2, 3]
    assert [each.points - each.impostors for each in (outer, inner)] == [250, 250]
    assert (bystander.verdict, bystander.points) == ("detectable", 0)


def test_a_practice_level_pays_nothing():
    outcome = engine.Game(puzzle("division"), practice=True).play(Move(1, 1, 1, "x == q*y + r"))
    assert (outcome.judgements[1].verdict, outcome.awards) == ("novel", [])


def test_a_rejection_cannot_be_undone_by_sending_again_but_can_by_an_admin():
    (first,) = play("division", "x == q*y + r")
    match, paid = first.match, first.points
    match.record(match.game.reject(match.moves[1]))
    (again,) = play(None, "x == q*y + r", match=match, player=1)
    assert (first.points, again.points) == (0, 0)
    match.record(match.game.accept(match.moves[1]))
    assert first.points == paid


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "cubes.csv"
    path.write_text("n,c\n" + "".join(f"{n},{n**3 + n}\n" for n in range(200)))
    return Match(engine.prepare(engine.load_levels(path)[0]))


def test_on_a_table_a_new_assertion_pays_only_once_accepted(table):
    (played,) = play(None, "c == n*n*n + n", match=table)
    assert (played.verdict, played.points) == ("unproved", 0)
    table.record(table.game.accept(table.moves[1]))
    assert (played.verdict, played.proved, played.points > 0) == ("novel", False, True)
    assert play(None, "c - n == n*n*n", match=table)[0].verdict == "duplicate"


def test_rejecting_withdraws_the_award_and_frees_the_impostors(table):
    first, second = play(None, "c == n*n*n + n", "c - n == n*n*n", match=table)
    table.record(table.game.accept(table.moves[1]))
    paid = first.points
    table.record(table.game.reject(table.moves[1]))
    table.record(table.game.accept(table.moves[2]))
    assert (first.points, second.points) == (0, paid)


def test_a_table_reveals_only_a_few_hidden_rows(table):
    loop = table.game.level.loop(1)
    played = play(None, *(f"n != {row.state[0]}" for row in loop.rows[loop.shown :][:15]), match=table)
    assert {each.verdict for each in played} == {"false"}
    assert sum(each.counterexample is not None for each in played) == LIMITS.revealed_rows
