"""What the commands for boards share."""

import math
from argparse import ArgumentParser, ArgumentTypeError

from games.models import Board, Level
from scoring import budgets
from scoring.errors import Refusal


def _seconds(text: str) -> float:
    try:
        if 0 < (seconds := float(text)) < math.inf:
            return seconds
    except ValueError:
        pass
    raise ArgumentTypeError(f'"{text}" is not a number of seconds above 0')


def add_seconds_flag(parser: ArgumentParser) -> None:
    words = "the machines' CPU time for a board (default: %(default)g)"
    parser.add_argument("--seconds", type=_seconds, default=float(budgets.BOARD_MACHINES), metavar="N", help=words)


def add_private_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--private", action="store_true", help="only the cohorts that are given it can see it")


def described(board: Board) -> str:
    """As it now stands. Raises Refusal if it could not be prepared."""
    board.refresh_from_db()
    if board.state == Level.State.FAILED:
        raise Refusal(board.error, board.slug)
    costs = f"greedy {board.greedy_cost}, search {board.search_cost}"
    kind = "solved whole, so practice" if board.optimal else "practice" if board.practice else "ranked"
    return "\n          ".join([f"{board.slug} ({board.variables} variables; {costs}; {kind})", *board.notices])
