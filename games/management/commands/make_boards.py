from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from games.management.boards import add_private_flag, add_seconds_flag, described
from games.management.stored import DatabaseCommand
from games.management.waiting import working_on
from games.services.boards import making
from scoring.boards.generating import FEWEST_VARIABLES
from scoring.boards.pack import most_generated

MOST_BOARDS = 10_000


class Command(DatabaseCommand):
    help = "Generate boards, and keep those whose optimum no machine proves. The same seed gives the same boards."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--count", type=int, default=1, metavar="N", help="how many to keep (default: 1)")
        parser.add_argument("--seed", type=int, default=0, metavar="S", help="the first seed to try (default: 0)")
        words = f"the size of each (default: rising from {making.SMALLEST} to {making.LARGEST})"
        parser.add_argument("--variables", type=int, metavar="N", help=words)
        add_seconds_flag(parser)
        add_private_flag(parser)

    def handle(self, *args: Any, count: int, seed: int, variables: int | None, seconds: float, **options: Any) -> None:
        if not 1 <= count <= MOST_BOARDS:
            raise CommandError(f"--count runs from 1 to {MOST_BOARDS}.")
        if variables is not None and not FEWEST_VARIABLES <= variables <= most_generated():
            raise CommandError(f"--variables runs from {FEWEST_VARIABLES} to {most_generated()}.")
        sizes = [variables] * count if variables else making.sizes(count)
        made = making.make(sizes, seed, seconds, private=options["private"])
        for number in range(1, count + 1):
            with working_on(f"board {number} of {count}"):
                board, added = next(made)
            self.stdout.write(f"{'added' if added else 'unchanged':10}{described(board)}")
