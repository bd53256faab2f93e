"""What newcomers write: each is read as C means it, or refused with the cause."""

import pytest

from scoring.errors import Refusal
from scoring.programs.proofs.prover import Prover
from scoring.programs.runs.interpreter import Interpreter
from scoring.programs.runs.sampling import sample_level
from tests.support.running import after, program_of, run, states

READ_LOOP = 'int main() { int x, n = 0; while (scanf("%d", &x) TEST) n++; assert(n == 12345); }'


@pytest.mark.parametrize("calls", ['count("hi") + count(b)', 'count(b) + count("hi")'])
def test_a_string_literal_is_passed_as_an_array(calls):
    counter = "int count(const char *s) { int n = 0; while (s[n]) n++; return n; }"
    assert after(f'char b[] = "abc"; int x = {calls};', counter)["x"] == 5


def test_calls_that_give_a_loop_different_columns_are_refused():
    with pytest.raises(Refusal, match=r"different kinds of value as .*s, so"):
        program_of("void p(int *s, int n) { while (n) n--; }\nint main() { int b[2], x; p(&x, 2); p(b, 3); }")


@pytest.mark.parametrize("integers", ["math", "wrap", "checked"])
@pytest.mark.parametrize("goal", ["a[i] == 99", "1 / (i - 5) == 99"])
def test_an_assert_without_a_value_breaks_the_goal(goal, integers):
    source = f"int main() {{ int a[5] = {{0}}, i; for (i = 0; i < 5; i++) a[i] = i; assert({goal}); }}"
    program, result = run(source, integers=integers)
    assert result.ending == "goal"
    assert Prover(program).prove({}).goal == "fails"


def test_an_assert_may_guard_its_own_index():
    assert run("int main() { int a[5], i = 5; while (0); assert(i >= 5 || a[i]); }")[1].ending == "finished"


@pytest.mark.parametrize("test", ["== 1", "!= EOF"])
def test_a_read_loop_can_end(test):
    program = program_of(READ_LOOP.replace("TEST", test))
    level = sample_level(program, "reading")
    assert level.refutation.text == "n == 12345"
    assert max(row.iteration for row in level.loops[0].rows) > 30
    assert Prover(program).prove({}).goal == "fails"


@pytest.mark.parametrize(("count", "expected"), [(-1, (1, 2)), (0, (1, 2)), (1, (8, 2)), (2, (8, 9))])
def test_scanf_writes_only_what_it_says_that_it_read(count, expected):
    source = 'int main() { int x = 1, y = 2, n = scanf("%d %d",\n&x, &y); while (0); }'
    program, _ = run(source)
    first, second, result = (at for at, each in enumerate(program.code) if "scanf" in getattr(each, "label", ""))
    [(_, row)] = Interpreter(program).run({first: [8], second: [9], result: [count]}).rows
    assert row.state[:3] == (*expected, count)


def test_scanf_takes_its_addresses_before_it_reads():
    found = after('int i = 0, a[2] = {0}; scanf("%d %d", &i, &a[i]);', inputs={"i": 1, "scanf() on line 2": 7})
    assert found == {"i": 1, "a": (7, 0)}


def test_first_values_for_an_array_of_variable_length_are_refused():
    with pytest.raises(Refusal, match="#define or an enum"):
        after("const int N = 3; int a[N] = {1, 2, 3};")


@pytest.mark.parametrize(
    "statement",
    [
        "srand((unsigned) time(NULL));",
        'assert(x == 1 && "a message");',
        "int *a = malloc(8); if (a == NULL) return 1; free(a); a = NULL;",
    ],
)
def test_a_value_that_nothing_reads_is_no_cause_for_refusal(statement):
    assert after(f"int x = 1; {statement} x++;")["x"] == 2


def test_a_result_that_nothing_reads_may_be_a_float():
    source = "double mean(int n) { int s = 0; while (s < n) s++; return (double) s / n; }"
    assert states(source, {"n": 2})[-1] == {"n": 2, "s": 2}


@pytest.mark.parametrize("code", ["a = NULL; n += !a;", "for (int i = 0; i < 3; i++) { if (a) n++; a = NULL; }"])
def test_a_pointer_that_was_made_null_is_never_taken_for_an_array(code):
    assert after(f"int n = 5, *a = malloc(8); {code}")["n"] == 6
