import pytest

from scoring.errors import Refusal
from scoring.integers import SEMANTICS
from scoring.programs.c.front_end import UNWRAPPED
from scoring.programs.form import Assert, Assign, Head
from scoring.programs.proofs.prover import Prover
from tests.support.running import after, program_of, run, states


@pytest.mark.parametrize(
    ("statements", "math", "wrap"),
    [
        ("int x = 2147483647; x++;", 2**31, -(2**31)),
        ("unsigned x = 0; x--;", 2**32 - 1, 2**32 - 1),
        ("int y = 300; char x = y;", 44, 44),
        ("long y = 1L << 32; int x = y;", 2**32, 0),
        ("int y = 300; int x = (char) y;", 44, 44),
        ("unsigned y = 4294967295u; int x = y;", -1, -1),
        ("int x = -1 < 1u;", 0, 0),
        ("int x = -1L < 1u;", 1, 1),
        ("unsigned char y = 200; int x = y + y;", 400, 400),
        ("int y = -7; int x = y / 2 * 10 + y % 2;", -31, -31),
        ("_Bool x = 256;", 1, 1),
        ("int y = 1; long x = y << 31;", 2**31, -(2**31)),
        ("int x = '\\377' + '\\n' + 0x10 + 010;", 33, 33),
        ("long y[3]; int x = sizeof y / sizeof y[0] + sizeof(short);", 5, 5),
        ("int x = ({ int t = 4; t * t; });", 16, 16),
        ("int y = -4; int x = abs(y);", 4, 4),
    ],
)
def test_integers_follow_the_chosen_semantics(statements, math, wrap):
    assert (after(statements)["x"], after(statements, integers="wrap")["x"]) == (math, wrap)


@pytest.mark.parametrize(
    ("statement", "part", "otherwise"),
    [
        ("x = x + 2147483647;", "no signed overflow", "finished"),
        ("x = -2147483647 - x; x %= -1;", "no signed overflow", "finished"),
        ("x = 1 / (x - 1);", "no division by zero", "no value"),
        ("a[x + 1] = 0;", "no index outside its array", "no value"),
        ("a[-x];", "no index outside its array", "no value"),
        ("x = 1 << (x + 31);", "no shift past the width", "no value"),
        ("int b[-x];", "no array of negative length", "no value"),
    ],
)
def test_undefined_behaviour_breaks_the_goal_only_when_checked(statement, part, otherwise):
    source = f"int main() {{ int x = 1, a[2];\n{statement}\nwhile (0); }}"
    checked = run(source, integers="checked")[1]
    assert (checked.ending, checked.line, checked.text) == ("goal", 2, part)
    assert run(source)[1].ending == otherwise


def test_a_guarded_operand_is_not_evaluated():
    assert after("int z = 0, n = 0, x = z && 1 / z, y = z ? 1 / z : 5; z && n++; !z || n++;")["n"] == 0


def test_casts_appear_only_where_a_value_can_leave_its_type():
    source = "void f(unsigned u, unsigned char c) { long x = u / 2 + c; u = u * u + u - 1; while (x) x--; }"
    values = [repr(each.value) for each in program_of(source).code if isinstance(each, Assign)]
    assert "(+ (/ u 2) c)" in values
    assert "(cast unsigned int (- (+ (* u u) u) 1))" in values


def test_the_preprocessor_and_gnu_extensions_are_understood():
    before = """#include <stdint.h>
#define SQUARE(x) ((x) * \\
   (x))
#define JOIN(a, b) a##b
#if defined(SQUARE) && INT_MAX > 40000 && 1ULL << 3 == 8
#define N SQUARE(3)
#else
#error no
#endif
typedef uint8_t byte __attribute__((unused));
extern void stop(void) __asm__("halt") __attribute__((__noreturn__));
enum colour { RED, GREEN = 5, BLUE };"""
    state = after("byte JOIN(x, 1) = N + 255; enum colour c = BLUE; bool t = true;", before)
    assert state == {"x1": 8, "c": 6, "t": 1}


