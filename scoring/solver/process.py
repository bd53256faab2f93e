"""Z3 in a child process.

Z3 is not thread-safe, can ignore its time limit, and can crash. Behind a pipe it can always be killed, and its caller
loses nothing but the answer.
"""

import os
import select
import subprocess
import time
from functools import cache
from importlib import metadata

from scoring.limits import LIMITS

# Z3 ends itself at this age, so a stuck one does not outlive a killed parent for long. It is replaced well before.
_LIFE_SECONDS = 300
_END = b"answered\n"


class Stopped(Exception):
    """Z3 ran out of time or memory, or crashed."""


class SolverUnavailable(Exception):
    """Z3 could not be started, which says nothing about the question."""


def version() -> str:
    return metadata.version("z3-solver")


@cache
def _program() -> str:
    files = metadata.files("z3-solver") or []
    return str(next(file for file in files if file.name == "z3" and file.parent.name == "bin").locate())


class Z3Process:
    def __init__(self) -> None:
        command = [_program(), "-in", f"-T:{_LIFE_SECONDS}", f"-memory:{LIMITS.solver_megabytes}", "-nw"]
        try:
            self._child = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
            )
        except OSError as error:
            raise SolverUnavailable(f"Z3 could not be started: {error}") from error
        assert self._child.stdin is not None and self._child.stdout is not None
        self._input, self._output = self._child.stdin.fileno(), self._child.stdout.fileno()
        os.set_blocking(self._input, False)
        self._owner, self._started = os.getpid(), time.monotonic()

    @property
    def usable(self) -> bool:
        young = time.monotonic() - self._started < _LIFE_SECONDS / 2
        return self._owner == os.getpid() and young and self._child.poll() is None

    def ask(self, commands: str, seconds: float) -> str:
        """Z3's output for these commands."""
        try:
            return self._exchange(f'{commands}\n(echo "answered")\n'.encode(), time.monotonic() + seconds)
        except BaseException:
            # Whatever interrupted the exchange, the next answer in the pipe would belong to this question.
            self.close()
            raise

    def _exchange(self, question: bytes, end: float) -> str:
        unsent, answer = memoryview(question), bytearray()
        poll = select.poll()
        poll.register(self._input, select.POLLOUT)
        poll.register(self._output, select.POLLIN)
        while not answer.endswith(_END):
            ready = poll.poll(max(0.0, end - time.monotonic()) * 1000)
            if not ready:
                raise Stopped
            for descriptor, event in ready:
                if not event & (select.POLLIN | select.POLLOUT) or event & select.POLLERR:
                    raise Stopped
                if descriptor == self._output:
                    answer += os.read(descriptor, 1 << 16)
                elif not (unsent := unsent[os.write(descriptor, unsent) :]):
                    poll.unregister(descriptor)
        return answer[: -len(_END)].decode()

    def close(self) -> None:
        if self._owner == os.getpid():
            with self._child:
                self._child.kill()
