"""`audit PATH`: score a StormBound corpus by shape."""

import json
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from games.management.output import printable, printed, replacing, show_tables
from games.management.waiting import working_on
from scoring import progress
from scoring.corpus import summary
from scoring.corpus.audit import audit
from scoring.corpus.listing import HEADINGS, Listing, Writer, csv_writer
from scoring.corpus.rules import load_rules
from scoring.corpus.tally import Result, Tally
from scoring.errors import Refusal
from scoring.spreadsheet import Workbook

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
        parser.add_argument("--xlsx", type=Path, metavar="FILE.xlsx", help="write the same rows as a workbook")
        parser.add_argument("--report", type=Path, metavar="FILE.html", help="write one self-contained page")
        parser.add_argument("--json", action="store_true", help="print one JSON object instead of tables")

    def handle(self, *args: str, **options: Any) -> None:
        files = [Path(options[name]).resolve() for name in ("path", "rules", "csv", "xlsx", "report") if options[name]]
        if any(files.count(output) > 1 for output in files[2:]):
            raise CommandError(
                "--csv, --xlsx and --report each need a file of their own, which is not one that is read."
            )
        try:
            tally = self.run_audit(
                options["path"], options["rules"], options["logic"], options["csv"], options["xlsx"], options["report"]
            )
        except Refusal as refusal:
            raise CommandError(printable(str(refusal))) from None
        except OSError as error:
            raise CommandError(f"the results cannot be written: {error.strerror}.") from None
        if options["json"]:
            self.stdout.write(json.dumps(tally.as_json(), indent=2))
        else:
            self.show(tally)

    def run_audit(
        self, path: Path, rules_name: str, logic: bool, csv: Path | None, xlsx: Path | None, page: Path | None
    ) -> Tally:
        rules = load_rules(rules_name)
        with ExitStack() as stack:
            # All are opened first, so that a mistyped folder is found before the work and not after it.
            # Excel takes a CSV for UTF-8 only if it starts with a byte order mark.
            writers: list[Writer] = [csv_writer(stack.enter_context(replacing(csv, "utf-8-sig")))] if csv else []
            if book_file := stack.enter_context(replacing(xlsx, None)) if xlsx else None:
                book = stack.enter_context(Workbook(HEADINGS))
                writers.append(book.add)
            listing = Listing(writers, rules) if writers else None
            page_file = stack.enter_context(replacing(page, "utf-8")) if page else None
            stack.enter_context(working_on(path))
            done = count(1)

            def record(result: Result) -> None:
                if listing:
                    listing.add(result)
                if not (number := next(done)) % 500:
                    progress.report(f"{number:,} assertions")

            tally = audit(path, rules, logic=logic, trees=listing is not None, each=record)
            if book_file:
                book.save(book_file, "assertions")
            if page_file:
                # Matplotlib takes longer to load than a small audit takes to run.
                from scoring.corpus.report import report

                page_file.write(report(tally, path.resolve().name))
        return tally

    def show(self, tally: Tally) -> None:
        with printed(self) as console:
            show_tables(summary.tables(tally), console)
            if problems := summary.problem_lines(tally, PROBLEMS_SHOWN):
                console.print("Unreadable", style="bold")
                console.print(*(f"  {printable(line)}" for line in problems), "", sep="\n", soft_wrap=True)
            for line in (*tally.notices, summary.headline(tally)):
                console.print(printable(line), soft_wrap=True)
