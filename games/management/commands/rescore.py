from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from django.core.management.base import CommandError

from games.management.boards import add_seconds_flag
from games.management.stored import SHOWN_CHANGES, DatabaseCommand
from games.management.waiting import numbered, working_on
from games.models import Board
from games.services.boards import rescoring as rescoring_boards
from games.services.play import rescoring, weights
from scoring.errors import Refusal


def weight(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), int(value)
    except ValueError:
        raise ArgumentTypeError(f'"{text}" is not a detector and a whole number, as in algebra=0') from None


class Command(DatabaseCommand):
    help = "Judge levels again from their first submission, keeping admins' decisions. Live play goes on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("levels", nargs="*", metavar="LEVEL", help="slugs of levels or boards (default: all)")
        parser.add_argument("--weight", type=weight, action="append", default=[], metavar="DETECTOR=N")
        parser.add_argument("--reprove", action="store_true", help="check every proof afresh; withdraw those that fail")
        parser.add_argument("--redetect", action="store_true", help="run today's machines, and price impostors again")
        parser.add_argument("--termination", action="store_true", help="have the named levels ask for termination")
        add_seconds_flag(parser)
        parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")

    def handle(
        self, *args: Any, levels: list[str], reprove: bool, redetect: bool, dry_run: bool, **options: Any
    ) -> None:
        if options["termination"] and not levels:
            raise CommandError("--termination needs the levels by name, since it cannot be taken back.")
        asked = {"reprove": reprove, "redetect": redetect, "termination": options["termination"], "dry_run": dry_run}
        boards = list(
            rescoring_boards.rescorable().filter(slug__in=levels) if levels else rescoring_boards.rescorable()
        )
        only_boards = {each.slug for each in boards} - set(rescoring.rescorable().values_list("slug", flat=True))
        named = [self.prepared_level(slug) for slug in levels if slug not in only_boards]
        chosen = named if levels else list(rescoring.rescorable())
        changes = dict(options["weight"])
        wanted = weights.with_changes(changes)
        if not dry_run:
            weights.save(changes)
        refused = 0
        for level, subject in numbered(chosen):
            try:
                with working_on(subject):
                    report = rescoring.rescore(level, wanted, **asked)
            except Refusal as refusal:
                refused += 1
                self.stderr.write(str(refusal))
            else:
                self.print_report(report)
        for board, subject in numbered(boards):
            self._rescore_board(board, subject, redetect=redetect, dry_run=dry_run, seconds=options["seconds"])
        done = f"{len(chosen) - refused} levels" + (f" and {len(boards)} boards" if boards else "")
        self.stdout.write("This was a dry run: nothing has changed." if dry_run else f"Rescored {done}.")
        if refused:
            raise CommandError(f"{refused} could not be rescored.")

    def _rescore_board(self, board: Board, subject: str, **how: Any) -> None:
        with working_on(subject):
            report = rescoring_boards.rescore(board, **how)
        self.stdout.write(f"{report.board}: {len(report.changes)} of {report.solutions} solutions change")
        if how["redetect"]:
            self.stdout.write("  search: {} -> {}".format(*report.search) + ", which is optimal" * report.optimal)
        for change in report.changes[:SHOWN_CHANGES]:
            points, beyond = ("{} -> {}".format(*change[name]) for name in ("points", "beyond"))
            self.stdout.write(f"  {change['id']}: {points} points, {beyond} beyond")
        if len(report.changes) > SHOWN_CHANGES:
            self.stdout.write(f"  and {len(report.changes) - SHOWN_CHANGES} more")
