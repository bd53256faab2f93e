from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from games.management.stored import DatabaseCommand
from games.services.play import rescoring, weights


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
        parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")

    def handle(self, *args: Any, levels: list[str], dry_run: bool, **options: Any) -> None:
        chosen = [self.prepared_level(slug) for slug in levels] or list(rescoring.rescorable())
        changes = dict(options["weight"])
        wanted = weights.with_changes(changes)
        if not dry_run:
            weights.save(changes)
        for level in chosen:
            self.print_report(rescoring.rescore(level, wanted, dry_run=dry_run))
        self.stdout.write("This was a dry run: nothing has changed." if dry_run else f"Rescored {len(chosen)} levels.")
