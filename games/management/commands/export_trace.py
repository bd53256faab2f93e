from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from games.management.reading import add_reading_flags
from games.management.stored import DatabaseCommand
from games.management.waiting import working_on
from games.services.levels import exchanging
from scoring.programs.options import options_among


class Command(DatabaseCommand):
    help = "Write a level's rows, the hidden ones too, as .decls and .dtrace files for Daikon."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("level", metavar="LEVEL", help="a slug, or a C file or table")
        parser.add_argument("--output", "-o", type=Path, default=Path(), metavar="FOLDER", help="default: this one")
        add_reading_flags(parser)

    def handle(self, *args: Any, level: str, output: Path, **options: Any) -> None:
        source = Path(level) if Path(level).is_file() else self.prepared_level(level)
        with working_on(level):
            written = exchanging.export_trace(source, output, options_among(options))
        for path in written:
            self.stdout.write(str(path))
