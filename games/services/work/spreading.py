"""Work whose heavy parts can go to other cores.

It is written as a generator. That yields each heavy part as a function, and is sent the result or thrown the error.
All else, and so every use of the database and every lock, stays in the process that began it.
"""

import multiprocessing
from collections.abc import Callable, Generator, Iterable, Iterator
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from scoring.errors import Refusal
from scoring.progress import reported_to

T = TypeVar("T")
Heavy = Callable[[], Any]
Stages = Generator[Heavy, Any, T]


def here(stages: Stages[T]) -> T:
    """Do all of it in this process."""
    result: tuple[Any, Exception | None] = None, None
    try:
        while True:
            result = _outcome(_resume(stages, *result))
    except StopIteration as end:
        return end.value
    finally:
        stages.close()


def spread(works: Iterable[Stages[T]], jobs: int) -> Iterator[T]:
    """The results, in order. Each heavy part has a process of its own, so a crash costs only its work."""
    if jobs == 1:
        yield from map(here, works)
        return
    running: dict[Any, tuple[int, Stages[T], BaseProcess]] = {}
    finished: dict[int, T] = {}

    def advance(place: int, stages: Stages[T], value: Any = None, error: Exception | None = None) -> None:
        try:
            heavy = _resume(stages, value, error)
        except StopIteration as end:
            finished[place] = end.value
            return
        receiver, sender = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.get_context("fork").Process(target=_serve, args=(heavy, sender))
        child.start()
        sender.close()
        running[receiver] = place, stages, child

    waiting, given = enumerate(works), 0
    try:
        while (work := next(waiting, None) if len(running) < jobs else None) or running:
            if work:
                advance(*work)
            else:
                receiver = wait(list(running))[0]
                place, stages, child = running.pop(receiver)
                advance(place, stages, *_received(receiver, child))
            while given in finished:
                yield finished.pop(given)
                given += 1
    finally:
        for _, stages, child in running.values():
            child.kill()
            child.join()
            stages.close()


def _resume(stages: Stages[T], value: Any, error: Exception | None) -> Heavy:
    return stages.throw(error) if error else stages.send(value)


def _outcome(heavy: Heavy) -> tuple[Any, Exception | None]:
    try:
        return heavy(), None
    except Exception as error:
        return None, error


def _serve(heavy: Heavy, sender: Connection) -> None:
    with reported_to(lambda doing: None):
        sender.send(_outcome(heavy))


def _received(receiver: Any, child: BaseProcess) -> tuple[Any, Exception | None]:
    try:
        with receiver:
            return receiver.recv()
    except (EOFError, OSError):
        return None, Refusal("the process that worked on it was killed, perhaps for want of memory")
    finally:
        child.join()
