"""gcc, the interpreter, assertions and the prover agree on random programs with pointers and structs.

gcc's sanitizers say which runs make a memory error.
"""

import os
import subprocess
from collections import Counter

import pytest

from scoring.assertions.evaluation import evaluator
from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.programs.c.front_end import read_program
from scoring.programs.form import Choose
from scoring.programs.proofs.unrolling import inputs_breaking, inputs_breaking_goal
from scoring.programs.runs.interpreter import Interpreter
from tests.support.random_memory import WATCHED, RandomMemory, for_gcc
from tests.support.tools import need

FIRST, COUNT = int(os.environ.get("FIRST_SEED", "0")), 40
SANITIZERS = ("-fsanitize=address,bounds,null", "-fno-sanitize-recover=all", "-fno-builtin")


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """Each program, the values that gcc's build watches at each pass, and whether a sanitizer stops it."""
    folder = tmp_path_factory.mktemp("gcc")
    programs = [RandomMemory(seed, errors=seed % 2) for seed in range(FIRST, FIRST + COUNT)]
    (folder / "all.c").write_text(for_gcc(programs))
    subprocess.run([need("gcc"), "-w", "-fsigned-char", *SANITIZERS, "all.c", "-o", "all"], cwd=folder, check=True)
    settings = {"ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=1:symbolize=0"}
    found = []
    for place, each in enumerate(programs):
        done = subprocess.run([folder / "all", str(place)], capture_output=True, text=True, env=settings, check=False)
        passes = [tuple(map(int, line.split())) for line in done.stdout.splitlines()]
        found.append((each, read_program(each.for_us, "random.c", integers="checked"), passes, done.returncode != 0))
    return found


def interpreted(generated, program):
    script = {at: [generated.input] for at, each in enumerate(program.code) if isinstance(each, Choose)}
    run, scope = Interpreter(program).run(script), program.scopes[1]
    terms = [evaluator(read(each, scope), scope) for each in WATCHED]
    return [tuple(term(row.state) for term in terms) for _, row in run.rows], run


def test_the_interpreter_finds_the_values_and_the_memory_errors_that_gcc_does(judged):
    endings = Counter()
    for generated, program, passes, is_stopped in judged:
        ours, run = interpreted(generated, program)
        assert (ours, run.ending) == (passes, "goal" if is_stopped else "finished"), (run.text, generated.source)
        endings[run.ending] += 1
    assert min(endings["goal"], endings["finished"]) >= COUNT / 8


def test_math_finds_the_same_values(judged):
    for generated, _, passes, is_stopped in judged[::2]:
        assert not is_stopped
        assert interpreted(generated, read_program(generated.for_us, "random.c"))[0] == passes, generated.source


def test_what_is_watched_prints_as_text_that_reads_back_the_same(judged):
    for _, program, _, _ in judged[:8]:
        for formula in (read(each, program.scopes[1]) for each in WATCHED):
            assert read(to_c(formula), program.scopes[1]) == formula


def test_the_prover_finds_the_values_and_the_memory_errors_that_gcc_does(judged):
    found = Counter()
    for generated, program, passes, is_stopped in judged[:10]:
        same = read(
            " && ".join(f"({each}) == {value}" for each, value in zip(WATCHED, passes[1], strict=True)),
            program.scopes[1],
        )
        assert inputs_breaking(program, 1, read(f"pass == 1 ==> {to_c(same)}", program.scopes[1]), 1) is None
        found["state"] += inputs_breaking(program, 1, read(f"!({to_c(same)})", program.scopes[1]), 1) is not None
        is_broken = inputs_breaking_goal(program, 2) is not None
        assert is_stopped or not is_broken, generated.source
        found["errors"] += is_stopped
        found["missed"] += is_stopped and not is_broken
    # The solver may give up.
    assert found["state"] >= 7
    assert found["missed"] <= found["errors"] / 4
