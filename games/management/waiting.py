"""Shows that a command is at work, on standard error, if that is a terminal."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from scoring.progress import reported_to

T = TypeVar("T")
_REDRAW_SECONDS = 0.2


@contextmanager
def working_on(subject: object) -> Iterator[None]:
    """One line with the subject, the engine's latest report and the time so far. It is gone when the work ends."""
    console = Console(stderr=True)
    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as line:
        task = line.add_task(str(subject))
        with reported_to(lambda doing: line.update(task, description=f"{subject}: {doing}")):
            yield


@contextmanager
def counting(subject: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar, and what to tell how many are done. It has no thread, so the work may fork."""
    console, drawn = Console(stderr=True), 0.0
    columns = (TextColumn(subject, markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    plain: dict[str, Any] = dict.fromkeys(("auto_refresh", "redirect_stdout", "redirect_stderr"), False)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal, **plain) as bar:
        task = bar.add_task(subject, total=total)

        def tell(done: int) -> None:
            nonlocal drawn
            if time.monotonic() - drawn > _REDRAW_SECONDS:
                bar.update(task, completed=done, refresh=True)
                drawn = time.monotonic()

        yield tell


def numbered(items: Sequence[T]) -> Iterator[tuple[T, str]]:
    """Each item with its name and its place, as a subject."""
    return ((item, f"{item} ({place} of {len(items)})") for place, item in enumerate(items, 1))


def cores() -> int:
    """Those that this process may use. macOS does not say."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
