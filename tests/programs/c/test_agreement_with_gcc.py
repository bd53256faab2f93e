"""gcc, the interpreter and the symbolic step find the same loop-head states in random programs."""

import subprocess
from collections import Counter, defaultdict

import pytest

from scoring.assertions.tree import all_of, any_of, make, var
from scoring.programs.c.front_end import UNWRAPPED, read_program
from scoring.programs.form import Choose
from scoring.programs.proofs.unrolling import inputs_breaking
from scoring.programs.runs.interpreter import Interpreter
from tests.support.random_c import RandomProgram
from tests.support.tools import need

SEEDS = range(70)
COLUMNS = [*map(var, "gabcd"), *(make("index", var("v"), at) for at in range(4)), var("fuel")]


# A trap ends one program's run, and the next one starts.
HARNESS = """#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
static sigjmp_buf next;
static void trapped(int number) { siglongjmp(next, 1); }
#define RUN(name) signal(SIGILL, trapped); signal(SIGTRAP, trapped); \\
    if (sigsetjmp(next, 1)) printf(#name " 0\\n"); else run_##name();
"""
OVERFLOW = (0, ())


def states_by_gcc(programs, folder, *flags):
    """Each program, and the states that gcc's build of it goes through. A trap is a last state, `OVERFLOW`."""
    main = "int main(void) { " + " ".join(f"RUN({each.name})" for each in programs) + " }"
    (folder / "all.c").write_text("\n".join([HARNESS, *(each.for_gcc for each in programs), main]))
    subprocess.run([need("gcc"), "-w", *flags, "-fsigned-char", "all.c", "-o", "all"], cwd=folder, check=True)
    states = defaultdict(list)
    for line in subprocess.run([folder / "all"], capture_output=True, text=True, check=True).stdout.splitlines():
        name, loop, *values = line.split()
        states[name].append((int(loop), tuple(map(int, values))))
    return [(each, states[each.name]) for each in programs]


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    return states_by_gcc([RandomProgram(seed) for seed in SEEDS], tmp_path_factory.mktemp("gcc"), "-fwrapv")


def flat(state):
    g, a, b, c, d, v, fuel, *_earlier = state
    return (g, a, b, c, d, *v, fuel)


def with_main(generated, integers="wrap"):
    """The entry is main, so that the global has its first value."""
    parameters = ", ".join(f"{generated.types[name]} {name}" for name in "abc")
    given = " && ".join(
        f"{name} == ({generated.types[name]}) {value % 2**64}ULL"
        for name, value in zip("abc", generated.inputs, strict=True)
    )
    source = f"{generated.for_us}\nvoid main({parameters}) {{ assume({given}); {generated.name}(a, b, c); }}"
    return read_program(source, "random.c", integers=integers)


def interpreted(generated, integers):
    """The states of our run, and how it ends."""
    program = with_main(generated, integers)
    assert UNWRAPPED not in program.notices
    inputs = [position for position, each in enumerate(program.code) if isinstance(each, Choose)]
    script = {position: [value] for position, value in zip(inputs, generated.inputs, strict=True)}
    run = Interpreter(program).run(script, keep=10_000)
    return [(loop, flat(row.state)) for loop, row in run.rows], run.ending


def test_the_interpreter_finds_the_states_that_gcc_does(compiled):
    for generated, expected in compiled:
        assert interpreted(generated, "wrap") == (expected, "finished"), generated.source
    assert sum(len(expected) for _, expected in compiled) > 500


def test_math_and_checked_find_the_states_that_gcc_does_until_an_overflow(tmp_path):
    # With both types, there would be conversions that `math` leaves unbounded.
    programs = [RandomProgram(seed, without=("int", "long")[seed % 2]) for seed in SEEDS]
    flags = ("-fsanitize=signed-integer-overflow,shift", "-fsanitize-undefined-trap-on-error")
    endings = Counter()
    for generated, expected in states_by_gcc(programs, tmp_path, *flags):
        checked, ending = interpreted(generated, "checked")
        assert checked == (expected if ending == "finished" else expected[: len(checked)]), generated.source
        unbounded, _ = interpreted(generated, "math")
        assert checked == (unbounded if ending == "finished" else unbounded[: len(checked)]), generated.source
        endings[ending, expected[len(checked) :] == [OVERFLOW]] += 1
    assert min(endings["finished", False], endings["goal", True]) >= len(SEEDS) / 10
    # gcc folds some overflows away before its sanitizer sees them, as in `(char) (x + y)`.
    assert endings["goal", False] <= len(SEEDS) / 5


def equal_to(state):
    return all_of(make("==", column, value) for column, value in zip(COLUMNS, state, strict=True))


def test_the_symbolic_step_finds_the_states_that_gcc_does(compiled):
    tried = found = 0
    for generated, expected in compiled[:40]:
        program, states = with_main(generated), [state for loop, state in expected if loop == 1]
        if len(states) < 2 or expected[1][0] != 1 or expected[0][0] != 1:
            continue
        # After one pass the state is gcc's, and is nothing else.
        tried += 1
        found += inputs_breaking(program, 1, make("!", equal_to(states[1])), 1) is not None
        assert inputs_breaking(program, 1, any_of(map(equal_to, states)), 1) is None, generated.source
    assert tried >= 15
    # The solver may give up on a product of two 64-bit numbers.
    assert found >= 0.8 * tried
