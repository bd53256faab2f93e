"""Work whose heavy parts can go to other cores.

It is written as a generator. That yields each heavy part as a function that can be pickled, and is sent the result or
thrown the error. All else, and so every use of the database and every lock, stays in its own process.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from django.conf import settings

from scoring.errors import Refusal
from scoring.survey.crew import Crew, Lost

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
    """The results, in order. A heavy part that crashes or hangs its process costs only its own work."""
    if jobs == 1:
        yield from map(here, works)
        return
    finished: dict[int, T] = {}

    def advance(place: int, stages: Stages[T], value: Any = None, error: Exception | None = None) -> None:
        try:
            crew.give((place, stages), partial(_outcome, _resume(stages, value, error)))
        except StopIteration as end:
            finished[place] = end.value

    waiting, given = enumerate(works), 0
    with closing(Crew[tuple[int, Stages[T]]](jobs, settings.BACKGROUND_SECONDS)) as crew:
        while (work := next(waiting, None) if crew.has_room else None) or crew.busy:
            if work:
                advance(*work)
            else:
                for ended, result in list(crew.finished()):
                    advance(*ended, *((None, Refusal(result.cause)) if isinstance(result, Lost) else result))
            while given in finished:
                yield finished.pop(given)
                given += 1


def _resume(stages: Stages[T], value: Any, error: Exception | None) -> Heavy:
    return stages.throw(error) if error else stages.send(value)


def _outcome(heavy: Heavy) -> tuple[Any, Exception | None]:
    try:
        return heavy(), None
    except Exception as error:
        return None, error
