"""The ways in which the engine turns input away, or is kept from its work."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

NOT_UTF8 = "this is not UTF-8 text. Save it as UTF-8."


class Refusal(Exception):
    """A file that cannot be used. The text names the file, the line and the cause."""

    def __init__(self, cause: str, file: str = "", line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.cause}" if place else self.cause


class InvalidAssertion(Exception):
    """An assertion that does not parse or fit its loop. `column` counts from 1."""

    def __init__(self, cause: str, column: int = 1, width: int = 1, fix: str = "") -> None:
        super().__init__(cause, column, width, fix)
        self.cause, self.column, self.width, self.fix = cause, column, width, fix

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}".strip()


class SolverUnavailable(Exception):
    """Z3 could not be started, which says nothing about the question."""


# These are no fault of the code that they interrupt, and are never taken for its failure. The service adds its own.
INTERRUPTIONS: set[type[Exception]] = {SolverUnavailable}


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns a failure to read a text file into a refusal."""
    try:
        yield
    except UnicodeDecodeError:
        raise Refusal(NOT_UTF8, str(path)) from None
    except OSError as error:
        raise Refusal(f"cannot be read: {error.strerror}", str(path)) from None
