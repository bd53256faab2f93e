"""The file's annotations mean what ACSL says, also where a player's assertion would mean something else."""

import pytest

from scoring.errors import Refusal
from scoring.programs.proofs.prover import Prover
from scoring.programs.runs.sampling import sample_level
from tests.support.running import program_of, run

BEFORE = "typedef unsigned char byte; enum side { LEFT, RIGHT }; enum { true = 7 }; int g[2];"


def goal(source):
    return Prover(program_of(source)).prove({}).goal


def asserting(clause):
    body = "int *own = calloc(1, sizeof(int)), *late = 0, *never = 0; late = malloc(4); while (unknown()) {"
    return f"{BEFORE} void f(int n, int *a, int *b) {{ {body}\n//@ assert {clause};\n}} }}"


@pytest.mark.parametrize(
    ("declared", "term", "value"),
    [
        ("void f(int *a)", "\\old(a)[0]", 2),
        ("void f(int a[1])", "\\at(a, Pre)[0]", 2),
        ("void f(int *a)", "*\\old(a)", 2),
        ("void f(int *a)", "*(\\old(a) + 0)", 2),
        ("void f(int *a)", "\\old(\\old(a)[0])", 1),
        ("void f(int *a)", "\\old(a[0])", 1),
        ("void f(int *a)", "sum(\\old(a), 0, 1)", 1),
        ("int a[1]; void f(void)", "\\old(a)[0]", 1),
    ],
)
def test_an_old_pointer_reads_todays_memory_and_an_old_array_keeps_its_elements(declared, term, value):
    before, _, function = declared.rpartition(";")
    source = f"{before};\n//@ requires a[0] == 1; ensures {term} == %d;\n{function} {{ while (0); a[0] = 2; }}"
    assert (goal(source % value), goal(source % (3 - value))) == ("holds", "fails")


@pytest.mark.parametrize(
    ("binder", "low", "high"),
    [
        ("int k", -(2**31), 2**31 - 1),
        ("unsigned k", 0, 2**32 - 1),
        ("const signed char j, k", -128, 127),
        ("integer j, short int k", -(2**15), 2**15 - 1),
        ("long long k, integer j", -(2**63), 2**63 - 1),
        ("byte k", 0, 255),
        ("size_t k", 0, 2**64 - 1),
        ("enum side k", 0, 2**32 - 1),
        ("_Bool k", 0, 1),
    ],
)
def test_a_typed_quantifier_ranges_over_its_type(binder, low, high):
    ends = f"(\\exists {binder}; k == {low}) && (\\exists {binder}; k == {high})"
    assert goal(asserting(f"{ends} && \\forall {binder}; {low} <= k <= {high}")) == "holds"
    assert goal(asserting(f"\\exists {binder}; k < {low} || k > {high}")) == "fails"


def test_no_int_is_larger_than_the_largest():
    source = asserting("\\exists int k; k > n")
    assert goal(source) == "fails"
    endings = [run(source, {"n": n, "unknown() on line 1": [1, 0]})[1].ending for n in (2**31 - 1, 5)]
    assert endings == ["goal", "finished"]
    assert goal(asserting("\\exists int j, integer k; k > n")) == "holds"


@pytest.mark.parametrize(
    "clause",
    [
        "a != b && a == \\at(a, Pre) && a != g && own != a",
        "\\at(own, LoopEntry)[0] == 0",
        "(1 < 2) == 2 && !0 == 5",
        "(byte) 257 == 1 && (uint16_t) -1 == 65535 && (integer) n == n",
        "sizeof(byte) + sizeof(unsigned long) == 9",
        "010 == 8 && '@' == 64 && ';' == 59",
        "true == 7",
        "\\at(n + 1, Here) ≡ n + 1",
        "\\at(n, LoopCurrent) == \\at(\\at(n, Here), Pre)",
        "(\\let m = n + 1; \\forall integer n; n == m ==> n > \\at(m, Pre) - 1)",
        "(n < 0 ^^ n >= 0) && (6 ^ 3) == 5 && (named: n² >= 0)",
        "\\separated(a + (0 .. 1), a + (2 .. 3), b) && !\\separated(a + (0 .. 2), a + 2) && a + 1 != a",
        "n + 1 \\in (n .. n + 2) && !(n \\in {n - 1, n + 1}) && n \\in {0, n}",
        "\\base_addr(a) == \\base_addr(a + 1)",
        "∀ ℤ k; k < k + 1",
    ],
)
def test_a_clause_has_the_value_that_acsl_gives_it(clause):
    assert (goal(asserting(clause)), goal(asserting(f"!({clause})"))) == ("holds", "fails")


