"""How Loopwright does on the public sets of C programs.

    python -m benchmarks.real_c SETS loopy-invariants.jsonl [--only imports,proofs] [--sample 40] [--jobs 2]

imports   how many programs of each set become levels
proofs    how many of Loopy's published invariant sets `prove` confirms, as they are and with one clause negated
verdicts  that no InvBench program that Ultimate Automizer finds false is proved, and none that it finds true is refuted
exports   how many of the confirmed proofs Frama-C accepts in full

Only a run can refute a goal, so a true program is put to the sampler and to the solver's search for such a run, and
not to the detectors, whose guesses suggest a few more. Nor is a false one that a run has refuted. --thorough prepares
every program in full, at up to a minute each.

Every miss is printed with its cause. benchmarks/sets.py says how to lay out SETS.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

from benchmarks import sets
from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.assertions.tree import Node, free_names, make, substitute, var
from scoring.budgets import Deadline
from scoring.engine import Game, load_levels, load_program, prepare
from scoring.errors import InvalidAssertion, Refusal
from scoring.judging.moves import Move
from scoring.level import Refutation, SampledLevel
from scoring.limits import LIMITS
from scoring.programs.form import Assert, Head, Program
from scoring.programs.frama_c.export import export_acsl
from scoring.programs.proofs.prover import Proof, Prover
from scoring.programs.runs.sampling import sample_level
from scoring.programs.runs.search import Search
from tests.support.frama_c import ONLY_WP, frama_c_command

T = TypeVar("T")
PARTS = ("imports", "proofs", "verdicts", "exports")


@dataclass(frozen=True)
class Result:
    path: Path
    outcome: str
    cause: str = ""
    seconds: float = 0


def import_one(path: Path) -> Result:
    start = time.perf_counter()
    try:
        [level] = load_levels(path)
        unreached = [str(loop.number) for loop in level.loops if not loop.rows]
        outcome = "no loop reached" if len(unreached) == len(level.loops) else "imported"
        cause = f"no run reaches loop {', '.join(unreached)}" if unreached else ""
    except Refusal as refusal:
        outcome, cause = "refused", f"line {refusal.line}: {refusal.cause.partition('. ')[0]}"
    except Exception as error:
        outcome, cause = "crashed", repr(error)
    return Result(path, outcome, cause, time.perf_counter() - start)


def confirms(proof: Proof) -> bool:
    return proof.entry == proof.preserved == proof.goal == "holds"


def prove_one(entry: tuple[Path, list[str]], negate: bool, export: bool) -> dict[str, Result]:
    """The published set's result, and if it is confirmed, those of a copy with one clause negated and of its export."""
    path, texts = entry
    try:
        program = load_program(path)
        clauses = [read(text, program.scopes[1]) for text in texts]
    except (Refusal, InvalidAssertion) as error:
        return {"proofs": Result(path, "unreadable", str(error))}
    prover, start = Prover(program), time.perf_counter()
    proof = prover.prove({1: clauses})
    seconds = time.perf_counter() - start
    if not confirms(proof):
        return {"proofs": Result(path, "missed", why_missed(sample_level(program, path.stem), clauses, proof), seconds)}
    results = {"proofs": Result(path, "confirmed", seconds=seconds)}
    if negate and clauses:
        place = sum(path.name.encode()) % len(clauses)
        tampered = [make("!", each) if at == place else each for at, each in enumerate(clauses)]
        attempt = prover.prove({1: tampered}, seconds=10)
        if not confirms(attempt):
            shown = "fails" in (attempt.entry, attempt.preserved, attempt.goal)
            results["negated"] = Result(path, "rejected with a counterexample" if shown else "left undecided")
        elif sample_level(program, path.stem).loops[0].rows:
            results["negated"] = Result(path, "WRONGLY CONFIRMED", to_c(tampered[place]))
        else:
            results["negated"] = Result(path, "confirmed, as the loop is unreachable", "no run reaches the loop")
    if export:
        results["exports"] = check_export(path, program, proof)
    return results


def why_missed(level: SampledLevel, clauses: Sequence[Node], proof: Proof) -> str:
    loop = level.loops[0]
    statuses = f"entry {proof.entry}, preserved {proof.preserved}, goal {proof.goal}"
    for clause in clauses:
        holds = checker(clause, loop.scope)
        if row := next((row for row in loop.rows if holds(row.state) is False), None):
            return f"{statuses}: a run breaks {to_c(clause)}, on inputs {level.inputs[row.run][:4]}"
    if level.refutation:
        return f"{statuses}: a run breaks the goal, on inputs {level.refutation.inputs[:4]}"
    return statuses


def check_export(path: Path, program: Program, proof: Proof, *flags: str) -> Result:
    try:
        return check_exported(path, export_acsl(program, proof.needed), *flags)
    except Refusal as refusal:
        return Result(path, "refused", str(refusal))


def check_exported(path: Path, text: str, *flags: str) -> Result:
    """`flags` are more of Frama-C's."""
    command = frama_c_command(text)
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / command[-1]).write_text(text, encoding="utf-8")
        return check_command(path, [command[0], *flags, *command[1:]], Path(folder))


