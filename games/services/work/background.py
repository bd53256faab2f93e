"""Slow work, a piece a task and on a queue of its own, so that live judging never waits behind it."""

from typing import Any

from django.db.models import QuerySet

from games.models import Level, Rescoring, Upload
from games.models.levels import Progress
from games.services.boards import preparing as preparing_boards
from games.services.levels import offering, openings, preparing, replacing, uploads
from games.services.play import rescoring_requests
from games.services.work import waking


def waiting() -> list[QuerySet[Any]]:
    return [
        Level.objects.filter(state=Level.State.PREPARING),
        Upload.objects.filter(state=Progress.WAITING),
        replacing.waiting(),
        Rescoring.objects.filter(state=Progress.WAITING),
        preparing_boards.waiting(),
    ]


def waits() -> bool:
    return any(each.exists() for each in [*waiting(), openings.awaited()])


def work() -> None:
    if _lesson_next(last=False) if offering.awaits_lessons() else _anything_next():
        waking.background()


def help_with_lessons() -> None:
    """On a new installation the judges are idle, so one of them prepares the tutorial from its other end."""
    if offering.awaits_lessons() and _lesson_next(last=True):
        waking.helper()
    else:
        waking.background()


def _lesson_next(*, last: bool) -> bool:
    return uploads.read_next_upload(lesson=True) or preparing.prepare_lesson(last=last)


def _anything_next() -> bool:
    # An opening takes a moment, and a cohort waits for it.
    # Preparing comes next, so the first level of a pack is playable before the last one has been read.
    # Boards wait for the loops' tutorial. Enough of them to start playing come next, and the rest last.
    return (
        openings.open_next()
        or preparing.prepare_next()
        or (not offering.starting_up() and preparing_boards.prepare_first())
        or uploads.read_next_upload()
        or replacing.advance_next()
        or rescoring_requests.continue_next()
        or (not offering.starting_up() and preparing_boards.prepare_next())
    )


def resume() -> None:
    """Stopping the service is no fault of the work that it interrupted."""
    for each in waiting():
        each.update(attempts=0)