def test_pointers_that_differ_may_hold_the_same_elements():
    source = "//@ requires \\valid(a) && \\valid(b) && a != b;\nvoid f(int *a, int *b) { while (0); assert(*a != *b); }"
    assert goal(source) == "fails"


@pytest.mark.parametrize(
    ("clause", "cause"),
    [
        ("\\at(n, Post) == n", "label"),
        ("\\at(n, pre) == n", "label"),
        ("\\forall real x; x == x", "ranges over integers"),
    ],
)
def test_a_clause_whose_meaning_is_not_modelled_is_refused(clause, cause):
    with pytest.raises(Refusal, match=rf"loop\.c:2: .*{cause}"):
        program_of(asserting(clause))


def test_pointers_with_different_bases_are_not_put_in_one_array():
    with pytest.raises(Refusal, match="never in the same array"):
        program_of("//@ requires \\base_addr(a) != \\base_addr(b);\nvoid f(int *a, int *b) { while (*a) *b = 0; }")


def test_inputs_are_drawn_for_nested_quantifiers_over_two_arrays():
    within = "\\forall integer j, k; 0 <= j < 2 && 0 <= k < 2 ==> a[j] <= b[k]"
    source = f"//@ requires {within};\nvoid f(int a[2], int b[2]) {{ while (0); }}"
    [loop] = sample_level(program_of(source), "level").loops
    assert loop.rows
    assert all(max(row.state[0]) <= min(row.state[1]) for row in loop.rows)


def test_a_logic_type_is_refused_only_where_it_is_used():
    declared = "//@ type natural = integer;\n"
    assert goal(declared + asserting("n == n")) == "holds"
    with pytest.raises(Refusal, match="natural"):
        program_of(declared + asserting("\\forall natural k; k >= 0"))


@pytest.mark.parametrize(
    ("listed", "call", "kept", "changed"),
    [
        ("*p", "n ? &x : &y", "x == 0 || y == 0", "x == 0"),
        ("p[0 .. 1]", "v + 1", "v[0] == 0 && v[3] == 0", "v[2] == 0"),
        ("*(p + 1)", "grid[1]", "grid[1][0] == 0 && grid[0][1] == 0", "grid[1][1] == 0"),
    ],
)
def test_a_call_by_contract_changes_just_what_it_assigns(listed, call, kept, changed):
    source = f"""/*@ assigns {listed}; */ void touch(int *p);
    void f(int n) {{ int x = 0, y = 0, v[4] = {{0}}, grid[2][2] = {{0}}; touch({call}); while (0); assert(%s); }}"""
    assert (goal(source % kept), goal(source % changed)) == ("holds", "fails")


def test_a_variable_declared_in_the_loop_has_no_value_at_its_entry():
    with pytest.raises(Refusal, match="no value"):
        program_of("void f(int n) { while (unknown()) { int n = 0;\n//@ assert \\at(n, LoopEntry) == 0;\n} }")


@pytest.mark.parametrize("clause", ["\\exists int k; n == 2 * k", "\\exists long k; k < 0 && k * k == n + 3"])
def test_a_run_finds_a_small_witness_in_a_wide_type(clause):
    assert run(f"//@ requires {clause};\nvoid f(int n) {{ while (0); }}", {"n": 6})[1].ending == "finished"