def check_command(path: Path, command: Sequence[str], folder: Path) -> Result:
    # Frama-C takes its folder from PWD.
    start, variables = time.perf_counter(), {**os.environ, "PWD": str(folder)}
    words = [command[0], *ONLY_WP, *command[1:]]
    done = subprocess.run(words, cwd=folder, env=variables, capture_output=True, text=True, check=False)
    counts, seconds = re.search(r"Proved goals: *(\d+) / ([1-9]\d*)", done.stdout), time.perf_counter() - start
    if done.returncode or counts is None:
        return Result(path, "not read", " ".join((done.stdout + done.stderr).split())[-300:], seconds)
    if counts[1] == counts[2]:
        return Result(path, "accepted", seconds=seconds)
    unproved = re.findall(r"Goal typed_(\w+)\b(?! : Valid)", done.stdout)
    return Result(path, "not accepted", f"{int(counts[2]) - int(counts[1])} unproved: {', '.join(unproved)}", seconds)


def goals_as_invariants(program: Program) -> list[tuple[int, Node]]:
    """Each part of the goal, at each loop whose columns can say it."""
    found = []
    for head in (each for each in program.code if isinstance(each, Head)):
        columns = zip(head.variables, program.scopes[head.loop].columns, strict=True)
        names = {variable: var(column.name) for variable, column in columns}
        goals = [each.condition for each in program.code if isinstance(each, Assert)]
        found += [(head.loop, substitute(goal, names)) for goal in goals if free_names(goal) <= names.keys()]
    return list(dict.fromkeys(found))


def breaking_run(level: SampledLevel) -> Refutation | None:
    """What preparing a level finds before any detector runs."""
    assert level.program is not None
    if level.refutation:
        return level.refutation
    run = Search(level.program).breaking_goal(Deadline(LIMITS.detector_seconds / 5))
    return run.refutation if run else None


def judge_one(entry: tuple[Path, bool], thorough: bool) -> Result:
    path, is_safe = entry
    start = time.perf_counter()
    try:
        [level] = load_levels(path)
        run = breaking_run(level)
        game = Game(prepare(level)) if thorough or not (is_safe or run) else None
    except Refusal as refusal:
        return Result(path, "refused", refusal.cause.partition(". ")[0])
    assert level.program is not None
    goals = [] if is_safe else goals_as_invariants(level.program)
    outcome = "refuted" if run else "not refuted"
    if game:
        for number, (loop, goal) in enumerate(goals, 1):
            game.play(Move(id=number, player=1, loop=loop, text=to_c(goal)))
        outcome = "refuted" if run and is_safe else game.goal
    # Runs refute most false programs before a proof is tried, so the prover is also asked with no runs to save it.
    by_loop = {loop: [goal for at, goal in goals if at == loop] for loop in level.program.scopes}
    if not is_safe and confirms(Prover(level.program).prove(by_loop, seconds=20)):
        outcome = "proved"
    cause = "A FALSE PROGRAM IS PROVED" if outcome == "proved" and not is_safe else ""
    if outcome == "refuted" and is_safe:
        shown = asdict(run) if run else game and game.view()["refutation"]
        assert shown
        cause = f"line {shown['line']}, {shown['text']}, on inputs {shown['inputs']}"[:400]
    return Result(path, outcome, cause, time.perf_counter() - start)


def report(title: str, results: Sequence[Result]) -> None:
    counts = ", ".join(f"{count} {name}" for name, count in Counter(each.outcome for each in results).most_common())
    slowest = max((each.seconds for each in results), default=0)
    print(f"{title}: of {len(results)}, {counts}" + (f"; slowest {slowest:.1f} s" if slowest else ""))
    for each in results:
        if each.cause:
            print(f"    {each.path.parent.name}/{each.path.name}: {each.outcome}: {each.cause}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path, help="the folder of public sets")
    parser.add_argument("invariants", type=Path, help="Loopy's invariant sets, as JSON Lines")
    parser.add_argument("--only", default=",".join(PARTS), help="parts to run, with commas between")
    parser.add_argument("--set", nargs="+", choices=sets.SETS, default=sets.SETS, help="import only these")
    parser.add_argument("--sample", type=int, help="take this many programs from each set")
    parser.add_argument("--thorough", action="store_true", help="run the detectors on every InvBench program")
    parser.add_argument("--jobs", type=int, default=1, help="processes to use")
    options = parser.parse_args()
    parts = options.only.split(",")
    if unknown := set(parts) - set(PARTS):
        parser.error(f"--only takes {', '.join(PARTS)}, not {', '.join(sorted(unknown))}")

    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:

        def each(work: Callable[..., T], items: Sequence[object]) -> list[T]:
            return list(pool.map(work, sets.sample(items, options.sample)))

        if "imports" in parts:
            for name in options.set:
                report(f"imports: {name}", each(import_one, sets.programs(options.sets, name)))
        proofs = []
        if {"proofs", "exports"} & set(parts):
            work = partial(prove_one, negate="proofs" in parts, export="exports" in parts)
            proofs = each(work, sets.known_invariants(options.sets, "loopy", options.invariants))
        if "proofs" in parts:
            report("proofs: Loopy's invariant sets", [found["proofs"] for found in proofs])
            report("proofs: with one clause negated", [found["negated"] for found in proofs if "negated" in found])
        if "verdicts" in parts:
            safe = sets.invbench_verdicts(options.sets)
            for wanted in (False, True):
                chosen = [
                    (path, wanted) for path in sets.programs(options.sets, "invbench") if safe[path.name] == wanted
                ]
                report(
                    f"verdicts: InvBench's {str(wanted).lower()} programs",
                    each(partial(judge_one, thorough=options.thorough), chosen),
                )
        if "exports" in parts:
            report("exports: given to Frama-C", [found["exports"] for found in proofs if "exports" in found])


if __name__ == "__main__":
    main()