def test_an_include_never_opens_a_file(tmp_path):
    (tmp_path / "secret.h").write_text("#define SECRET 1\n")
    assert after("int x = 0;\n#ifdef SECRET\nx = 1;\n#endif", f'#include "{tmp_path}/secret.h"') == {"x": 0}


def test_assertions_may_use_the_files_constants():
    source = "#define N (4 * 5)\n#define CODE x++\nenum { A = 3 }; const int K = 7; void f(int x) { while (x) CODE; }"
    constants = program_of(source).scopes[1].constants
    assert {name: constants.get(name) for name in ("N", "A", "K", "CODE")} == {"N": 20, "A": 3, "K": 7, "CODE": None}


@pytest.mark.parametrize("save", [lambda s: s.replace("\n", "\r\n"), lambda s: s.replace("\n", "\r"), "\ufeff".__add__])
def test_line_ends_and_a_byte_order_mark_change_nothing(save):
    source = "#define N 3 // größe\nint main() {\n\x0c  int i = 0;\n  while (i < N) i++;\n  //@ assert i == N;\n}\n"
    assert program_of(save(source)).code == program_of(source).code


def test_globals_start_at_zero_only_for_main():
    source = "int g, h = 4; const int t[2] = {8, 9}; void f() { while (t[0] < 0); } int main() { f(); }"
    assert states(source) == [{"g": 0, "h": 4, "t": (8, 9)}]
    assert states(source, {"g": 5, "h": 6}, function="f") == [{"g": 5, "h": 6, "t": (8, 9)}]


def test_a_static_local_keeps_its_value_between_calls():
    assert after("int x = next(); x = 10 * x + next();", "int next() { static int n = 3; return ++n; }")["x"] == 45


def test_an_assignment_keeps_its_value_when_a_call_changes_the_variable():
    assert after("int x = (g = 1) + reset();", "int g; int reset() { g = 50; return 0; }")["x"] == 1


def test_columns_are_the_variables_in_scope_and_their_earlier_values():
    source = "void f(int n, unsigned u) { int s = 0; { int gone; } for (int i = 0; i < n; i++) { int t = i; s += t; } }"
    columns = program_of(source).scopes[1].columns
    visible = [(each.name, each.changes, each.low) for each in columns if not each.earlier]
    assert visible == [("n", False, -(2**31)), ("u", False, 0), ("s", True, None), ("i", True, None)]
    earlier = [f"\\at({name}, LoopEntry)" for name in "nusi"] + ["\\at(n, Pre)", "\\at(u, Pre)"]
    assert [each.name for each in columns if each.earlier] == earlier


def test_earlier_values_are_those_at_the_start_and_at_each_entry():
    program, result = run("void f(int n) { n++; while (n < 4) { n++; while (n % 2) n++; } }", {"n": -1})
    assert [row.state for loop, row in result.rows if loop == 2] == [(1, 1, -1), (2, 1, -1), (3, 3, -1), (4, 3, -1)]
    assert [row.iteration for loop, row in result.rows if loop == 2] == [0, 1, 0, 1]
    assert sorted(program.scopes) == [1, 2]


def test_a_shadowed_variable_comes_back():
    assert after("int x = 1; { int x = 2; x++; } x += 10;") == {"x": 11}


def test_a_do_loop_has_its_head_before_the_body_and_while_zero_is_no_loop():
    source = "int main() { int i = 0; do { do { i++; } while (0); } while (i < 3); }"
    assert states(source) == [{"i": 0}, {"i": 1}, {"i": 2}]


def test_loops_are_numbered_in_source_order_among_the_functions_reached():
    source = """void unused(float *p) { while (*p) p++; }
void count(int n) { while (n) n--; }
int main() { for (int i = 0; i < 1; i++); count(1); count(2); }"""
    assert [(each.loop, each.line) for each in program_of(source).code if isinstance(each, Head)] == [
        (2, 3),
        (1, 2),
        (1, 2),
    ]


def test_a_goto_back_makes_a_loop():
    assert states("int main() { int i = 0; again: if (i < 2) { i++; goto again; } }") == [{"i": n} for n in range(3)]


