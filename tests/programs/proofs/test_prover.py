import pytest

from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.budgets import NORMAL, Deadline
from scoring.programs.c.front_end import read_program
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.prover import Prover
from scoring.solver.queries import Answer
from tests.support.play import SOURCES

STEPS = """void walk(int n) {
    assume(n >= 0);
    int i = 0, s = 0;
    while (i < n) {
        if (i % 2)
            s += 3;
        else
            s += 1;
        i++;
    }
    assert(s <= 3 * n);
}"""


def prove(source, *texts, integers="math"):
    program, invariants = read_program(source, "test.c", integers=integers), {}
    for loop, text in (each if isinstance(each, tuple) else (1, each) for each in texts):
        invariants.setdefault(loop, []).append(read(text, program.scopes[loop]))
    return Prover(program).prove(invariants)


def statuses(proof):
    return proof.entry, proof.preserved, proof.goal


@pytest.mark.parametrize(
    ("invariants", "expected"),
    [
        (["s <= 3*i", "i <= n"], ("holds", "holds", "holds")),
        (["s <= 3*i"], ("holds", "holds", "fails")),
        (["s < 3*i", "i <= n"], ("fails", "holds", "holds")),
        (["s <= 2*i", "i <= n"], ("holds", "fails", "holds")),
        (["false"], ("fails", "holds", "holds")),
        (["n < 0"], ("fails", "holds", "holds")),
        (["s / i <= 3", "i <= n"], ("fails", "fails", "fails")),
    ],
)
def test_the_three_obligations_are_reported_apart(invariants, expected):
    assert statuses(prove(STEPS, *invariants)) == expected


def test_a_failure_shows_the_state_before_the_branches_and_the_state_after():
    failure = prove(STEPS, "s <= 2*i").loops[1].preserved.model
    (_, before), after = failure.states[-1], failure.after
    assert failure.branches == ((4, True), (5, True))
    assert (after[1] - before[1], after[2] - before[2]) == (1, 3)


def test_only_what_the_proof_needs_is_kept():
    needed = prove(STEPS, "s >= 0 && s <= 3*i", "i <= n").needed
    assert [to_c(each) for each in needed[1]] == ["s <= 3 * i", "i <= n"]


def test_what_is_known_of_variables_that_the_loop_leaves_alone_stays_known():
    source = "void f(int n) { int m = n * n, i = 0; while (i < n) i++; assert(m >= 0); }"
    assert prove(source).goal == "holds"


def test_a_loop_that_may_be_skipped_says_nothing_where_it_is():
    source = "void f(int n) { int i = 0; if (n > 0) { while (i < n) i++; } assert(n > 0); }"
    assert statuses(prove(source, "n > 0")) == ("holds", "holds", "fails")


def test_a_loop_in_a_function_must_hold_for_every_call():
    source = """int up(int n) { int i = 0; while (i < n) i++; return i; }
                int main(void) { assert(up(3) == 3); up(-1); }"""
    assert statuses(prove(source, "i <= n")) == ("fails", "holds", "holds")
    assert statuses(prove(source, "i <= n || i == 0")) == ("holds", "holds", "holds")


@pytest.mark.parametrize(
    ("integers", "preserved", "goal"),
    [("math", "holds", "holds"), ("wrap", "fails", "holds"), ("checked", "holds", "fails")],
)
def test_overflow_depends_on_the_semantics(integers, preserved, goal):
    source = "void f(void) { int x = 0; while (unknown()) x += 2; assert(x >= 0); }"
    assert statuses(prove(source, "x >= 0", integers=integers)) == ("holds", preserved, goal)


def test_unsigned_values_wrap_even_under_math():
    source = "void f(void) { unsigned x = 1; while (unknown()) x++; assert(x >= 1); }"
    assert prove(source, "x >= 1").preserved == "fails"


def test_a_division_by_zero_ends_that_path_unless_checked():
    source = "void f(int d) { int x = 0; while (x < 9) x += 9 / d; assert(d != 0); }"
    assert statuses(prove(source, "x == 0 || d != 0")) == ("holds", "holds", "holds")
    assert prove(source, "x == 0 || d != 0", integers="checked").goal == "fails"


def test_a_sum_follows_writes_to_its_array():
    source = """void f(int n) {
        assume(n > 0); int a[n], i = 0;
        while (i < n) { a[i] = 2; i++; }
    }"""
    assert statuses(prove(source, "0 <= i <= n", "sum(a, 0, i) == 2*i"))[:2] == ("holds", "holds")
    assert prove(source, "0 <= i <= n", "sum(a, 0, n) == sum(\\at(a, LoopEntry), 0, n)").preserved == "fails"


def test_a_bound_on_an_exponent_bounds_its_power():
    source = "void f(void) { unsigned k = 0, p = 1; while (k < 7) { k++; p *= 2; } assert(p == 128); }"
    assert statuses(prove(source, "k <= 7", "p == 1 << k")) == ("holds", "holds", "holds")


def test_a_failure_is_reused_only_while_it_still_fits(monkeypatch):
    program = read_program(STEPS, "test.c")
    prover, scope = Prover(program), program.scopes[1]

    def keeps(text, *given):
        claim, *hypotheses = (Claim(1, read(each, scope)) for each in (text, *given))
        return prover.keeps(claim, hypotheses, NORMAL, Deadline(20), ["preserved"])

    first = keeps("s != 7")
    assert (first.status, keeps("s != 7", "s > 7").status, keeps("s >= 0").status) == ("fails", "holds", "holds")
    monkeypatch.setattr("scoring.programs.proofs.prover.solve", lambda *_, **__: Answer("unknown"))
    assert keeps("2*s != 14").model == first.model
    assert keeps("2*s != 14", "s > 7").status == "unknown"


def test_shrinking_a_nonlinear_proof_never_proves_its_idle_claims(monkeypatch):
    program, tried, keeps = read_program(SOURCES["division"], "test.c"), set(), Prover.keeps
    needed = [Claim(1, read(text, program.scopes[1])) for text in ("x == q*y + r", "r >= 0")]
    idle = [Claim(1, read(f"q + {slack} >= 0", program.scopes[1])) for slack in range(12)]
    monkeypatch.setattr(Prover, "keeps", lambda *given, **named: tried.add(given[1]) or keeps(*given, **named))
    assert Houdini(Prover(program)).shrink([], [*idle, *needed], Deadline(30)) == needed
    assert tried == set(needed)
