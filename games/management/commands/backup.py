from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from games.management.stored import DatabaseCommand
from games.management.waiting import working_on
from games.services.upkeep import copying


class Command(DatabaseCommand):
    help = "Copy the SQLite database to a new file. The service may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with working_on(file):
            copying.back_up(file)
        self.stdout.write(f"Wrote {file}.")
