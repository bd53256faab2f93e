"""The time from a first `serve` until the tutorial is served, in turns with another checkout.

python -m benchmarks.first_start CHECKOUT [--runs N]

Each run starts from a new copy of the source, so that it is compiled as after an install.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.launcher import MANAGE, Service


def first_start(checkout: Path) -> tuple[float, int]:
    """The seconds, and how many lessons are then served."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("config", "games", "scoring"):
            shutil.copytree(checkout / name, Path(folder, name), ignore=shutil.ignore_patterns("__pycache__"))
        command = [sys.executable, shutil.copy(checkout / "manage.py", folder)]
        service, started = Service(folder, command, LOOPWRIGHT_PACK=None), time.monotonic()
        service.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        with service:
            seconds = time.monotonic() - started
            return seconds, sum(bool(each["tutorial"]) for each in service.visitor().get("levels/").json()["results"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    checkouts = [MANAGE.parent, options.checkout]
    turns = [[first_start(each) for each in checkouts] for _ in range(options.runs)]
    for checkout, runs in zip(checkouts, zip(*turns, strict=True), strict=True):
        times, lessons = zip(*runs, strict=True)
        spread = f"from {min(times):.1f} to {max(times):.1f}"
        print(f"{checkout}: {min(lessons)} lessons in {statistics.median(times):.1f} s at the median, {spread}")


if __name__ == "__main__":
    main()
