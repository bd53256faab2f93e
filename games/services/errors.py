"""The ways in which a service says no. The text is for the person who asked."""


class Conflict(Exception):
    """The request is well formed, but clashes with what is already there."""


class OverLimit(Exception):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unknown(Exception):
    """There is no such thing, or none that the asker may know of."""


class Forbidden(Exception):
    """The asker may not do this, or not now. `code` tells a program why."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class Unfit(Exception):
    """One field of the request has a value that cannot be used."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field
