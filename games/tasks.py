import gc
from typing import Any

from celery.exceptions import SoftTimeLimitExceeded
from celery.signals import task_failure, worker_process_init
from django.conf import settings
from django.db import close_old_connections

from config.celery import app
from games.services.boards import scoring as scoring_boards
from games.services.play import judging
from games.services.work import background
from games.services.work.sweep import sweep as wake_for_waiting_work
from scoring import budgets
from scoring.errors import INTERRUPTIONS

# At its limit a task is interrupted, and can record why it failed. One that goes on is killed this much later.
GRACE_SECONDS = 5
INTERRUPTIONS.add(SoftTimeLimitExceeded)


def _limited(seconds: float) -> Any:
    return app.task(soft_time_limit=seconds, time_limit=seconds + GRACE_SECONDS)


@_limited(float(budgets.HANGING) + judging.TURN_SECONDS * judging.MOST_STRETCH)
def judge_level(level_id: int) -> None:
    judging.judge_waiting(level_id)


@_limited(float(budgets.HANGING))
def score_board(board_id: int) -> None:
    scoring_boards.score_waiting(board_id)


@_limited(settings.BACKGROUND_SECONDS)
def work_in_background() -> None:
    background.work()


@_limited(settings.BACKGROUND_SECONDS)
def help_with_lessons() -> None:
    background.help_with_lessons()


@app.task(time_limit=settings.JUDGE_SECONDS)
def sweep() -> None:
    wake_for_waiting_work()


@task_failure.connect
def replace_a_dead_connection(**_: Any) -> None:
    # Testing it before every task would cost more than leaving the odd one to the sweep.
    close_old_connections()


@worker_process_init.connect
def collect_garbage_less_often(**_: Any) -> None:
    # A worker holds every level's rows, and each full collection walks them all.
    gc.freeze()
    gc.set_threshold(50_000)