def test_a_goto_past_a_declaration_leaves_an_input():
    assert after("goto on; int x = 5; on: ;", inputs={"x": 9}) == {"x": 9}


@pytest.mark.parametrize(
    "body",
    [
        "while (i < 3) i++; if (i == 3) goto ERROR; return 0; ERROR: {;\n//@ assert(\\false);\n}",
        "if (i) { ERROR: reach_error(); } while (i < 3) i++; goto ERROR;",
    ],
)
def test_an_error_label_is_a_goal_from_either_side(body):
    program, result = run(f"int main() {{ int i = 0; {body} }}")
    assert (result.ending, len(result.rows), len(program.scopes)) == ("goal", 4, 1)


def test_a_label_that_spins_just_ends_the_run():
    program, result = run("int main() { int i = 0; while (i < 2) i++; STOP: goto STOP; }")
    assert (result.ending, len(program.scopes)) == ("finished", 1)


SV_COMP = """void reach_error() { __assert_fail("0", "a.c", 1, "reach_error"); }
void assume_abort_if_not(int c) { if (!c) { abort(); } }
void __VERIFIER_assert(int c) { if (!(c)) { ERROR: { reach_error(); abort(); } } return; }
int main() {
  unsigned char n = __VERIFIER_nondet_uchar();
  assume_abort_if_not(n > 1);
  while (n > 9) n--;
  __VERIFIER_assert(n  ==  /* nine */ 9);
}"""


@pytest.mark.parametrize(("n", "ending", "line"), [(0, "assumption", 6), (5, "goal", 8), (268, "finished", 8)])
def test_conventional_calls_are_reported_at_the_callers_line(n, ending, line):
    result = run(SV_COMP, {"n": n})[1]
    assert (result.ending, result.line, result.inputs) == (ending, line, (("n", n % 256),))
    assert result.text == ("n == 9" if ending == "goal" else "")


def test_a_conventional_name_that_does_something_else_is_followed():
    before = "int failed; void assert(int c) { if (!c) failed++; } int unknown() { return 4; }"
    assert after("assert(0); int x = unknown();", before) == {"failed": 1, "x": 4}


def test_an_empty_vassume_is_an_assumption_and_mainq_is_the_entry():
    source = "void vassume(int b) {} void mainQ(int n) { vassume(n > 0); while (n) n--; } void main(int c, char **v) {}"
    assert run(source, {"n": 0})[1].ending == "assumption"


def test_output_keeps_only_the_effects_of_its_arguments():
    assert after('int i = 0; printf("%d %f\\n", i++, (double) i / 2); fprintf(stderr, "x");') == {"i": 1}


def test_scanf_and_the_command_line_give_inputs():
    source = (
        'int main(int argc, char **argv) { int n; scanf("%d", &n); n += atoi(argv[1]) - atoi(argv[1]); while (0); }'
    )
    assert states(source, {"n": 6, "argc": 2}) == [{"argc": 2, "n": 6}]


def test_a_first_value_that_nothing_sees_is_no_input():
    assert run("int main() { int n; n = unknown(); while (0); }", {"n": 3})[1].inputs == (("n", 3),)


CONTRACT = """/*@ requires n >= 0 && \\valid(a + (0 .. n-1));
  @ ensures \\result == \\old(n) + %s;
  @ ensures \\forall integer k; 0 <= k < n ==> a[k] == \\old(a[k]) + 1;
  @*/
int bump(int *a, int n) { int count = 0; while (n) { a[--n]++; count++; } return count; }"""


def test_a_contract_gives_the_precondition_the_lengths_and_the_goal():
    inputs = {"n": 2, "a": (7, 8, 9)}
    assert states(CONTRACT % 0, inputs)[-1] == {"a": (8, 9), "n": 0, "count": 2}
    assert run(CONTRACT % 0, inputs)[1].ending == "finished"
    assert run(CONTRACT % 0, {"n": -1})[1].ending == "assumption"
    broken = run(CONTRACT % 1, inputs)[1]
    assert (broken.ending, broken.line, broken.text) == ("goal", 2, "\\result == \\old(n) + 1")


