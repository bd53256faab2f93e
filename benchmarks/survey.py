"""The survey on a whole C library, and against `detect` on each file.

    python -m benchmarks.survey FOLDER [--only musl|loopy] [--sample N] [--jobs N]

FOLDER holds the sets, as benchmarks/sets.py says. Each command is a process of its own, as a
user would run it. CPU time counts every process, Z3's too. Memory is the most that the command's own process, and the
largest of its workers, ever held. It needs Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks import sets

MANAGE = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
# As musl's Makefile gives them.
MUSL_FOLDERS = ("arch/x86_64", "arch/generic", "src/include", "src/internal", "include", "obj/include")
MUSL_FLAGS = ("--integers", "checked", "-D_XOPEN_SOURCE=700")
DETECT_SAYS = {"proved": "proved", "refuted": "refuted", "open": "open", "none": "no-goal"}


@dataclass
class Measured:
    printed: Any
    clock: float
    cpu: float
    own_megabytes: float
    worker_megabytes: float

    def __str__(self) -> str:
        memory = f"{self.own_megabytes:.0f} MB, and {self.worker_megabytes:.0f} MB a worker"
        return f"{self.clock:.1f} s, {self.cpu:.1f} CPU-s, {memory}"


def measured(*words: object) -> Measured:
    """A Z3 that its parent never waited for is in no `rusage`, so the tree of processes is also watched."""
    started, own, worker, solvers = time.monotonic(), 0, 0, dict[int, float]()
    with tempfile.TemporaryFile() as output:
        child = psutil.Popen([*MANAGE, *map(str, words), "--json"], stdout=output, stderr=subprocess.DEVNULL)
        seen: dict[int, psutil.Process] = {}
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                own = max(own, child.memory_info().rss)
                seen = {each.pid: each for each in child.children(recursive=True)} or seen
                worker = max([worker, *(each.memory_info().rss for each in seen.values() if each.name() != "z3")])
                solvers = {pid: sum(each.cpu_times()[:2]) for pid, each in seen.items() if each.name() == "z3"}
            time.sleep(0.1)
        output.seek(0)
        printed = None if ended[1] else json.load(output)
    cpu = ended[2].ru_utime + ended[2].ru_stime + sum(solvers.values())
    return Measured(printed, time.monotonic() - started, cpu, own / 2**20, worker / 2**20)


def twice(files: list[Path], flags: list[object]) -> Measured:
    with tempfile.TemporaryDirectory() as cache:
        first, second = (measured("survey", *files, *flags, "--cache", cache) for _ in range(2))
    if first.printed is None or second.printed is None:
        raise SystemExit("The survey itself failed.")
    functions = first.printed["functions"]
    print(f"  {len(files)} files: {first.printed['counts']}")
    print(f"  first run: {first}\n  second run: {second}")
    print(
        f"  the second takes {second.clock / first.clock:.1%} of the time and {second.cpu / first.cpu:.1%} of the CPU"
    )
    failed = [f"{each['file']}: {each['reason']}" for each in functions if each["failed"]]
    print(f"  crashed or hung: {len(failed)}", *failed, sep="\n    ")
    return first


def musl(root: Path, sample: int | None, jobs: int) -> None:
    files = sets.sample(sorted((root / "musl/src").rglob("*.c")), sample)
    flags: list[object] = ["--jobs", jobs, *MUSL_FLAGS, *(f"-I{root / 'musl' / x}" for x in MUSL_FOLDERS)]
    print("musl's src")
    print("  refused:", *twice(files, flags).printed["reasons"], sep="\n    ")
    print(f"  a tenth of the files: {measured('survey', *files[::10], *flags, '--no-cache')}")


def loopy(root: Path, sample: int | None, jobs: int) -> None:
    files = sets.sample(sets.programs(root, "loopy"), sample)
    print("Loopy")
    survey, started = twice(files, ["--jobs", jobs]), time.monotonic()
    with ThreadPoolExecutor(jobs) as pool:
        each_file = list(pool.map(lambda path: measured("detect", path), files))
    clock, cpu = time.monotonic() - started, sum(each.cpu for each in each_file)
    print(f"  detect on each file: {clock:.1f} s, {cpu:.1f} CPU-s")
    print(f"  the survey is {clock / survey.clock:.1f} times as fast, and {cpu / survey.cpu:.1f} times by CPU time")
    said = {
        str(path): DETECT_SAYS[x.printed["goal"]] if x.printed else "refused"
        for path, x in zip(files, each_file, strict=True)
    }
    mains = (each for each in survey.printed["functions"] if each["function"] == "main")
    print(f"  main(), by the survey and by detect: {dict(Counter((x['status'], said[x['file']]) for x in mains))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=("musl", "loopy"))
    parser.add_argument("--sample", type=int, help="so many files of each")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    given = parser.parse_args()
    for part in (musl, loopy):
        if given.only in (None, part.__name__):
            part(given.folder, given.sample, given.jobs)
