"""A file that a worker or beat keeps touching while it reaches the broker, or the courier the database."""

from pathlib import Path
from typing import Any

from celery import bootsteps
from celery.signals import after_task_publish
from django.conf import settings

SECONDS = 5


def touch(**_: Any) -> None:
    if settings.HEARTBEAT:
        Path(settings.HEARTBEAT).touch()


class Heartbeat(bootsteps.StartStopStep):
    """A step of the worker's consumer, so it stops when the connection does. A long task does not hold it up."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    ticking: Any = None

    def start(self, consumer: Any) -> None:
        touch()
        self.ticking = consumer.timer.call_repeatedly(SECONDS, touch)

    def stop(self, consumer: Any) -> None:
        if self.ticking:
            self.ticking.cancel()

    shutdown = stop


def touch_on_each_message(**_: Any) -> None:
    after_task_publish.connect(touch)
