"""gcc, the interpreter and the symbolic step find the same loop-head states in random programs."""

import subprocess
from collections import defaultdict

import pytest

from scoring.assertions.tree import all_of, any_of, make, var
from scoring.programs.c.front_end import read_program
from scoring.programs.form import Choose
from scoring.programs.proofs.unrolling import inputs_breaking
from scoring.programs.runs.interpreter import Interpreter
from tests.support.random_c import RandomProgram
from tests.support.tools import need

SEEDS = range(70)
COLUMNS = [*map(var, "gabcd"), *(make("index", var("v"), at) for at in range(4)), var("fuel")]


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """For each seed, its program and the states that gcc's build of it goes through."""
    programs, folder = [RandomProgram(seed) for seed in SEEDS], tmp_path_factory.mktemp("gcc")
    main = "int main(void) { " + " ".join(f"run_{each.name}();" for each in programs) + " }"
    (folder / "all.c").write_text("\n".join(["#include <stdio.h>", *(each.for_gcc for each in programs), main]))
    subprocess.run([need("gcc"), "-w", "-fwrapv", "-fsigned-char", "all.c", "-o", "all"], cwd=folder, check=True)
    states = defaultdict(list)
    for line in subprocess.run([folder / "all"], capture_output=True, text=True, check=True).stdout.splitlines():
        name, loop, *values = line.split()
        states[name].append((int(loop), tuple(map(int, values))))
    return [(each, states[each.name]) for each in programs]


def flat(state):
    g, a, b, c, d, v, fuel, *_earlier = state
    return (g, a, b, c, d, *v, fuel)


def with_main(generated):
    """The entry is main, so that the global has its first value."""
    parameters = ", ".join(f"{generated.types[name]} {name}" for name in "abc")
    given = " && ".join(
        f"{name} == ({generated.types[name]}) {value % 2**64}ULL"
        for name, value in zip("abc", generated.inputs, strict=True)
    )
    source = f"{generated.for_us}\nvoid main({parameters}) {{ assume({given}); {generated.name}(a, b, c); }}"
    return read_program(source, "random.c", integers="wrap")


def test_the_interpreter_finds_the_states_that_gcc_does(compiled):
    for generated, expected in compiled:
        program = with_main(generated)
        inputs = [position for position, each in enumerate(program.code) if isinstance(each, Choose)]
        script = {position: [value] for position, value in zip(inputs, generated.inputs, strict=True)}
        run = Interpreter(program).run(script, keep=10_000)
        assert [(loop, flat(row.state)) for loop, row in run.rows] == expected, generated.source
        assert run.ending == "finished"
    assert sum(len(expected) for _, expected in compiled) > 500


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
