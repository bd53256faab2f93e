"""Slow work, a piece a task and on a queue of its own, so that live judging never waits behind it."""

from games.models import Level, Rescoring, Upload
from games.models.levels import Progress
from games.services import importing, preparing, rescoring, waking


def waits() -> bool:
    return (
        Level.objects.filter(state=Level.State.PREPARING).exists()
        or Upload.objects.filter(state=Progress.WAITING).exists()
        or Rescoring.objects.filter(state=Progress.WAITING).exists()
    )


def work() -> None:
    # Preparing comes first, so the first level of a pack is playable before the last one has been read.
    if preparing.prepare_next() or importing.read_next_upload() or rescoring.continue_next():
        waking.background()


def resume() -> None:
    """Stopping the service is no fault of the work that it interrupted."""
    Level.objects.filter(state=Level.State.PREPARING).update(attempts=0)
    Upload.objects.filter(state=Progress.WAITING).update(attempts=0)
    Rescoring.objects.filter(state=Progress.WAITING).update(attempts=0)
