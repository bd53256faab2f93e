"""C whose meaning is easy to lose on the way to the prover."""

import pytest

from scoring.errors import Refusal
from scoring.programs.proofs.prover import Prover
from tests.support.running import after, program_of, run


def goal(statements, before="", **options):
    return Prover(program_of(f"{before}\nint main() {{ while (0); {statements} }}", **options)).prove({}).goal


@pytest.mark.parametrize("condition", ["a[i] == 7 && one(i)", "one(6 / (i - 3))", "one(0) && (a[i] = 1)", "at(a, i)"])
def test_a_goal_with_a_call_in_it_still_needs_a_value(condition):
    before = "int one(int x) { return 1; } int at(int *a, int i) { return a[i] || 1; }"
    statements = f"int a[3] = {{7, 7, 7}}; int i = %d; assert({condition});"
    assert (goal(statements % 3, before), goal(statements % 2, before)) == ("fails", "holds")
    assert run(f"{before} int main() {{ while (0); {statements % 3} }}")[1].ending == "goal"


@pytest.mark.parametrize("argument", ["(double)a[i]", "1.5 * a[i]", "i > 1 ? (double)a[i] : 0.5"])
def test_a_read_inside_a_printed_float_is_checked(argument):
    statements = f'int a[3] = {{0}}; int i = %d; printf("%%f", {argument});'
    assert [goal(statements % i, integers="checked") for i in (2, 3)] == ["holds", "fails"]


@pytest.mark.parametrize("operator", ["==>", "⇒", "implies", "OR", "∨"])
def test_a_precondition_is_not_split_across_a_looser_operator(operator):
    source = f"//@ requires n > 0 && m > 0 {operator} n == m;\nvoid f(int n, int m) {{ while (0); assert(n > 0); }}"
    assert Prover(program_of(source)).prove({}).goal == "fails"


def test_an_input_function_keeps_the_type_of_its_junk():
    assert goal("assert(nondet_byte() >= 0);", "int nondet_byte(void) { unsigned char c; return c; }") == "holds"


def test_a_contract_on_a_printing_function_is_checked():
    before = "/*@ requires x > 0; assigns \\nothing; */ void vtrace1(int x);"
    assert (goal("vtrace1(0);", before), goal("vtrace1(1);", before)) == ("fails", "holds")


def test_the_clock_may_be_written_to_a_variable():
    assert goal("long t = 0; srand(time(&t)); assert(t == 0);") == "fails"


def test_const_carries_through_a_typedef():
    source = "typedef const int fixed; fixed N = 3; void f(void) { while (0); assert(N == 3); }"
    assert Prover(program_of(source)).prove({}).goal == "holds"
    before = "typedef int *cells; void nondet_fill(const cells p);"
    assert goal("int a[1] = {0}; nondet_fill(a); assert(a[0] == 0);", before) == "fails"


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ("SIZE_MAX > 0xffffffff && ULONG_MAX > UINT_MAX", 1),
        ("0xFFFFFFFFFFFFFFFF > 0", 1),
        ("-1 < 0xffffffff", 1),
        ("-1 < 0u", 0),
        ("-7 % 2 == -1 && -7 / 2 == -3", 1),
        ("1 ? 2 : 0 ? 0 : 0", 1),
        ("(0u < 1) - 2 < 0", 1),
        ("0 && 1 / 0", 0),
        ("!nothing && !int && 'a' == 97 && ~0 == -1 && 1 << 40 > INT_MAX", 1),
        ("defined(INT_MAX) && !defined(RAND_MAX)", 1),
        ("__STDC_VERSION__ >= 199901L", 1),
    ],
)
def test_a_conditional_directive_is_evaluated_as_in_c(condition, value):
    assert after(f"int x = 0;\n#if {condition}\nx = 1;\n#endif", "#include <limits.h>\n#include <stdint.h>") == {
        "x": value
    }


def test_an_included_limit_is_defined():
    before = "#include <limits.h>\n#ifndef INT_MAX\n#define INT_MAX 32767\n#endif"
    assert after("int x = INT_MAX;", before) == {"x": 2**31 - 1}


@pytest.mark.parametrize(
    ("before", "statements", "value"),
    [
        ("static int g; int up() { return ++g; } int first(int a, int b) { return a; }", "int x = first(g, up());", 1),
        ("enum { N = 4 }; typedef int row[N];", "int x; { int N = 2; row a; x = sizeof a; }", 16),
        ("enum { B = 7 }; int f() { static enum { A, B } s; return B; }", "f(); int x = f();", 1),
        ("enum { B = 7 };", "if (sizeof(enum { B })); int x = B;", 7),
        ("", 'int x; { char s[] = "\\u00e9"; x = sizeof s; }', 3),
    ],
)
def test_a_name_or_literal_has_the_value_that_gcc_gives_it(before, statements, value):
    assert after(statements, before)["x"] == value


@pytest.mark.parametrize(
    ("before", "statements", "cause"),
    [
        ("void fill(void *p) { nondet_bytes(p, 4); }", "int x, *p = &x; fill(&p);", "pointers"),
        ("int size; /*@ requires n <= size; */ void f(int n); void f(int size) { size++; }", "f(5);", "Rename"),
        ("", "int n = 2; typedef int row[n]; n = 5; row a; a[0] = 1;", "variable-length"),
        ("void f(int n, int a[n++]) { a[0] = n; }", "int a[2]; f(1, a);", "effects"),
    ],
)
def test_what_would_silently_change_meaning_is_refused(before, statements, cause):
    with pytest.raises(Refusal, match=cause):
        goal(statements, before)


def test_a_macro_that_is_redefined_is_no_constant_and_nor_is_one_made_from_it():
    before = "#define N 3\n#define SAME 1\n#define SAME  1\n#define M (N + 1)\n"
    program = program_of(before + "int main() { for (int i = 0; i < M; i++); }\n#undef N\n#define N 9\n")
    assert {"N", "M", "SAME"} & program.scopes[1].constants.keys() == {"SAME"}


def test_a_loop_made_by_goto_has_the_constants_of_its_own_block():
    source = "enum { K = 9 }; int main() { int i = 0; { enum { K = 3 }; again: if (++i < K) goto again; } }"
    assert program_of(source).scopes[1].constants["K"] == 3


@pytest.mark.parametrize("split", ["-\\\n-n;", "n = 1\\\r\n2;", "n = n /\\\n* 2 */ 1;", "n +\\\n\\\n= 1;"])
def test_a_token_that_is_split_over_two_lines_is_refused(split):
    with pytest.raises(Refusal, match="over two lines"):
        program_of(f"int main(int n) {{ {split} while (0); }}")


def test_lines_are_joined_with_nothing_between_them():
    statements = "int n = 1 +\\\n2; /* one *\\\n/ n++; /* two */ n = NEXT(n);"
    assert after(statements, "#define NEXT\\\n(x) x + 1")["n"] == 5
