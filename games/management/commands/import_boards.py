from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from games.management.boards import add_private_flag, add_seconds_flag, described
from games.management.stored import DatabaseCommand
from games.management.waiting import numbered, working_on
from games.services.boards import importing, preparing
from scoring.errors import Refusal


class Command(DatabaseCommand):
    help = (
        "Make boards from DIMACS files, Paradox levels, type constraints, and folders of them. Twice changes nothing."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        add_seconds_flag(parser)
        add_private_flag(parser)
        parser.add_argument("--practice", action="store_true", help="no points, and a separate pool for each player")

    def handle(self, *args: Any, paths: list[Path], seconds: float, **options: Any) -> None:
        files = importing.files_in(paths)
        if not files:
            raise CommandError(f"There is no board in {', '.join(map(str, paths))}.")
        counts: Counter[str] = Counter()
        for path, subject in numbered(files):
            try:
                with working_on(subject):
                    board, added = importing.import_file(path, practice=options["practice"], private=options["private"])
                    # A running service may have begun on it already.
                    preparing.prepare(board.pk, seconds, wait=True)
                change, text = "added" if added else "unchanged", described(board)
            except Refusal as refusal:
                change, text = "refused", str(refusal)
            counts[change] += 1
            (self.stderr if change == "refused" else self.stdout).write(f"{change:10}{text}")
        summary = ", ".join(f"{count} {change}" for change, count in counts.items())
        if counts["refused"]:
            raise CommandError(f"{summary}.")
        self.stdout.write(f"{summary}.")
