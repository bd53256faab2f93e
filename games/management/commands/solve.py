import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from games.management.boards import add_seconds_flag
from games.management.waiting import working_on
from scoring.boards import process
from scoring.boards.formats.files import read_board, written_solution
from scoring.boards.problem import as_text
from scoring.boards.solving import solved
from scoring.errors import Refusal


class Command(BaseCommand):
    help = "Run the machines on a board: DIMACS CNF or WCNF, a Paradox level, or type constraints. Needs no database."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        add_seconds_flag(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, *args: Any, file: Path, seconds: float, **options: Any) -> None:
        try:
            with working_on(file.name), process.ended_afterwards():
                source = read_board(file)
                result = solved(source, seconds)
        except Refusal as refusal:
            raise CommandError(str(Refusal(refusal.cause, refusal.file or str(file), refusal.line))) from None
        if not options["json"]:
            for notice in source.notices:
                self.stderr.write(f"Note: {notice}")
            self.stdout.write(written_solution(source, result.search, result.optimal), ending="")
            return
        problem = source.problem
        summary = {
            "cost": problem.tab(result.search).cost,
            "optimal": result.optimal,
            "assignment": as_text(result.search),
            "variables": problem.variables,
            "clauses": len(problem),
            "names": list(source.names) or None,
            "conflicts": (problem.broken(result.search) + 1).tolist(),
            "notices": list(source.notices),
        }
        self.stdout.write(json.dumps(summary))
