"""Counts the attempts at a piece of work, so that work which keeps failing is given up.

For example, an assertion that runs past the time limit is tried twice, and is then `undecided`. One that is interrupted
by a database outage is simply tried again. Work is given up when its count reaches `MOST`:

- Starting the work adds 1. It is added first, because a worker that is killed cannot record anything afterwards. It is
  small, because a harmless restart leaves the same mark as a crash that the work caused.
- An outage takes that 1 back, since it is no fault of the work.
- A failure of the work itself adds half of `MOST`, by `blame`.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError
from django.db.models import F

from games.models import Board, Decision, Level, Replacement, Rescoring, Solution, Submission, Upload
from games.services.play.recording import Overtaken
from scoring.engine import SolverUnavailable
from scoring.errors import Refusal

Work = Submission | Decision | Level | Upload | Replacement | Rescoring | Board | Solution

MOST = 6
# Errors that are no fault of the work. One ends the task, and the sweep starts another.
OUTAGES = (OperationalError, InterfaceError, SolverUnavailable, Overtaken)


def are_spent(work: Work) -> bool:
    """Whether to give the work up. It reads the count that `work` was loaded with, and not the database."""
    return work.attempts >= MOST


@contextmanager
def counted(work: Work) -> Iterator[None]:
    """Count one attempt at the work inside this block. Raises Refusal if there have been too many already."""
    if are_spent(work):
        raise Refusal(f"The work's worker was killed {MOST} times, perhaps for want of memory.")
    _add(work, 1)
    try:
        yield
    except OUTAGES:
        with suppress(DatabaseError):
            _add(work, -1)
        raise


def blame(work: Work) -> None:
    """Record that the work itself failed. Two such failures give it up."""
    _add(work, MOST // 2)


def _add(work: Work, count: int) -> None:
    type(work).objects.filter(pk=work.pk).update(attempts=F("attempts") + count)
