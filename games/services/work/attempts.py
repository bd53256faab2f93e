"""Giving up on work that keeps failing, and not on work that an outage happened to interrupt.

A worker that is killed can record nothing, so an attempt is counted before it begins. A restart and a crash that the
work caused leave that same mark, so it takes many of them. A worker that lives knows more. It takes the attempt back
if it saw an outage, and if it saw the work itself fail, as at the time limit, it adds enough that twice will do.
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
# What is no fault of the work. It ends the task, and the sweep starts another.
OUTAGES = (OperationalError, InterfaceError, SolverUnavailable, Overtaken)


def are_spent(work: Work) -> bool:
    """Going by the count that `work` was loaded with."""
    return work.attempts >= MOST


@contextmanager
def counted(work: Work) -> Iterator[None]:
    """Raises Refusal if there have been too many."""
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
    _add(work, MOST // 2)


def _add(work: Work, count: int) -> None:
    type(work).objects.filter(pk=work.pk).update(attempts=F("attempts") + count)
