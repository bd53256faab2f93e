"""The CPU time from a file to its puzzle. Run as a script, it times the file on each line of its input.

benchmarks/machines.py runs it with another checkout on the path, so it uses only what every release has.
"""

import os
import resource
import sys
import time
from contextlib import suppress
from pathlib import Path

from scoring import engine
from scoring.errors import Refusal


def cpu_seconds() -> float:
    """Of this process and its children, which are Z3's, whether they have ended or not. It needs Linux."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = time.process_time() + ended.ru_utime + ended.ru_stime
    for listing in Path(f"/proc/{os.getpid()}/task").glob("*/children"):
        for child in listing.read_text(encoding="ascii").split():
            for thread in Path(f"/proc/{child}/task").glob("*/schedstat"):
                with suppress(OSError):
                    seconds += int(thread.read_text(encoding="ascii").split()[0]) / 1e9
    return seconds


def timed(path: Path) -> tuple[engine.Puzzle | None, float]:
    """No puzzle where the file is refused."""
    started = cpu_seconds()
    try:
        puzzle = engine.prepare(engine.load_levels(path)[0])
    except Refusal:
        puzzle = None
    return puzzle, cpu_seconds() - started


if __name__ == "__main__":
    for line in sys.stdin:
        puzzle, seconds = timed(Path(line.rstrip("\n")))
        print(seconds, bool(puzzle and puzzle.machines_prove), flush=True)
