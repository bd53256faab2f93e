"""Small levels that ask for termination, and claims checked without a game."""

from functools import cache

from scoring import engine
from scoring.assertions.aiming import aimed
from scoring.assertions.statements import read_statement
from scoring.judging.termination.given import prove_termination
from scoring.programs.c.front_end import read_program
from scoring.programs.proofs.prover import Prover
from scoring.programs.proofs.termination.claims import TerminationClaim
from scoring.programs.runs.sampling import sample_level

COUNTING = "void f(int n) { int i = 0; while (i < n) i++; }"
# It ends because the step stays positive, which takes a cube to say.
WAITING = """
    void f(int n) {
        int i = 0, k = 0, cube = 0;
        while (i < n) { i += cube - k*k*k + 1; cube += 3*k*k + 3*k + 1; k++; }
    }"""
CUBE = "cube == k*k*k"
CLIMBING = "void f(int x) { while (x > 0) x++; }"
BASELINE = ("source", "daikon", "guard")


def program(source, integers="math"):
    return read_program(source, "level.c", integers=integers, termination=True)


@cache
def puzzle(source, machines=BASELINE, integers="math"):
    return engine.prepare(sample_level(program(source, integers), "level"), only=machines, for_play=False)


def checked(source, *lines, integers="math"):
    """The check of the last line, given the others."""
    read, invariants, claims = program(source, integers), {}, []
    for loop, text in map(aimed, lines):
        statement = read_statement(text, read.scopes[loop])
        if statement.kind == "invariant":
            invariants.setdefault(loop, []).extend(statement.parts)
        else:
            claims.append(TerminationClaim(loop, statement))
    checks = prove_termination(Prover(read), invariants, claims).checks
    return next(each for each in checks if (each["loop"], each["text"]) == (claims[-1].loop, claims[-1].text))


def standing(source, *lines, integers="math"):
    """`proved`, `false` or `unproved`."""
    check = checked(source, *lines, integers=integers)
    return (
        "proved"
        if check["status"] == "holds"
        else "false"
        if "state" in (check["counterexample"] or ())
        else "unproved"
    )
