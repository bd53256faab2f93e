from scoring.programs.form import Choose
from scoring.programs.runs.interpreter import Interpreter
from tests.support.running import program_of, run

COUNT = "int main() { int i = 0; while (i < 5000) i++; }"
FILL = "int main() { int a[300] = {0}; for (int i = 0; i < 300; i++) a[i] = i + 1; a[0] = -1; }"
WALK = "void f(int n) { int x = 0; while (unknown()) x += unknown(); }"


def test_kept_rows_are_the_first_then_a_spread_and_the_last():
    rows = Interpreter(program_of(COUNT)).run(keep=60).rows
    counts = [row.state[0] for _, row in rows]
    assert counts[:20] == list(range(20))
    assert counts == sorted(set(counts)) == [row.iteration for _, row in rows]
    assert (len(counts) <= 60, counts[-1]) == (True, 5000)
    assert {count % 2 for count in counts if 500 < count < 5000} == {0, 1}


def test_no_rows_are_kept_when_none_are_wanted():
    assert Interpreter(program_of(COUNT)).run(keep=0).rows == ()


def test_a_row_holds_its_array_as_it_was_then():
    for _, row in Interpreter(program_of(FILL)).run(keep=30).rows:
        array, i, at_entry, _ = row.state
        assert array == (*range(1, i + 1), *[0] * (300 - i))
        assert at_entry == (0,) * 300


def test_steps_bound_the_visits_to_heads():
    result = Interpreter(program_of(COUNT)).run(steps=7)
    assert (result.ending, len(result.rows)) == ("limit", 7)


def test_a_number_past_the_size_limit_ends_the_run():
    for step in ("x *= x", "x += x"):
        result = Interpreter(program_of(f"int main() {{ int x = 2; while (1) {step}; }}")).run()
        assert (result.ending, 2_048 <= result.rows[-1][1].state[0].bit_length() <= 4_096) == ("limit", True)


def test_an_array_too_large_to_make_ends_the_run():
    assert run("int main() { int a[2000000000]; while (0); }")[1].ending == "limit"


def test_a_watch_sees_every_visit_and_catches_the_first_that_fails():
    result = Interpreter(program_of(FILL)).run(keep=0, watch={1: lambda state: state[0][200] == 0})
    loop, row = result.caught
    assert (loop, row.iteration, row.state[0][200:202]) == (1, 201, (201, 0))


def test_a_watch_that_cannot_tell_catches_nothing():
    assert Interpreter(program_of(COUNT)).run(watch={1: lambda state: None}).caught is None


def test_a_script_is_wrapped_into_the_type_and_cut_or_padded_to_the_length():
    source = "int main() { unsigned char c, a[2], b[3]; while (0); }"
    assert run(source, {"c": -1, "a": (1, 256, 3), "b": (4,)})[1].inputs == (
        ("c", 255),
        ("a", (1, 0)),
        ("b", (4, 0, 0)),
    )


def test_a_seed_or_a_runs_own_script_repeats_it():
    interpreter = Interpreter(program_of(WALK))
    runs = [interpreter.run(seed=seed, size=30) for seed in range(10)]
    assert len({each.rows for each in runs}) > 5
    for seed, first in enumerate(runs):
        assert interpreter.run(seed=seed, size=30) == first
        assert interpreter.run(first.script(), seed=99).rows == first.rows


def test_rows_hold_numbers_and_never_booleans():
    state = (
        run("int main() { int a[1], x = 3, y = x > 2, z = x ? y == 1 : 0; a[0] = !y; while (0); }")[1].rows[0][1].state
    )
    assert [type(each) for each in (state[0][0], *state[1:4])] == [int] * 4


def test_names_from_the_source_never_reach_the_generated_code():
    program = program_of("int main() { int steps = 3, at = 0, import, $x; while (steps) { steps--; at++; } }")
    script = {position: [1] for position, each in enumerate(program.code) if isinstance(each, Choose)}
    assert Interpreter(program).run(script).rows[-1][1].state[:4] == (0, 3, 1, 1)


def test_a_broken_goal_gives_a_refutation():
    refutation = run("void f(int n) { while (n > 0) n -= 2;\nassert(n == 0); }", {"n": 3})[1].refutation
    assert (refutation.inputs, refutation.line, refutation.text) == ((("n", 3),), 2, "n == 0")
    assert [row.state[0] for _, row in refutation.rows] == [3, 1, -1]


def test_quantifiers_share_one_allowance_in_a_run():
    check = "//@ assert \\forall integer j, k; 0 <= j < 100 && 0 <= k < 100 ==> j + k + i >= 0;"
    result = Interpreter(program_of(f"int main() {{ for (int i = 0; i < 5000; i++) {{\n{check}\n}} }}")).run()
    assert (result.ending, 1 < result.steps < 100) == ("limit", True)
