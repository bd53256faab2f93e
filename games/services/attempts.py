"""Giving up on work that keeps failing, and not on work that an outage happened to interrupt.

A worker that is killed can record nothing, so a piece of work has its `attempts` raised before it begins. A restart, a
lost database and a crash that the work caused all leave that same mark, so it takes many of them. A worker that sees
the work itself fail, as it does at the time limit, adds enough that twice will do.
"""

from django.db.models import F

from games.models import Decision, Level, Rescoring, Submission, Upload
from scoring.errors import Refusal

Work = Submission | Decision | Level | Upload | Rescoring

MOST = 6


def are_spent(work: Work) -> bool:
    """Going by the count that `work` was loaded with."""
    return work.attempts >= MOST


def begin(work: Work) -> None:
    """Raises Refusal if there have been too many."""
    if are_spent(work):
        raise Refusal(f"The work's worker was killed {MOST} times, perhaps for want of memory.")
    _add(work, 1)


def blame(work: Work) -> None:
    _add(work, MOST // 2)


def _add(work: Work, count: int) -> None:
    type(work).objects.filter(pk=work.pk).update(attempts=F("attempts") + count)
