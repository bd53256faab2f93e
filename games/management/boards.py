"""What the commands for boards share."""

import math
from argparse import ArgumentParser, ArgumentTypeError

from scoring import budgets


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