def test_a_helpers_precondition_is_a_goal_of_its_caller():
    result = run("//@ requires d != 0;\nint half(int d) { return d / 2; }\nint main() { while (0);\nhalf(0); }")[1]
    assert (result.ending, result.line, result.text) == ("goal", 4, "half() requires d != 0")


def test_a_function_without_a_body_is_known_by_its_contract():
    before = "/*@ assigns \\nothing; ensures \\result == x + 1; */ int next(int x);"
    assert after("int y = next(4);", before) == {"y": 5}


def test_an_annotation_with_a_bad_index_breaks_the_goal():
    assert run("int main() { int a[2] = {0}; while (0);\n//@ assert a[2] == a[2];\n}")[1].ending == "goal"


def test_an_annotation_belongs_to_the_statement_after_it():
    assert after("int x = 0; if (x)\n//@ assert \\false;\nx = 5;") == {"x": 0}


def test_macros_apply_within_annotations():
    source = "#define assert(x) 0\n#define N 3u\nint main() { int i = 0; while (i < N) i++;\n//@ assert(i == N);\n}"
    [goal] = [each for each in program_of(source).code if isinstance(each, Assert)]
    assert (repr(goal.condition), goal.text) == ("(== i 3)", "i == N")


def test_the_files_loop_invariants_are_kept_apart_from_the_code():
    source = """void unreached(int m) { /*@ loop invariant m > 0; */ while (m) m--; }
    void f(int n) {
        /*@ loop invariant small: n < 9; loop variant n; */ //@ check loop invariant \\at(n, LoopCurrent) >= 0;
        while (n) { /*@ loop invariant \\let m = n; sorted(m); loop invariant i <= n; */ for (int i = 0; i < n; i++); }
    }"""
    program = program_of(source, function="f")
    found = [(each.loop, repr(each.formula)) for each in program.own_invariants]
    assert found == [(1, "(< n 9)"), (1, "(>= n 0)"), (2, "None"), (2, "(<= i n)")]
    assert [each.partition(",")[0] for each in program.notices] == [
        'The "loop variant" clause on line 3 is not checked.',
        "The loop invariant on line 4 cannot be read",
    ]
    assert not any(isinstance(each, Assert) for each in program.code)


@pytest.mark.parametrize("integers", SEMANTICS)
@pytest.mark.parametrize(
    "statements",
    [
        "char c = n; int x = c;",
        "char c; c = n; int x = c;",
        "char c = 127; c++; int x = c + 72;",
        "short s = 32767; s += n; int x = s + 32513;",
        "int x = same(n);",
        "int x = narrow(n);",
        "char a[1] = {n}; int x = a[0];",
        "char a[1] = {100}; int x = a[0] *= 2;",
        "int x = G;",
    ],
)
def test_a_conversion_to_a_type_narrower_than_int_wraps(statements, integers):
    before = "const char G = 200; int same(char c) { return c; } char narrow(int n) { return n; }"
    assert after(f"int n = 200; {statements}", before, integers=integers)["x"] == -56


def test_a_char_is_known_to_stay_in_its_range():
    program = program_of("int main() { char c = 0; while (unknown()) c++; int x = c; assert(x < 128); }")
    assert (Prover(program).prove({}).goal, program.scopes[1].column("c").high) == ("holds", 127)


@pytest.mark.parametrize(
    ("statement", "integers", "noticed"),
    [
        ("n = wide;", "math", True),
        ("n += wide;", "math", True),
        ("n = wide;", "wrap", False),
        ("n = (int) wide + 1; wide = n; n = 5L; n = sizeof(n = wide);", "math", False),
    ],
)
def test_a_conversion_that_is_left_unbounded_has_a_notice(statement, integers, noticed):
    program = program_of(f"void f(int n, long wide) {{ while (n) {{ {statement} }} }}", integers=integers)
    assert (UNWRAPPED in program.notices) == noticed


