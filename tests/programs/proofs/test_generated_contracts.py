"""Generated recursive programs: the interpreter against gcc, and what is proved against the interpreter."""

import subprocess
from random import Random

from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.budgets import LIGHT, Deadline
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.prover import Prover
from scoring.programs.proofs.termination.claims import decreases
from scoring.programs.proofs.termination.prover import TerminationProver
from scoring.programs.runs.interpreter import Interpreter
from scoring.programs.runs.passes import pass_not_lowering
from scoring.programs.runs.search import search_of
from tests.support.running import after, program_of
from tests.support.tools import need, slow

SEEDS = range(24)
CLAIMS = {
    "entry": ["n >= 0", "n >= -1", "m >= 0", "m <= n", "g >= 0", "g == 0", "a[0] >= 0", "a[1] == 0", "len(a) == 3"],
    "exit": [
        *(rf"\result {op} {other}" for op in ("<=", ">=") for other in ("0", "n", "m", "g")),
        *(rf"{term} {op} \old({term})" for op in ("<=", ">=") for term in ("g", "a[0]", "a[1]")),
    ],
    "loop": ["i <= 2", "t >= 0", r"t == \at(t, LoopEntry)", r"g == \at(g, LoopEntry)"],
}


def functions(seed, tag=""):
    """Two that call each other and themselves. `n` never rises, and a call of the first lowers it."""
    random = Random(seed)

    def term():
        return random.choice(["n", "m", "t", "t", f"g{tag}", "a[0]", "a[1]", "0", "1", "-1", "t + 1", "m + 1"])

    def statement(name, depth=0):
        callee = random.choice("fh")
        lower = random.choice("12") if "f" in (callee, name) and (callee, name) != ("h", "f") else "1"
        call = f"{callee}{tag}(n - {'0' if (callee, name) == ('h', 'f') else lower}, {term()}, a)"
        forms = [f"t = {call};", f"{call};", f"g{tag} += {term()};", f"a[{random.randrange(2)}] += {term()};"]
        forms += [f"t += {term()};", f"m = {term()};"]
        if not depth:
            forms += [
                f"if ({term()} < {term()}) {{ {statement(name, 1)} }}",
                f"if ({term()} == {term()}) return {term()};",
                f"for (int i = 0; i < 2; i++) {{ {statement(name, 1)} }}",
            ]
        return random.choice(forms)

    def body(name):
        middle = " ".join(statement(name) for _ in range(3))
        last = f"t += 0; {'h' if name == 'f' else 'f'}{tag}(n - 1, m, a);"
        return f"{{ int t = m; if (n <= 0) return {term()}; {middle} {last} return {term()}; }}"

    heads = {name: f"int {name}{tag}(int n, int m, int *a)" for name in "fh"}
    return f"int g{tag}; {heads['h']};\n" + "".join(f"{head} {body(name)}\n" for name, head in heads.items())


def test_runs_of_recursive_programs_agree_with_gcc(tmp_path):
    calls = "".join(
        f'{{ int a[3] = {{0}}, r = f{seed}(2, 1, a); printf("%d %d %d %d\\n", r, g{seed}, a[0], a[1]); }}'
        for seed in SEEDS
    )
    source = "".join(functions(seed, seed) for seed in SEEDS)
    (tmp_path / "all.c").write_text(f"#include <stdio.h>\n{source}int main() {{ {calls} }}")
    subprocess.run([need("gcc"), "-fwrapv", "all.c"], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True, check=True).stdout
    for seed, line in zip(SEEDS, printed.splitlines(), strict=True):
        found = after("int a[3] = {0}, r = f(2, 1, a);", functions(seed), integers="wrap")
        assert [found["r"], found["g"], *found["a"][:2]] == list(map(int, line.split())), functions(seed)


@slow
def test_no_run_breaks_a_proved_contract_or_measure():
    assert sum(map(check_against_runs, SEEDS[:12])) > 3


def check_against_runs(seed):
    """Gives how many measures were proved."""
    main = "int main() { int a[3] = {0}, n = unknown(), m = unknown(); assume(0 <= m && m <= n); f(n, m, a); }"
    program = program_of(functions(seed) + main)
    scopes, houdini = program.scopes, Houdini(Prover(program))
    claims = [Claim(loop, read(text, scope)) for loop, scope in scopes.items() for text in CLAIMS[scope.point]]
    proved = houdini.largest(claims, [], lambda _: LIGHT, Deadline(60)).proved
    assert 0 < len(proved) < len(claims)

    interpreter = Interpreter(program)
    for size in range(30):
        for loop, row in interpreter.run(seed=size, size=1 + size % 5, steps=400, keep=400).rows:
            broken = [x for x in proved if x.loop == loop and checker(x.formula, scopes[loop])(row.state) is False]
            assert not broken, program.source

    prover, entries = TerminationProver(houdini), [loop for loop, scope in scopes.items() if scope.point == "entry"]
    measures = 0
    for claim in (decreases(loop, read(text, scopes[loop])) for loop in entries for text in ("n", "m", "n + g")):
        if prover.check(claim, proved, set(), LIGHT, Deadline(60)).status == "holds":
            assert pass_not_lowering(search_of(program), claim, [], [], Deadline(0.3)) is None, program.source
            measures += 1
    return measures
