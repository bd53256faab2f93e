"""Telling workers that the database holds work. A message that is lost costs time and nothing else."""

import logging
import time

from django.conf import settings
from django.db import transaction
from kombu.exceptions import KombuError
from redis import RedisError

from config.celery import app

log = logging.getLogger(__name__)

# After a failure the broker is left alone for this long, so that requests do not each wait for its timeout.
PAUSE_SECONDS = 3
_paused_until = 0.0


def judge(level_id: int) -> None:
    transaction.on_commit(lambda: _send("games.tasks.judge_level", level_id))


def score(board_id: int) -> None:
    transaction.on_commit(lambda: _send("games.tasks.score_board", board_id))


def background() -> None:
    transaction.on_commit(lambda: _send("games.tasks.work_in_background"))


def helper() -> None:
    transaction.on_commit(lambda: _send("games.tasks.help_with_lessons"))


def _send(task: str, *args: int) -> None:
    global _paused_until
    if time.monotonic() < _paused_until:
        return
    try:
        # The sweep repeats any message that still matters, so an old one is only clutter.
        app.send_task(task, args, expires=30 * settings.SWEEP_SECONDS, retry=False, ignore_result=True)
    except (KombuError, RedisError, OSError) as error:
        _paused_until = time.monotonic() + PAUSE_SECONDS
        log.warning("The broker is not answering, so work waits for the sweep: %s", error)
