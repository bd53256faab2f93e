"""The ways in which a service says no. The text is for the person who asked."""


class Conflict(Exception):
    """The request is well formed, but clashes with what is already there."""


class OverLimit(Exception):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after
