from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from games.management.stored import DatabaseCommand
from games.services.boards import rescoring, results


class Command(DatabaseCommand):
    help = "Write a board's best assignment in the terms of its file, with the conflicts that are left."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("-o", dest="output", metavar="FILE", type=Path, help="(default: standard output)")
        what = parser.add_mutually_exclusive_group().add_argument
        what("--players", action="store_true", help="the players' shared best, even if a machine's is better")
        what("--wcnf", action="store_true", help="the board's clauses, in place of an assignment")

    def handle(self, *args: Any, slug: str, output: Path | None, players: bool, wcnf: bool, **options: Any) -> None:
        board = rescoring.rescorable().filter(slug=slug).first()
        if board is None:
            raise CommandError(f'There is no prepared board with the slug "{slug}". Import it with import_boards.')
        _, text = results.problem_file(board) if wcnf else results.solution_file(board, players_only=players)
        if output is None:
            self.stdout.write(text, ending="")
        else:
            output.write_text(text, encoding="utf-8")
            self.stdout.write(f"Wrote {output}")
