"""What keeps a test from running: a program that the machine lacks, or a quick run."""

import os
import shutil
from pathlib import Path

import pytest

# Debian keeps PostgreSQL's server programs off the PATH.
POSTGRES_FOLDERS = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)

# Set by `make check`. It leaves out whatever needs another program, is marked `slow`, or is in a slow folder.
QUICK = bool(os.environ.get("QUICK_TESTS"))
SLOW_FOLDERS = ["desk", "end_to_end", "pack", "production", "detectors/outside", "detectors/arrays", "detectors/splits"]
SLOW_FOLDERS += ["service/cohorts", "service/webhooks"]
slow = pytest.mark.skipif(QUICK, reason="slow")


def need(program):
    """The program's path. Without it the test is skipped, or in CI, failed."""
    if QUICK:
        pytest.skip("slow")
    found = shutil.which(program, path=os.pathsep.join([*map(str, POSTGRES_FOLDERS), os.environ["PATH"]]))
    if found is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{program} is not installed")
    return found
