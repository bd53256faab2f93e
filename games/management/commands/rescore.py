from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from django.core.management.base import CommandError

from games.management.stored import DatabaseCommand
from games.management.waiting import numbered, working_on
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
        parser.add_argument("levels", nargs="*", metavar="LEVEL", help="slugs (default: all)")
        parser.add_argument("--weight", type=weight, action="append", default=[], metavar="DETECTOR=N")
        parser.add_argument("--reprove", action="store_true", help="check every proof afresh; withdraw those that fail")
        parser.add_argument("--redetect", action="store_true", help="run today's machines, and price impostors again")
        parser.add_argument("--termination", action="store_true", help="have the named levels ask for termination")
        parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")

    def handle(
        self, *args: Any, levels: list[str], reprove: bool, redetect: bool, dry_run: bool, **options: Any
    ) -> None:
        if options["termination"] and not levels:
            raise CommandError("--termination needs the levels by name, since it cannot be taken back.")
        asked = {"reprove": reprove, "redetect": redetect, "termination": options["termination"], "dry_run": dry_run}
        chosen = [self.prepared_level(slug) for slug in levels] or list(rescoring.rescorable())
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
        done = len(chosen) - refused
        self.stdout.write("This was a dry run: nothing has changed." if dry_run else f"Rescored {done} levels.")
        if refused:
            raise CommandError(f"{refused} could not be rescored.")
