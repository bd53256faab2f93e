"""What the machines prove and refute alone, and how the known NLA invariants are judged.

python -m benchmarks.machines SETS [--nla-invariants FILE] [--only SET...] [--sample N] [--jobs N]
"""

import argparse
import statistics
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import sets
from scoring import engine
from scoring.errors import Refusal
from scoring.judging.match import Match
from scoring.judging.moves import aimed


def attempt(path: Path) -> tuple[str, float, list[str]]:
    """How the goal stands with all machines pooled, the seconds from file to puzzle, and who proves it alone."""
    started = time.perf_counter()
    try:
        puzzle = engine.prepare(engine.load_levels(path)[0])
    except Refusal:
        return "refused", time.perf_counter() - started, []
    seconds = time.perf_counter() - started
    provers = [report.detector for report in puzzle.reports if report.proves_goal]
    return "proved" if provers else engine.Game(puzzle).goal, seconds, provers


def report_goals(name: str, paths: list[Path], pool: ProcessPoolExecutor, verbose: bool) -> None:
    results = dict(zip(paths, pool.map(attempt, paths), strict=True))
    times = [seconds for _, seconds, _ in results.values()]
    print(f"{name}: {len(paths)} programs, {dict(Counter(goal for goal, _, _ in results.values()))}")
    in_time = sum(goal == "proved" and seconds <= 30 for goal, seconds, _ in results.values())
    print(f"  proved within 30 s: {in_time}; median {statistics.median(times):.2f} s, slowest {max(times):.1f} s")
    print(f"  proved alone by: {dict(Counter(name for _, _, provers in results.values() for name in provers))}")
    if name == "code2inv":
        refuted = {path.name for path, (goal, _, _) in results.items() if goal == "refuted"}
        print(f"  refuted exactly the unsafe ones: {refuted == sets.CODE2INV_UNSAFE & {path.name for path in paths}}")
    for path, (goal, seconds, _) in results.items():
        if verbose and (goal != "proved" or seconds > 8):
            print(f"  {goal:<8} {seconds:5.1f} s  {path}")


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
    parser.add_argument("--only", nargs="*", default=["nla", "code2inv", "loopy"], choices=list(sets.SETS))
    parser.add_argument("--sample", type=int)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="list each program that is slow or not proved")
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        for name in options.only:
            if name != "nla":
                report_goals(
                    name, sets.sample(sets.programs(options.sets, name), options.sample), pool, options.verbose
                )
            elif options.nla_invariants:
                report_known(
                    sets.sample(sets.known_invariants(options.sets, name, options.nla_invariants), options.sample), pool
                )
            else:
                print("NLA is skipped: give --nla-invariants.")


if __name__ == "__main__":
    main()
