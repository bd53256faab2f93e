import pytest

from scoring.errors import Refusal
from scoring.programs.runs.compiling import DEEPEST_CALL
from scoring.programs.runs.interpreter import Interpreter
from tests.support.running import after, program_of, run, shown, states

SUM = "int sum(int n) { if (n <= 0) return 0; return n + sum(n - 1); }"


def test_a_recursive_function_has_rows_at_its_entry_and_its_exit():
    rows = states(SUM, {"n": 2})
    assert rows == [{"n": 2}, {"n": 1}, {"n": 0}, *({"n": n, "\\result": r} for n, r in ((0, 0), (1, 1), (2, 3)))]


def test_entries_and_exits_are_numbered_after_the_loops():
    scopes = program_of(f"{SUM} int main() {{ for (int i = 0; i < 3; i++) sum(i); }}").scopes
    assert [(each.point, each.function) for each in scopes.values()] == [
        ("loop", ""),
        ("entry", "sum"),
        ("exit", "sum"),
    ]


def test_at_the_exit_a_parameter_is_the_value_that_was_passed():
    source = "int f(int n) { n -= 1; return n > 0 ? f(n) : 7; }"
    assert states(source, {"n": 2})[-1] == {"n": 2, "\\result": 7}


@pytest.mark.parametrize(
    ("before", "expression", "value"),
    [
        ("int f(int n) { int kept = 10 * n; if (n) f(n - 1); return kept; }", "f(3)", 30),
        ("int f(int m, int n) { return !m ? n + 1 : !n ? f(m - 1, 1) : f(m - 1, f(m, n - 1)); }", "f(2, 3)", 9),
        ("int f(int a, int b, int n) { return n ? f(b, a, n - 1) : a; }", "f(1, 2, 3)", 2),
        ("int g(int); int f(int n) { return n ? g(n - 1) : 1; } int g(int n) { return n ? f(n - 1) : 0; }", "f(7)", 0),
        ("int f(int n) { static int calls; calls++; return n ? f(n - 1) : calls; }", "f(4)", 5),
        ("int f(int n) { int a[2] = {n, 0}; if (n) a[1] = f(n - 1); return a[0] + a[1]; }", "f(4)", 10),
        ("int f(int n) { int s = 1; for (int i = 0; i < n; i++) s += f(i); return s; }", "f(5)", 32),
        ("int f(char *s) { return *s ? 1 + f(s + 1) : 0; }", 'f("four") + 10 * f("no")', 24),
        ("char *f(char *s) { return *s == 'u' ? s : f(s + 1); }", 'f("four")[1]', ord("r")),
        ("void up(int *p) { ++*p; } int f(int n) { int x = n; up(&x); return n ? x + f(n - 1) : x; }", "f(2)", 6),
        ("struct P { int a, b; }; struct P f(struct P p, int n) { p.a += n; return n ? f(p, n - 1) : p; }",
         "f((struct P){1, 2}, 3).a", 7),
        (SUM, "sizeof sum(3)", 4),
    ],
)  # fmt: skip
def test_each_call_has_its_own_locals_and_shares_the_rest(before, expression, value):
    assert after(f"int x = {expression};", before)["x"] == value


def test_a_recursion_writes_to_its_callers_array():
    fill = "void fill(int *a, int n) { if (n) { a[n - 1] = n; fill(a, n - 1); } }"
    found = after("int u[3] = {0}, v[2] = {0}; fill(u, 3); fill(v, 1);", fill)
    assert (found["u"], found["v"]) == ((1, 2, 3), (1, 0))


def test_a_pointer_that_is_returned_is_a_column():
    source = 'char *end(char *s) { return *s ? end(s + 1) : s; } int main() { char t[] = "ab"; end(t); }'
    assert shown(source)[-1]["\\result"].endswith("+ 2")


def test_an_input_that_only_a_callee_reads_is_still_an_input():
    source = "int g; int f(int n) { return n ? f(n - 1) : g; } int main() { g = unknown(); assert(f(1) != 5); g = 0; }"
    assert run(source, {"g": 5})[1].ending == "goal"


def test_exit_within_a_call_ends_the_run():
    source = "void f(int n) { if (!n) exit(0); f(n - 1); } int main() { f(2); assert(0); }"
    assert run(source)[1].ending != "goal"


def test_a_recursion_that_goes_too_deep_ends_its_run():
    result = Interpreter(program_of("int f(int n) { return f(n + 1); }")).run(steps=10 * DEEPEST_CALL)
    assert (result.ending, result.steps) == ("limit", DEEPEST_CALL)


def test_a_fault_within_a_call_names_its_own_line():
    source = "int f(int n) {\n if (n) return f(n - 1);\n return 1 / n;\n}"
    result = run(source, {"n": 3}, integers="checked")[1]
    assert (result.line, result.text) == (3, "no division by zero")


def test_a_function_that_modular_names_is_not_inlined():
    source = "int twice(int x) { return 2 * x; } int main() { twice(twice(3)); }"
    assert states(source, modular=("twice",))[-1] == {"x": 6, "\\result": 12}
    with pytest.raises(Refusal, match='--modular names "thrice"'):
        program_of(source, modular=("thrice",))


@pytest.mark.parametrize(
    "source",
    [
        "int f(int *p, int n) { int mine = n; return n ? f(&mine, n - 1) + *p : *p; }",
        "int *last; int f(int n) { int mine = n; last = &mine; return n ? f(n - 1) : *last; }",
        "int *f(int n) { int *p = malloc(8); return n ? f(n - 1) : p; }",
    ],
)
def test_a_pointer_to_one_calls_own_memory_may_not_reach_another(source):
    with pytest.raises(Refusal, match="a pointer to its own"):
        program_of(source)
