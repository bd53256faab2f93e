from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from games.management.stored import DatabaseCommand
from games.management.waiting import working_on
from games.services.upkeep import copying


class Command(DatabaseCommand):
    help = "Copy everything in a SQLite database into the empty database that DATABASE_URL names."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="loopwright.sqlite3 in the data folder, or a backup")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with working_on(file):
            count = copying.import_sqlite(file)
        self.stdout.write(f"Copied {count:,} records.")
