"""What the machines prove and refute alone, and how the known NLA invariants are judged.

    python -m benchmarks.machines SETS [--only SET...] [--results FILE] [--frama-c] [--release CHECKOUT]
        [--nla-invariants FILE] [--sample N] [--jobs N]

Each proof that the machines find is printed, read back and put to the code behind `prove`. With --results, each
program's result is added to a JSON Lines file as it comes, and the programs that are already there are not run again.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from benchmarks import preparing, sets
from benchmarks.real_c import check_export, confirms
from scoring import budgets, engine
from scoring.assertions.aiming import aimed
from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c
from scoring.assertions.tree import Node
from scoring.judging.match import Match
from scoring.judging.puzzle.puzzle import POOLED
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.prover import Prover

FALSE_PROGRAMS = "invbench-false"


@dataclass(frozen=True)
class Attempt:
    # Its path within the folder of sets.
    program: str
    goal: str
    # CPU time from the file to the puzzle.
    seconds: float
    # The detectors that prove the goal alone, and those that ran out of time or failed.
    provers: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    invariants: list[str] = field(default_factory=list)
    confirmed: bool = False
    # What Frama-C made of the export, if it was asked.
    export: str = ""
    release_seconds: float | None = None
    release_proves: bool = False


def attempt(root: Path, program: str, frama_c: bool) -> Attempt:
    puzzle, seconds = preparing.timed(root / program)
    if puzzle is None:
        return Attempt(program, "refused", seconds)
    provers = [report.detector for report in puzzle.reports if report.proves_goal]
    unfinished = [report.detector for report in puzzle.reports if not report.finished]
    if not provers:
        return Attempt(program, engine.Game(puzzle).goal, seconds, unfinished=unfinished)
    lines = [f"{claim.loop}: {to_c(claim.formula)}" for claim in proof_of(puzzle, provers)]
    return checked(root, Attempt(program, "proved", seconds, provers, unfinished, lines), frama_c)


def checked(root: Path, result: Attempt, frama_c: bool) -> Attempt:
    path = root / result.program
    fresh = engine.load_program(path)
    invariants: dict[int, list[Node]] = {}
    for loop, text in map(aimed, result.invariants):
        invariants.setdefault(loop, []).append(read(text, fresh.scopes[loop], limited=False))
    proof = Prover(fresh).prove(invariants)
    export = check_export(path, fresh, proof).outcome if frama_c and confirms(proof) else ""
    return replace(result, confirmed=confirms(proof), export=export)


def proof_of(puzzle: engine.Puzzle, provers: Sequence[str]) -> list[Claim]:
    """The facts that the goal rests on, from one detector where one is enough."""
    assert puzzle.houdini is not None
    alone = next((name for name in provers if name in puzzle.detectors), POOLED)
    claims = [fact.claim for fact in puzzle.facts if fact.proved and alone in (fact.detector, POOLED)]
    needed = puzzle.houdini.shrink(claims, (), budgets.Deadline(budgets.SHRINKING))
    return claims if needed is None else needed


@cache
def release_worker(checkout: Path) -> subprocess.Popen[str]:
    """It ends with its input, when this process does."""
    environment = {**os.environ, "PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-P", preparing.__file__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True)


def measure(root: Path, program: str, frama_c: bool, release: Path | None) -> Attempt:
    """The release takes its turn straight after, so that both meet the same load."""
    result = attempt(root, program, frama_c)
    if release is None:
        return result
    worker = release_worker(release)
    assert worker.stdin and worker.stdout
    print(root / program, file=worker.stdin, flush=True)
    seconds, proves = worker.stdout.readline().split()
    return replace(result, release_seconds=float(seconds), release_proves=proves == "True")


def attempts(name: str, options: argparse.Namespace, pool: ProcessPoolExecutor) -> list[Attempt]:
    paths = sets.programs(options.sets, "invbench" if name == FALSE_PROGRAMS else name)
    if name == FALSE_PROGRAMS:
        safe = sets.invbench_verdicts(options.sets)
        paths = [path for path in paths if not safe[path.name]]
    programs = [str(path.relative_to(options.sets)) for path in sets.sample(paths, options.sample)]
    with options.results.open("a+", encoding="utf-8") as file:
        file.seek(0)
        done = {each.program: each for each in (Attempt(**json.loads(line)) for line in file)}
        untimed = {name for name, each in done.items() if options.release and each.release_seconds is None}
        waiting = []
        for program in programs:
            if program not in done or program in untimed:
                waiting.append(pool.submit(measure, options.sets, program, options.frama_c, options.release))
            elif options.frama_c and done[program].confirmed and not done[program].export:
                waiting.append(pool.submit(checked, options.sets, done[program], True))
        for future in as_completed(waiting):
            result = done[future.result().program] = future.result()
            print(json.dumps(asdict(result)), file=file, flush=True)
    return [done[program] for program in programs]


def report_goals(name: str, results: Sequence[Attempt], verbose: bool) -> None:
    proved, times = [each for each in results if each.goal == "proved"], [each.seconds for each in results]
    print(f"{name}: {len(results)} programs, {dict(Counter(each.goal for each in results))}")
    print(f"  CPU time: median {statistics.median(times):.2f} s, slowest {max(times):.1f} s")
    print(f"  proved alone by: {dict(Counter(name for each in proved for name in each.provers))}")
    print(f"  unfinished: {dict(Counter(name for each in results for name in each.unfinished))}")
    print(f"  confirmed by prove: {sum(each.confirmed for each in proved)} of {len(proved)}")
    if exports := Counter(each.export for each in proved if each.export):
        print(f"  Frama-C: {dict(exports)}")
    if compared := [(each.seconds, each.release_seconds) for each in results if each.release_seconds is not None]:
        ours, theirs = map(statistics.median, zip(*compared, strict=True))
        print(f"  the release proves {sum(each.release_proves for each in results)}")
        print(f"  its median is {theirs:.2f} s against {ours:.2f} s now: {ours / theirs:.2f} times as long")
    if name == "code2inv":
        refuted = {Path(each.program).name for each in results if each.goal == "refuted"}
        unsafe = sets.CODE2INV_UNSAFE & {Path(each.program).name for each in results}
        print(f"  refuted exactly the unsafe ones: {refuted == unsafe}")
    for each in results:
        is_proved = each.goal == "proved"
        notes = {
            "A FALSE PROGRAM IS PROVED": is_proved and name == FALSE_PROGRAMS,
            "NOT CONFIRMED": is_proved and not each.confirmed,
            "PROVED ONLY BY THE RELEASE": each.release_proves and not is_proved,
            f"export {each.export}": each.export not in ("", "accepted"),
            each.goal: verbose and (not is_proved or each.seconds > 8),
        }
        if said := [note for note, applies in notes.items() if applies]:
            print(f"  {each.seconds:5.1f} s  {each.program}: {', '.join(said)}")


def play_known(case: tuple[Path, list[str]]) -> list[tuple[str, str]]:
    path, assertions = case
    match = Match(engine.prepare(engine.load_levels(path)[0]))
    moves = [match.play(text, loop) for loop, text in map(aimed, assertions)]
    return [(f"{path.name} {move.loop}:{move.text}", match.judgements[move.id].verdict) for move in moves]


def report_known(cases: list[tuple[Path, list[str]]], pool: ProcessPoolExecutor) -> None:
    verdicts = [each for results in pool.map(play_known, cases) for each in results]
    print(f"nla: {len(verdicts)} known invariants, {dict(Counter(verdict for _, verdict in verdicts))}")
    for name, verdict in verdicts:
        if verdict not in ("novel", "duplicate", "detectable"):
            print(f"  {verdict:<10} {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--nla-invariants", type=Path)
    usual = ["nla", "code2inv", "loopy", "loopy-arrays", "loopy-recursive", FALSE_PROGRAMS]
    parser.add_argument("--only", nargs="*", default=usual, choices=[*sets.SETS, FALSE_PROGRAMS])
    parser.add_argument(
        "--results", type=Path, default=Path(os.devnull), help="a JSON Lines file to add to and resume from"
    )
    parser.add_argument("--frama-c", action="store_true", help="give each confirmed proof's export to Frama-C")
    parser.add_argument("--release", type=Path, help="a checkout of an earlier release, to time on the same programs")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="list each program that is slow or not proved")
    options = parser.parse_args()
    if options.release and not (options.release / "scoring" / "engine.py").is_file():
        parser.error(f"{options.release} is not a checkout of Loopwright")
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        for name in options.only:
            if name != "nla":
                report_goals(name, attempts(name, options, pool), options.verbose)
            elif options.nla_invariants:
                report_known(
                    sets.sample(sets.known_invariants(options.sets, name, options.nla_invariants), options.sample), pool
                )
            else:
                print("NLA is skipped: give --nla-invariants.")


if __name__ == "__main__":
    main()
