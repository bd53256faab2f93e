"""Solvers in a child process, which gives way to others and can always be killed.

A job is a generator function of this package. It yields better and better answers, and should stop at its deadline.
If it does not, the system ends the process, and the caller keeps the last answer.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, TypeVar

from scoring import budgets
from scoring.errors import SolverUnavailable

T = TypeVar("T")

# Half the share of a web process or a judge. With much less, a busy service would answer no stroke in time.
NICENESS = 3
_idle: list["_Child"] = []
_idle_lock = threading.Lock()


class _Child:
    def __init__(self) -> None:
        self.owner = os.getpid()
        self.pipe, theirs = Pipe()
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
        try:
            with theirs:
                self.process = subprocess.Popen(
                    command, env=environment, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()]
                )
            if not self.pipe.poll(budgets.BOARD_SILENCE):
                self.close()
                raise TimeoutError
            self.pipe.recv()
        except (OSError, EOFError) as error:
            raise SolverUnavailable(f"The boards' solver could not be started: {error!r}") from error

    def close(self) -> None:
        self.pipe.close()
        self.process.kill()
        self.process.wait()


def run(job: Callable[..., Iterator[T]], *arguments: Any, seconds: float, by_clock: float | None = None) -> T | None:
    """The last answer of `job(*arguments, deadline)`, if any. Its CPU time is charged to this thread.

    `by_clock` is for a caller that cannot wait on a busy machine: the job is killed then, whatever CPU it has had.
    """
    child, answer, finished = _take(), None, False
    end = time.monotonic() + (by_clock or budgets.BOARD_SILENCE + budgets.BOARD_OVERLOAD * seconds)
    try:
        with suppress(EOFError, ConnectionError):
            child.pipe.send((job, arguments, seconds))
            while not finished and child.pipe.poll(max(end - time.monotonic(), 0)):
                finished, message = child.pipe.recv()
                if finished:
                    budgets.charge(message)
                elif isinstance(message, Exception):
                    raise message
                else:
                    answer = message
    finally:
        if finished:
            with _idle_lock:
                _idle.append(child)
        else:
            child.close()
            budgets.charge(seconds)
    return answer


def _take() -> _Child:
    with _idle_lock:
        while _idle:
            child = _idle.pop()
            if child.owner == os.getpid() and child.process.poll() is None:
                return child
    return _Child()


@contextmanager
def ended_afterwards() -> Iterator[None]:
    """A process is otherwise kept for the next job, with all the memory that the last one took."""
    try:
        yield
    finally:
        with _idle_lock:
            while _idle:
                if (child := _idle.pop()).owner == os.getpid():
                    child.close()


def _serve(pipe: Connection) -> None:
    # No job's budget pays for these. On a busy machine every stroke would be killed while it loaded them.
    for name in ("numpy.random", "pysat.examples.rc2", "rustworkx", f"{__package__}.annealing", f"{__package__}.exact"):
        import_module(name)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    pipe.send(None)
    os.nice(NICENESS)
    while True:
        job, arguments, seconds = pipe.recv()
        started = time.process_time()
        # Nothing handles this signal, so it ends even a call that never comes back to Python.
        signal.setitimer(signal.ITIMER_PROF, seconds + budgets.BOARD_GRACE)
        try:
            for answer in job(*arguments, budgets.Deadline(seconds)):
                pipe.send((False, answer))
        except (budgets.OutOfTime, MemoryError):
            pass
        except Exception as error:
            pipe.send((False, error))
        signal.setitimer(signal.ITIMER_PROF, 0)
        pipe.send((True, time.process_time() - started))


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
