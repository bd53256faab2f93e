"""Time budgets for work that could go on for ever."""

import time


class OutOfTime(Exception):
    """A deadline has passed."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def within(self, seconds: float) -> "Deadline":
        """A deadline for one step, which never outlasts this one."""
        return Deadline(min(seconds, self.left))

    def check(self) -> None:
        if not self.left:
            raise OutOfTime
