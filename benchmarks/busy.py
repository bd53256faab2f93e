"""Whether load changes a verdict: the pack is prepared and its solutions are played, idle and beside busy processes.

python -m benchmarks.busy [--busy N] [--sample N]

Each level's verdicts, `detected_by`, points and goal are compared. The exit status is 1 if any differ.
"""

import argparse
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from benchmarks import sets
from scoring import budgets, engine
from scoring.judging.match import Match
from scoring.programs.runs.sampling import sample_level
from tests.support.pack import PACK, SOLUTIONS, moves, program_of


def play(slug: str) -> tuple[dict[str, Any], float, float]:
    """What came of a level, and the CPU time and the time by the clock that it took."""
    cpu, clock = budgets.spent(), time.monotonic()
    puzzle = engine.prepare(sample_level(program_of(slug), slug))
    match = Match(puzzle)
    played = [match.play(text, loop) for loop, text in moves(slug, SOLUTIONS[slug]["solution"])]
    result = {
        "goal": match.game.goal,
        "termination": match.game.termination,
        "machines prove it": puzzle.machines_prove or bool(puzzle.arguments),
        "verdicts": [match.judgements[move.id].verdict for move in played],
        "detected_by": [match.judgements[move.id].detected_by for move in played],
        "points": [(match.points(move.id), match.beyond(move.id)) for move in played],
    }
    return result, budgets.spent() - cpu, time.monotonic() - clock


def play_all(name: str, slugs: Sequence[str], jobs: int) -> dict[str, dict[str, Any]]:
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        results, cpu, clock = zip(*pool.map(play, slugs), strict=True)
    print(f"{name}: {sum(cpu):.0f} s of CPU, which took {sum(clock) / sum(cpu):.1f} times as long", flush=True)
    return dict(zip(slugs, results, strict=True))


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            spinning = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(spinning.kill)
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--busy", type=int, default=8)
    parser.add_argument("--sample", type=int)
    parser.add_argument("--idle-jobs", type=int, default=2, help="levels at a time; no more than there are cores")
    parser.add_argument("--busy-jobs", type=int, default=12, help="levels at a time, which adds to the load")
    options = parser.parse_args()
    slugs = sets.sample(list(PACK), options.sample)
    idle = play_all("Idle", slugs, options.idle_jobs)
    with busy_processes(options.busy):
        busy = play_all(f"Beside {options.busy} busy processes", slugs, options.busy_jobs)
    differing = [slug for slug in slugs if idle[slug] != busy[slug]]
    for slug in differing:
        print(
            slug,
            *(f"{name}: {was} -> {busy[slug][name]}" for name, was in idle[slug].items() if was != busy[slug][name]),
            sep="\n  ",
        )
    resisting = sum(not each["machines prove it"] for each in idle.values())
    print(f"{len(slugs) - len(differing)} of {len(slugs)} levels give the same results. No machine proves {resisting}.")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
