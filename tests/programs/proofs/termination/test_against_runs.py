"""Whatever is proved of a generated program's termination is borne out by its runs."""

from collections import Counter
from itertools import pairwise
from random import Random

from scoring import engine
from scoring.assertions.evaluation import checker, evaluator
from scoring.assertions.statements import read_statement
from scoring.budgets import LIGHT, Deadline
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.prover import Prover
from scoring.programs.proofs.termination.claims import TerminationClaim
from scoring.programs.proofs.termination.prover import TerminationProver
from scoring.programs.runs.interpreter import Interpreter
from scoring.programs.runs.repeating import script_of
from scoring.programs.runs.sampling import sample_level
from tests.support.termination import program
from tests.support.tools import slow

TERMS = ["x", "y", "x + y", "x - y", "y - x", "-x", "-y", "9 - x", "abs(x)", "max(y, 0)", "x - 2"]
TESTS = ["x > 0", "y > 0", "x < y", "x != 0", "x < 9", "y >= 0", "x % 2 == 1", "y == 0", "x > y", "y < 0"]
STEPS = ["x--;", "x++;", "y--;", "y++;", "x += y;", "x -= y;", "x -= 2;", "y = x;", "x /= 2;", "y = 0;", ";"]
TRAPS = ["break;", "continue;", "return;", "assume(0);", "assert(0);", "y = 1 / y;"]


def source_of(random):
    """Loop 1 tosses one coin a pass, and takes no other input."""

    def statement(depth):
        step, test = random.choice(STEPS), random.choice(TESTS)
        if not depth or (kind := random.random()) < 0.45:
            return step
        if kind < 0.7:
            return f"if ({random.choice([test, 'coin'])}) {step} else {{ {statement(depth - 1)} }}"
        if kind < 0.85:
            return f"if ({test}) {{ {random.choice(TRAPS)} }}"
        return f"for (int k = 0; k < {random.choice(['2', '7', 'y'])}; k++) {{ {statement(depth - 1)} }}"

    body, test = f"int coin = unknown() != 0; if (coin > 1) return; {statement(2)} {statement(1)}", random.choice(TESTS)
    return f"void f({random.choice(['int', 'int', 'unsigned char'])} x, int y) {{ while ({test}) {{ {body} }} }}"


def guesses(random, read):
    texts = [f"decreases {', '.join(random.sample(TERMS, random.choice([1, 1, 2])))}" for _ in range(6)]
    texts += [f"diverges {' && '.join(random.sample(TESTS, random.choice([1, 2, 3])))}" for _ in range(6)]
    return [TerminationClaim(1, read_statement(text, read.scopes[1])) for text in texts]


def passes_lowered(interpreter, claim):
    parts, count = [evaluator(part, interpreter.program.scopes[claim.loop]) for part in claim.parts], 0
    for seed in range(25):
        seen = []

        def follow(state, iteration, _depth, seen=seen):
            seen.append((iteration, [part(state) for part in parts]))

        interpreter.run(seed=seed, size=(3, 12, 300)[seed % 3], steps=100, keep=0, follow={claim.loop: follow})
        for (_, before), (iteration, after) in pairwise(seen):
            if iteration:
                changed = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
                assert changed and changed[0][0] >= 0 and changed[0][1] < changed[0][0], (before, after)
                count += 1
    return count


def runs_kept_going(interpreter, claim):
    """From the first state of each run that is in the set, some tosses of the coin keep it there."""
    inside, count = checker(claim.condition, interpreter.program.scopes[1]), 0

    def after(inputs, passes):
        watched = {1: lambda _, iteration, _depth: iteration < passes}
        run = interpreter.run(script_of(interpreter, inputs), steps=200_000, keep=0, follow=watched)
        return run.caught and inside(run.caught[1].state)

    for seed in range(12):
        run = interpreter.run(seed=seed, size=6, steps=60, keep=0, watch={1: lambda state: not inside(state)})
        if run.caught:
            inputs, start, count = run.inputs, run.caught[1].iteration, count + 1
            for passes in range(start + 1, start + 7):
                tosses = [(*inputs, ("coin", toss)) for toss in (0, 1) if after((*inputs, ("coin", toss)), passes)]
                assert tosses, inputs
                inputs = tosses[0]
    return count


def borne_out(read, claims, evidence):
    interpreter = Interpreter(read)
    for claim in claims:
        try:
            if claim.is_measure:
                evidence["measures"] += bool(passes_lowered(interpreter, claim))
            elif claim.loop == 1:
                evidence["divergences"] += bool(runs_kept_going(interpreter, claim))
        except AssertionError as error:
            raise AssertionError(f"{read.source}\n{claim.loop}: {claim.text}") from error


@slow
def test_guesses_that_are_proved_hold_in_every_run():
    evidence = Counter()
    for seed in range(120):
        random = Random(seed)
        read = program(source_of(random), random.choice(["math", "math", "wrap", "checked"]))
        prover = TerminationProver(Houdini(Prover(read)))
        checks = ((each, prover.check(each, [], set(), LIGHT, Deadline(60))) for each in guesses(random, read))
        borne_out(read, [claim for claim, check in checks if check.status == "holds"], evidence)
    assert min(evidence["measures"], evidence["divergences"]) >= 15, evidence


@slow
def test_what_the_machines_prove_holds_in_every_run():
    evidence = Counter()
    for seed in range(1_000, 1_012):
        read = program(source_of(Random(seed)))
        found = engine.prepare(sample_level(read, "level"), only=("guard", "ranking"), for_play=False)
        borne_out(read, dict.fromkeys(each.claim for each in found.arguments), evidence)
    assert min(evidence["measures"], evidence["divergences"]) >= 3, evidence
