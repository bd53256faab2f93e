"""All that waits on other people's servers: webhooks and mail.

It is a process of its own, so a slow receiver holds up no verdict and no preparing. Each receiver has a thread, so
it holds up no other receiver either. The courier looks in the database for itself, and so needs no broker.
"""

import logging
from collections.abc import Callable
from functools import partial
from threading import Thread

from django.db import connection

from games.services.accounts import recovery
from games.services.webhooks import delivering

log = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
# Each has a connection to the database.
MOST_THREADS = 16


def _errands() -> dict[str, Callable[[], None]]:
    """By name, those that have waited longest first."""
    mail = {"mail": recovery.send_links} if recovery.awaiting_links().exists() else {}
    return mail | {f"webhook {each}": partial(delivering.take_turn, each) for each in delivering.webhooks_due()}


def waits() -> bool:
    return bool(_errands())


class Courier:
    def __init__(self) -> None:
        self._threads: dict[str, Thread] = {}

    def look(self) -> None:
        """Start whatever is due and is not under way."""
        self._threads = {name: thread for name, thread in self._threads.items() if thread.is_alive()}
        for name, errand in _errands().items():
            if name not in self._threads and len(self._threads) < MOST_THREADS:
                # Nothing waits for a thread at exit, since a delivery that was cut short is still due.
                self._threads[name] = Thread(target=_run, args=(name, errand), daemon=True)
                self._threads[name].start()


def _run(name: str, errand: Callable[[], None]) -> None:
    try:
        errand()
    except Exception:
        log.exception("The courier failed on %s, and will try again", name)
    finally:
        connection.close()
