import pytest

from scoring.budgets import LIGHT
from scoring.detectors.recipes import detect
from scoring.programs.proofs.prover import Prover
from scoring.solver.entailment import Entailment, Hardness, hardness
from tests.support.detecting import drawn, facts_of, findings, implies, prepared, program, texts

ARRAY = r"/*@ requires n >= 1 && \valid(a + (0 .. n-1)); ensures %s; */"


def counting(start, body, goal, after=""):
    return f"""void f(int n, int c) {{
        assume(n >= 0 && c >= 1); int s = {start};
        for (int i = 0; i < n; i++) {{ {body} }}
        {after} assert({goal});
    }}"""


@pytest.mark.parametrize(
    ("source", "invariant"),
    [
        pytest.param(counting(0, "s += 2*i + 1;", "s == n*n"), "s == i*i", id="a counter for a bound"),
        pytest.param(counting(0, "s += n;", "s == n*n"), "s == i*n", id="in one occurrence"),
        pytest.param(counting(0, "s += c + unknown() % 1;", "s == n*c && c > 0"), "s == i*c", id="a conjunct dropped"),
        pytest.param(counting(0, "s += c;", "s == 2*n*c + 1", "s = 2*s + 1;"), "s == i*c", id="carried back"),
        pytest.param(counting(0, "if (unknown()) s += c;", "s <= n*c"), "s <= i*c", id="an inequality"),
        pytest.param(counting("n*c", "s -= c;", "s == 0"), "s == (n - i)*c", id="what remains"),
    ],
)
def test_a_textbook_recipe_gives_its_invariant(source, invariant):
    assert implies(detect, program(source), invariant)


def test_what_is_done_and_what_remains_make_up_the_goals_expression():
    source = """int f(int x, int y) {
        assume(y >= 0); int p = x, q = y, done = 0;
        while (q > 0) { if (q % 3 == 0) { p *= 3; q /= 3; } else { done += p; q--; } }
        assert(done == x * y);
    }"""
    assert "done + p * q == x * y" in texts(detect, program(source))


def test_a_quantifiers_range_ends_at_the_counter_and_the_rest_is_untouched():
    goal = r"\forall integer k; 0 <= k < n ==> a[k] == \old(a[k]) + 7"
    puzzle = prepared(
        ARRAY % goal + "void f(int *a, int n) { for (int i = n; i > 0; i--) a[i-1] += 7; }", "source", "recipes"
    )
    assert {
        r"\forall integer k; i <= k && k < n ==> a[k] == \at(a, Pre)[k] + 7",
        r"\forall integer k; 0 <= k && k < i ==> a[k] == \at(a, Pre)[k]",
    } <= set(facts_of(puzzle, "recipes"))
    assert puzzle.machines_prove


def test_the_goal_is_carried_back_through_a_store():
    goal = r"a[0] == sum(\old(a), 0, n)"
    source = ARRAY % goal + "void f(int *a, int n) { int t = 0; for (int i = 0; i < n; i++) t += a[i]; a[0] = t; }"
    assert "t == sum(a, 0, i)" in texts(detect, program(source))


def test_an_inner_loop_aims_at_the_outer_loops_invariant():
    source = counting(0, "for (int j = 0; j < c; j++) s += 3;", "s == 3*n*c")
    assert implies(detect, program(source), "s == 3*i*c + 3*j", loop=2)


def test_an_earlier_loop_aims_at_the_later_loops_invariant():
    source = counting(0, "s += c;", "s == 0", "for (int j = n; j > 0; j--) s -= c;")
    assert implies(detect, program(source), "s == i*c")


def test_a_guess_that_the_rows_never_come_near_to_breaking_needs_proof():
    level = program(counting(0, "s += unknown() % 2;", "s <= 2000000000"))
    assert "s <= 2000000000" not in texts(detect, level)


def test_a_guess_that_is_not_inductive_is_strengthened():
    source = """void f(int mode) {
        int x = 0, y = 0;
        while (unknown()) { x++; y += mode > 0 ? 7 : -1; }
        if (mode > 0) assert(y != 7 * x + 3 && y >= 0);
    }"""
    assert prepared(source, "recipes").machines_prove


def test_a_phase_that_no_run_reaches_is_guessed_from_a_leap():
    source = """void f(void) {
        int t = 0, level = 11;
        while (t < 90000000) { if (t >= 40000000) level += 2; t++; }
        assert(level == 100000011);
    }"""
    assert prepared(source, "recipes", "splits").machines_prove


def test_a_goal_that_fails_only_far_beyond_the_rows_is_not_proved():
    source = "void f(void) { int t = 0, u = 0; while (t < 90000000) { if (t != 70000001) u++; t++; } assert(u == t); }"
    assert not prepared(source, "source", "recipes", "splits").machines_prove


def test_a_table_has_no_goal_to_start_from():
    assert findings(detect, drawn("x y", lambda pick: (x := pick(0, 99), 2 * x))) == []


def test_a_fact_that_stalls_a_light_proof_gets_more_effort_if_the_goal_hangs_on_it(monkeypatch):
    source = counting(0, "s += 2*i + 1;", "s == n*n")
    keeps = Prover.keeps

    def stalling_when_light(self, claim, hypotheses, effort, *rest, **named):
        if effort <= LIGHT and hardness(claim.formula) == Hardness.EQUATION:
            return Entailment("unknown")
        return keeps(self, claim, hypotheses, effort, *rest, **named)

    monkeypatch.setattr(Prover, "keeps", stalling_when_light)
    assert "s == i * i" in facts_of(prepared(source, "recipes"), "recipes")
