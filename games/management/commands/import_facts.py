from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from games.management.stored import DatabaseCommand
from games.management.waiting import working_on
from games.services.levels import daikon
from scoring.errors import reading


class Command(DatabaseCommand):
    help = "Add what Daikon printed to a level's baseline, and rescore the level."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("level", metavar="LEVEL", help="a slug")
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, level: str, file: Path, **options: Any) -> None:
        with reading(file):
            printed = file.read_text(encoding="utf-8-sig")
        with working_on(level):
            count, left_out, report = daikon.import_facts(self.prepared_level(level), printed)
        for line in left_out:
            self.stdout.write(f"left out: {line}")
        if report is None:
            raise CommandError(f"{file} has no fact about {level} that Loopwright can express.")
        self.stdout.write(f"Read {count} facts.")
        self.print_report(report)
