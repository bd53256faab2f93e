"""Child processes that are restarted when they die, and that end when this process does."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

log = logging.getLogger(__name__)

PR_SET_PDEATHSIG = 1
# Each worker would print six lines on running as root, which is usual in a container, over the address to open.
QUIET_ABOUT_ROOT = "ignore:::celery.platforms"
GRACE_SECONDS = 3
RESTART_SECONDS = 1


class Supervisor:
    def __init__(self, modules: Mapping[str, Sequence[str]], shared_files: Mapping[str, Sequence[int]]) -> None:
        """`modules` has the arguments of `python -m` for each child, by name."""
        self._modules, self._shared_files = dict(modules), shared_files
        self._children: dict[str, tuple[subprocess.Popen[bytes], float]] = {}

    def add(self, name: str, arguments: Sequence[str]) -> None:
        self._modules[name] = arguments

    def keep_running(self) -> None:
        for name in self._modules:
            if name in self._children:
                child, started = self._children[name]
                if child.poll() is None or time.monotonic() < started + RESTART_SECONDS:
                    continue
                log.warning("The %s process ended with status %d. Starting it again.", name, child.returncode)
            self._children[name] = self._start(name), time.monotonic()

    def _start(self, name: str) -> subprocess.Popen[bytes]:
        # The working folder may have a `config` of its own. Python, Celery and gunicorn would each look there first,
        # but -P stops the one, and the others leave alone a path that already has it.
        path = os.pathsep.join([*sys.path, str(Path.cwd())])
        return subprocess.Popen(
            [sys.executable, "-P", "-m", *self._modules[name]],
            env=os.environ | {"PYTHONPATH": path, "PYTHONWARNINGS": QUIET_ABOUT_ROOT},
            stdin=subprocess.DEVNULL,
            pass_fds=self._shared_files.get(name, ()),
            preexec_fn=partial(_end_with, os.getpid()) if sys.platform == "linux" else None,
        )

    def stop(self) -> None:
        """Work that is cut short is still in the database, so nothing waits long for it."""
        children = [child for child, _ in self._children.values()]
        for child in children:
            child.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in children:
            try:
                child.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()


def _end_with(parent: int) -> None:
    """Have the kernel kill this child when its parent dies. Celery and gunicorn see to their own children."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)
