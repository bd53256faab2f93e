"""Z3 in a child process.

Z3 is not thread-safe, can ignore its limits, and can crash. Behind a pipe it can always be killed, and its caller
loses nothing but the answer.
"""

import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from functools import cache
from importlib import metadata

import psutil

from scoring import budgets
from scoring.errors import SolverUnavailable
from scoring.limits import LIMITS

_END = b"answered\n"
# The system counts CPU time in hundredths of a second, so asking more often would tell nothing.
_TICK = 0.01
# Z3 fills megabytes of tables at its start and at each reset, and most of that time goes to faults on new pages. This
# has glibc take large pages, and keep them.
_LARGE_PAGES = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x2000000:glibc.malloc.mmap_threshold=0x2000000"


class Stopped(Exception):
    """Z3 ran out of time or memory, or crashed."""


def version() -> str:
    return metadata.version("z3-solver")


@cache
def _program() -> str:
    files = metadata.files("z3-solver") or []
    return str(next(file for file in files if file.name == "z3" and file.parent.name == "bin").locate())


class Z3Process:
    """Its CPU time is charged to the thread that asks it."""

    def __init__(self) -> None:
        limited = ["/bin/sh", "-c", f'ulimit -S -t {budgets.Z3_LIFE}; exec "$@"', "z3"]
        command = [*limited, _program(), "-in", f"-memory:{LIMITS.solver_megabytes}", "-nw"]
        self._owner, self._used, self._unmetered = os.getpid(), 0.0, 0.0
        # The CPU time up to which it is reset and not replaced.
        self._light_until = budgets.Z3_LIGHT
        try:
            self._child = psutil.Popen(
                command,
                env={"GLIBC_TUNABLES": _LARGE_PAGES, **os.environ},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
            )
            self._input, self._output = self._child.stdin.fileno(), self._child.stdout.fileno()
            os.set_blocking(self._input, False)
            self.ask("", budgets.Z3_START)
        except (OSError, Stopped) as error:
            raise SolverUnavailable(f"Z3 could not be started: {error!r}") from error

    @property
    def usable(self) -> bool:
        return self._owner == os.getpid() and self._used < budgets.Z3_LIFE / 4 and self._child.poll() is None

    def ask(self, commands: str, seconds: float) -> str:
        """Z3's output for these commands. After so much CPU time it is interrupted, and a check answers `unknown`."""
        try:
            return self._exchange(f'{commands}\n(echo "answered")\n'.encode(), seconds)
        except BaseException:
            # Whatever interrupted the exchange, the next answer in the pipe would belong to this question.
            self.close()
            raise

    def reset(self) -> None:
        """Forget all but the options. After heavy work it ends instead, which also frees all that it holds."""
        if self.usable and self._used < self._light_until:
            with suppress(Stopped):
                self.ask("(reset)", budgets.Z3_START)
            self._light_until = self._used + budgets.Z3_LIGHT
        else:
            self.close()

    def _exchange(self, question: bytes, seconds: float) -> str:
        unsent, answer = memoryview(question), bytearray()
        poll = select.poll()
        poll.register(self._input, select.POLLOUT)
        poll.register(self._output, select.POLLIN)
        started, end, interrupted = time.monotonic(), self._used + seconds, False
        while not answer.endswith(_END):
            ready = poll.poll(max(_TICK, end - self._used) * 1000)
            if not ready:
                if self._meter():
                    started = time.monotonic()
                if (interrupted and self._used >= end) or time.monotonic() > started + budgets.Z3_SILENCE:
                    raise Stopped
                if self._used >= end:
                    self._child.send_signal(signal.SIGINT)
                    end, interrupted, self._light_until = self._used + budgets.Z3_GRACE, True, 0
            for descriptor, event in ready:
                if not event & (select.POLLIN | select.POLLOUT) or event & select.POLLERR:
                    raise Stopped
                if descriptor == self._output:
                    answer += os.read(descriptor, 1 << 16)
                elif not (unsent := unsent[os.write(descriptor, unsent) :]):
                    poll.unregister(descriptor)
        self._unmetered += time.monotonic() - started
        if self._unmetered > _TICK:
            self._meter()
        return answer[: -len(_END)].decode()

    def _meter(self) -> float:
        """Charge the CPU time that Z3 has used since this was last called, and give it."""
        before, self._unmetered = self._used, 0.0
        with suppress(psutil.NoSuchProcess):
            self._used = sum(self._child.cpu_times()[:2])
        budgets.charge(self._used - before)
        return self._used - before

    def close(self) -> None:
        if self._owner == os.getpid():
            # Once it has been reaped, its id may be another's.
            if self._child.returncode is None:
                self._meter()
            with self._child, suppress(psutil.NoSuchProcess):
                self._child.kill()
