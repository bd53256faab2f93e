"""Shows that a command is at work, on standard error, if that is a terminal."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from scoring.progress import reported_to

T = TypeVar("T")


@contextmanager
def working_on(subject: object) -> Iterator[None]:
    """One line with the subject, the engine's latest report and the time so far. It is gone when the work ends."""
    console = Console(stderr=True)
    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as line:
        task = line.add_task(str(subject))
        with reported_to(lambda doing: line.update(task, description=f"{subject}: {doing}")):
            yield


def numbered(items: Sequence[T]) -> Iterator[tuple[T, str]]:
    """Each item with its name and its place, as a subject."""
    return ((item, f"{item} ({place} of {len(items)})") for place, item in enumerate(items, 1))
