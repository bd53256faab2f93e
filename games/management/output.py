"""How a command prints its tables, and writes a file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand
from rich import box
from rich.console import Console
from rich.table import Column, Table

from scoring import reports
from scoring.errors import Refusal


@contextmanager
def printed(command: BaseCommand, *, soft_wrap: bool = False) -> Iterator[Console]:
    """A console that takes text as it is, and prints to the command's output."""
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=soft_wrap)
    with console.capture() as captured:
        yield console
    command.stdout.write(captured.get().encode(console.encoding, "backslashreplace").decode(console.encoding))


def show_tables(tables: Iterable[reports.Table], console: Console) -> None:
    for table in tables:
        label, *figures = ("\n".join(map(printable, each.split("\n"))) for each in table.headings)
        columns = [
            Column(label, overflow="fold"),
            *(Column(each, justify="right", overflow="fold") for each in figures),
        ]
        drawn = Table(*columns, box=box.SIMPLE_HEAD)
        for row in table.rows:
            drawn.add_row(*map(printable, row))
        console.print(table.title, style="bold")
        console.print(drawn)


def printable(text: str) -> str:
    """A file's name may hold a terminal's control codes."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


@contextmanager
def replacing(path: Path, encoding: str | None) -> Iterator[Any]:
    """Writes beside `path` and renames at the end, so that a failure leaves an earlier result whole.

    With no encoding, the file takes bytes.
    """
    if path.exists() and not path.is_file():
        raise Refusal("cannot be written: it is not an ordinary file.", str(path))
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        file = (
            draft.open("w", encoding=encoding, errors="backslashreplace", newline="") if encoding else draft.open("wb")
        )
    except OSError as error:
        raise Refusal(f"cannot be written: {error.strerror}.", str(path)) from None
    try:
        with file:
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
