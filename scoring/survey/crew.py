"""Processes that do one piece of work at a time, and are replaced if it crashes them or takes too long."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeVar

import psutil

from scoring.progress import reported_to

T = TypeVar("T")
_TICK_SECONDS = 0.25
# A process is replaced after so many pieces, so that what its caches hold stays small.
_PIECES_A_LIFE = 200
# Work that waits for something spends no CPU time, so the clock stops it, at this many times the limit.
_PATIENCE = 10


@dataclass(frozen=True)
class Lost:
    """What a piece of work gives when its process does not."""

    cause: str
    # Whether the same would happen again. A process may be killed for what others did.
    repeats: bool


def _serve(pipe: Connection, inherited: list[Connection]) -> None:
    # In a group of its own, it is spared Ctrl-C and can be killed together with its Z3.
    os.setpgid(0, 0)
    for each in inherited:
        each.close()
    with reported_to(lambda _: None), suppress(EOFError, BrokenPipeError):
        while True:
            work = pipe.recv()
            try:
                result = work()
            except Exception as error:
                result = error
            pipe.send(result)


class _Hand:
    def __init__(self, others: list[Connection]) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("fork").Process(target=_serve, args=(theirs, [self.pipe, *others]))
        self.process.start()
        theirs.close()
        self.pieces, self.began = 0, (0.0, 0.0)

    def begin(self, work: Callable[[], Any]) -> None:
        self.pieces, self.began = self.pieces + 1, (self._cpu_seconds(), time.monotonic())
        # If it has died, that shows as the end of its pipe.
        with suppress(OSError):
            self.pipe.send(work)

    def is_past(self, seconds: float) -> bool:
        cpu, clock = self.began
        passed = time.monotonic() - clock
        return passed > seconds and (passed > _PATIENCE * seconds or self._cpu_seconds() - cpu > seconds)

    def end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid or 0, signal.SIGKILL)
        self.process.kill()
        self.process.join()
        self.process.close()
        self.pipe.close()

    def _cpu_seconds(self) -> float:
        total = 0.0
        with suppress(psutil.Error):
            own = psutil.Process(self.process.pid)
            for each in (own, *own.children()):
                total += sum(each.cpu_times()[:4])
        return total


class Crew(Generic[T]):
    """Each piece of work comes with a tag, which comes back with its result."""

    def __init__(self, size: int, seconds: float) -> None:
        self.size, self.seconds = size, seconds
        self._idle: list[_Hand] = []
        self.busy: dict[_Hand, T] = {}

    @property
    def has_room(self) -> bool:
        return len(self.busy) < self.size

    def give(self, tag: T, work: Callable[[], Any]) -> None:
        hand = self._idle.pop() if self._idle else _Hand([each.pipe for each in self.busy])
        self.busy[hand] = tag
        hand.begin(work)

    def finished(self) -> Iterator[tuple[T, Any]]:
        """What ends within a moment. An error that a piece raises is raised here."""
        ready = wait([each.pipe for each in self.busy], _TICK_SECONDS)
        for hand in list(self.busy):
            if hand.pipe in ready:
                try:
                    result = hand.pipe.recv()
                except (EOFError, OSError):
                    result = Lost("the process that worked on it crashed or was killed", repeats=False)
            elif hand.is_past(self.seconds):
                result = Lost(f"it took more than the limit of {self.seconds:g} seconds", repeats=True)
            else:
                continue
            if isinstance(result, Exception):
                raise result
            tag = self.busy.pop(hand)
            if isinstance(result, Lost) or hand.pieces == _PIECES_A_LIFE:
                hand.end()
            else:
                self._idle.append(hand)
            yield tag, result

    def close(self) -> None:
        for hand in (*self._idle, *self.busy):
            hand.end()
        self._idle, self.busy = [], {}
