from tests.support.detecting import prepared


def test_it_finds_a_disjunctive_invariant_that_our_prover_accepts():
    source = """void f(int n) {
        assume(n > 0); int x = 0, y = 0;
        while (x < 2 * n) { if (x < n) y += 3; else y -= 3; x++; }
        assert(y == 0);
    }"""
    puzzle = prepared(source, "horn")
    assert puzzle.machines_prove
    assert all(fact.proved for fact in puzzle.facts)


def test_its_counterexample_is_replayed_into_a_real_run():
    source = """void f(int a, int b) {
        int i = 0, x = 0;
        while (i < 20) { x += a; i++; }
        assert(x + 7 * b != 1000003 || a < 1000);
    }"""
    inputs = dict(prepared(source, "horn").level.refutation.inputs)
    assert 20 * inputs["a"] + 7 * inputs["b"] == 1000003


def test_it_finds_what_holds_of_every_element():
    source = """void f(int n) {
        assume(n > 0); int a[n], top = 0;
        for (int i = 0; i < n; i++) if (a[i] > top) a[i] = top++;
        int at = unknown(); assume(0 <= at && at < n);
        assert(a[at] <= top);
    }"""
    puzzle = prepared(source, "horn")
    assert puzzle.machines_prove
    assert any(fact.proved and fact.formula.op == "forall" for fact in puzzle.facts)


def test_it_claims_nothing_about_a_goal_that_takes_two_positions_at_once():
    source = """void f(int n) {
        assume(n > 2); int a[n], x = unknown();
        for (int i = 0; i < n; i++) { a[i] = x; x += unknown() ? 1 : 2; }
        assert(a[n / 2] < a[n - 1]);
    }"""
    puzzle = prepared(source, "horn")
    assert (puzzle.facts, puzzle.machines_prove, puzzle.level.refutation) == ((), False, None)
