"""Runs another program within bounds on its time, its output and its environment."""

import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from scoring import budgets
from scoring.errors import Refusal

MOST_OUTPUT = 256 * 1024
MOST_ERRORS = 16 * 1024 * 1024
_KEPT_ERRORS = 16 * 1024
_HARMLESS_VARIABLES = ("PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR")


@dataclass(frozen=True)
class Printed:
    output: str
    # The end of its standard error.
    errors: str
    # What went wrong, as a sentence. Empty if it ended by itself, with status 0.
    fault: str
    late: bool


def run_program(
    command: Sequence[str], given: str, seconds: float, *, folder: Path | None = None, variables: Iterable[str] = ()
) -> Printed:
    """`seconds` is by the clock. Of our environment it gets the `variables`, and a few that hold no secrets."""
    environment = {name: os.environ[name] for name in (*_HARMLESS_VARIABLES, *variables) if name in os.environ}
    # A file, unlike a pipe, cannot hold us up if it is never read.
    with tempfile.TemporaryFile() as file:
        file.write(given.encode())
        file.seek(0)
        try:
            child = subprocess.Popen(
                command,
                stdin=file,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                # Python otherwise holds back what it has printed, and loses it when it is stopped.
                env=environment | {"PYTHONUNBUFFERED": "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise Refusal(f"It could not be started: {error.filename or command[0]}: {error.strerror}.") from None
    with child:
        try:
            output, errors, fault, late = _listen(child, seconds)
        finally:
            _stop(child)
    if fault:
        # Its last line may have been cut short.
        output = output[: output.rfind(b"\n", 0, MOST_OUTPUT) + 1]
    elif child.returncode < 0:
        fault = f"It was ended by signal {-child.returncode} ({signal.strsignal(-child.returncode)})."
    elif child.returncode:
        fault = f"It exited with status {child.returncode}."
    return Printed(output.decode("utf-8-sig", "replace"), errors.decode(errors="replace"), fault, late)


def _listen(child: subprocess.Popen[bytes], seconds: float) -> tuple[bytes, bytes, str, bool]:
    """Its output, the end of its errors, why it must be stopped if it must, and whether that is for its time."""
    assert child.stdout and child.stderr
    output, errors, all_errors, end = b"", b"", 0, time.monotonic() + seconds
    with selectors.DefaultSelector() as pipes:
        pipes.register(child.stdout, selectors.EVENT_READ)
        pipes.register(child.stderr, selectors.EVENT_READ)
        while True:
            # A process that it started may keep the pipes open, so their closing is not waited for.
            ended = child.poll() is not None
            ready = pipes.select(0 if ended else budgets.OUTSIDE_GLANCE)
            for pipe, _ in ready:
                if not (chunk := os.read(pipe.fd, 65_536)):
                    pipes.unregister(pipe.fileobj)
                elif pipe.fileobj is child.stdout:
                    output += chunk
                else:
                    errors, all_errors = (errors + chunk)[-_KEPT_ERRORS:], all_errors + len(chunk)
            if len(output) > MOST_OUTPUT:
                return output, errors, f"It was stopped for printing more than {MOST_OUTPUT >> 10} KiB.", False
            if all_errors > MOST_ERRORS:
                return output, errors, f"It was stopped for more than {MOST_ERRORS >> 20} MiB of standard error.", False
            if ended and not ready:
                return output, errors, "", False
            if time.monotonic() > end:
                return output, errors, f"It ran out of time, and was stopped after {seconds:g} s.", True


def _stop(child: subprocess.Popen[bytes]) -> None:
    """Ends its group, and those of its descendants that have left the group."""
    descendants = []
    with suppress(psutil.Error):
        descendants = psutil.Process(child.pid).children(recursive=True) if child.returncode is None else []
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    for each in descendants:
        with suppress(psutil.Error):
            each.kill()


def without_secrets(text: str, variables: Iterable[str]) -> str:
    """The text with these variables' values taken out. One too short to be a key could be part of an assertion."""
    for name in variables:
        if len(value := os.environ.get(name, "").strip()) >= 6:
            text = text.replace(value, f"${name}")
    return text
