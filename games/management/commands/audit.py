"""`audit PATH`: score a StormBound corpus by shape."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich import box
from rich.console import Console
from rich.table import Column, Table

from games.management.waiting import working_on
from scoring import progress
from scoring.corpus import summary
from scoring.corpus.audit import audit
from scoring.corpus.listing import Listing
from scoring.corpus.rules import load_rules
from scoring.corpus.tally import Result, Tally
from scoring.errors import Refusal

PROBLEMS_SHOWN = 50


class Command(BaseCommand):
    help = "Score a corpus of StormBound assertions by shape: how many could a machine have found?"
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, metavar="PATH", help="a folder tree, a zip of one, a text file or a CSV")
        parser.add_argument(
            "--rules", default="published", metavar="NAME_OR_FILE", help="published (the default), strict, or a file"
        )
        parser.add_argument("--logic", action="store_true", help="also find tautologies, contradictions and repeats")
        parser.add_argument("--csv", type=Path, metavar="FILE.csv", help="write one row an assertion")
        parser.add_argument("--report", type=Path, metavar="FILE.html", help="write one self-contained page")
        parser.add_argument("--json", action="store_true", help="print one JSON object instead of tables")

    def handle(self, *args: str, **options: Any) -> None:
        files = [Path(options[name]).resolve() for name in ("path", "rules", "csv", "report") if options[name]]
        if any(files.count(output) > 1 for output in files[2:]):
            raise CommandError("--csv and --report each need a file of their own, which is not one that is read.")
        try:
            tally = self.run_audit(
                options["path"], options["rules"], options["logic"], options["csv"], options["report"]
            )
        except Refusal as refusal:
            raise CommandError(_printable(str(refusal))) from None
        except OSError as error:
            raise CommandError(f"the results cannot be written: {error.strerror}.") from None
        if options["json"]:
            self.stdout.write(json.dumps(tally.as_json(), indent=2))
        else:
            self.show(tally)

    def run_audit(self, path: Path, rules_name: str, logic: bool, csv: Path | None, page: Path | None) -> Tally:
        rules = load_rules(rules_name)
        with ExitStack() as stack:
            # Both are opened first, so that a mistyped folder is found before the work and not after it.
            # Excel takes a CSV for UTF-8 only if it starts with a byte order mark.
            listing = Listing(stack.enter_context(_replacing(csv, "utf-8-sig")), rules) if csv else None
            page_file = stack.enter_context(_replacing(page, "utf-8")) if page else None
            stack.enter_context(working_on(path))
            done = count(1)

            def record(result: Result) -> None:
                if listing:
                    listing.add(result)
                if not (number := next(done)) % 500:
                    progress.report(f"{number:,} assertions")

            tally = audit(path, rules, logic=logic, trees=listing is not None, each=record)
            if page_file:
                # Matplotlib takes longer to load than a small audit takes to run.
                from scoring.corpus.report import report

                page_file.write(report(tally, path.resolve().name))
        return tally

    def show(self, tally: Tally) -> None:
        console = Console(markup=False, highlight=False, emoji=False)
        with console.capture() as captured:
            for table in summary.tables(tally):
                label, *figures = ("\n".join(map(_printable, each.split("\n"))) for each in table.headings)
                columns = [
                    Column(label, overflow="fold"),
                    *(Column(each, justify="right", overflow="fold") for each in figures),
                ]
                drawn = Table(*columns, box=box.SIMPLE_HEAD)
                for row in table.rows:
                    drawn.add_row(*row)
                console.print(table.title, style="bold")
                console.print(drawn)
            if problems := summary.problem_lines(tally, PROBLEMS_SHOWN):
                console.print("Unreadable", style="bold")
                console.print(*(f"  {_printable(line)}" for line in problems), "", sep="\n", soft_wrap=True)
            for line in (*tally.notices, summary.headline(tally)):
                console.print(_printable(line), soft_wrap=True)
        self.stdout.write(captured.get().encode(console.encoding, "backslashreplace").decode(console.encoding))


def _printable(text: str) -> str:
    """A file's name may hold a terminal's control codes."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


@contextmanager
def _replacing(path: Path, encoding: str) -> Iterator[TextIO]:
    """Writes beside `path` and renames at the end, so that a failed audit leaves an earlier result whole."""
    if path.exists() and not path.is_file():
        raise Refusal("cannot be written: it is not an ordinary file.", str(path))
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        file = draft.open("w", encoding=encoding, errors="backslashreplace", newline="")
    except OSError as error:
        raise Refusal(f"cannot be written: {error.strerror}.", str(path)) from None
    try:
        with file:
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