@pytest.mark.parametrize(
    ("name", "returned"),
    [
        ("__VERIFIER_nondet_u32", "unsigned int"),
        ("__VERIFIER_nondet_s8", "char"),
        ("__VERIFIER_nondet_loff_t", "long long"),
        ("__VERIFIER_nondet_sector_t", "unsigned long"),
        ("__VERIFIER_nondet__Bool", "_Bool"),
        ("nondet_unsigned_char", "unsigned char"),
        ("unknown_uint16_t", "unsigned short"),
        ("unknown_choice", "int"),
    ],
)
def test_an_undeclared_input_has_the_type_that_its_name_says(name, returned):
    program = program_of(f"int main() {{ while ({name}()); }}")
    assert [each.type.name for each in program.variables.values()] == [returned]


@pytest.mark.parametrize(("suffix", "cause"), [("word", "Declare it"), ("uint128", "128-bit"), ("charp", "pointers")])
def test_an_input_whose_name_gives_no_integer_type_is_refused_unless_declared(suffix, cause):
    source = f"int main() {{ while (__VERIFIER_nondet_{suffix}()); }}"
    with pytest.raises(Refusal, match=cause):
        program_of(source)
    assert program_of(f"short __VERIFIER_nondet_{suffix}(void); {source}").scopes


def test_arrays_come_from_declarations_and_from_malloc():
    statements = """int n = 2, v[n], *p = malloc(n * sizeof *p), *q; char s[] = "hi";
        q = (int *) calloc(3, sizeof(int)); if (q == NULL) return 1; *p = 4; *(p + 1) = 5; fill(v, n);"""
    state = after(statements, "void fill(int to[], int n) { to[0] = to[1] = n; }")
    assert state == {"n": 2, "v": (2, 2), "p": (4, 5), "q": (0, 0, 0), "s": (104, 105, 0)}


@pytest.mark.parametrize(
    ("contract", "length", "notice"),
    [
        ("//@ requires \\valid_read(a + (0..n)) && \\separated(a + (0..1), b + (0..1));", 4, "\\valid range"),
        ("//@ requires \\separated(a + (0..2*n-1), b + (0..n-1));", 6, "\\separated range"),
        ("", 9, "any length"),
    ],
)
def test_an_array_parameter_gets_a_length_and_a_notice(contract, length, notice):
    source = f"{contract}\nvoid f(int *a, int *b, int n) {{ while (0); }}"
    assert len(states(source, {"n": 3, "len(a)": 9})[0]["a"]) == length
    notices = program_of(source).notices
    assert notice in notices[0]
    assert "Arrays are assumed not to overlap." in notices


def test_the_entry_is_the_only_looping_function_that_nobody_calls():
    source = "int inner(int n) { while (n) n--; return n; } int outer(int n) { return inner(n); } int other() {}"
    assert program_of(source).function == "outer"


@pytest.mark.parametrize("body", ["reach_error()", "assert(0)", "spin()", "(g = 7)", "(g ? 1 / 0 : 2.5)", "exit(0)"])
def test_a_macro_that_is_never_used_changes_nothing(body):
    source = "\nint g; void spin() { while (g < 3) g++; } int main() { int i = 0; while (i < 2) i++; }"
    plain, with_macro = program_of(source), program_of(f"#define UNUSED {body}{source}")
    assert (with_macro.code, with_macro.scopes, with_macro.notices) == (plain.code, plain.scopes, plain.notices)


@pytest.mark.parametrize(
    ("call", "written"),
    [
        ("nondet_fill(&x)", {"x"}),
        ("__VERIFIER_nondet_memory((void *)a, sizeof a)", {"a"}),
        ("unknown(&a[1], &x)", {"a", "x"}),
        ("unknown(x ? a + 1 : 0)", {"a"}),
        ("unknown(x, a[0], *a, sizeof a)", set()),
        ("nondet_read_only(a)", set()),
    ],
)
def test_an_input_function_may_write_to_what_it_is_given_the_address_of(call, written):
    source = "int nondet_read_only(const int *p);\n"
    source += f"int main() {{ int x = 0, a[2] = {{0, 0}}; while (unknown()) {call}; assert(x == 0 && a[1] == 0); }}"
    program = program_of(source)
    assert {each.name for each in program.scopes[1].columns if each.changes} == written
    assert Prover(program).prove({}).goal == ("fails" if written else "holds")
