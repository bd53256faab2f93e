from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from games.management.stored import DatabaseCommand
from games.management.waiting import working_on
from games.services.levels import exchanging
from scoring.errors import reading


class Command(DatabaseCommand):
    help = "Add what a tool found to a machine's facts about a level, and rescore the level."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("level", metavar="LEVEL", help="a slug")
        parser.add_argument("file", metavar="FILE", type=Path, help="assertions, one a line, or Daikon's output")
        parser.add_argument("--detector", default="daikon", metavar="NAME", help="whose facts (default: daikon)")
        parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")

    def handle(self, *args: Any, level: str, file: Path, detector: str, dry_run: bool, **options: Any) -> None:
        with reading(file):
            printed = file.read_text(encoding="utf-8-sig")
        with working_on(level):
            result = exchanging.import_facts(self.prepared_level(level), printed, detector, dry_run=dry_run)
        for line in result.left_out:
            self.stdout.write(f"left out: {line}")
        if result.report is None:
            raise CommandError(f"{file} has no fact about {level} that Loopwright can express.")
        self.stdout.write(f"Read {result.kept} facts.")
        self.print_report(result.report)
        if dry_run:
            self.stdout.write("This was a dry run: nothing has changed.")
