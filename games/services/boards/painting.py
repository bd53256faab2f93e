"""A stroke of a brush, which stores nothing.

A solver runs in a process of its own, at a lower priority. Only so many of a web process's threads may wait for one,
and the rest are turned away at once, so painting cannot take the threads that other requests need.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np
from django.conf import settings

from games.models import Board, Player
from games.services.accounts import allowances
from games.services.boards import offering
from games.services.errors import OverLimit, Unfit
from scoring import budgets
from scoring.boards.brushes.brush import Brush, Stroke
from scoring.boards.brushes.registry import BRUSHES, painted
from scoring.boards.problem import Bits, Tab, distinct, from_text

# A slow stroke counts once more against the rate for each of these, so that one player cannot keep a solver busy.
SECONDS_A_STROKE = 0.3

_painters = threading.BoundedSemaphore(settings.PAINTERS)


def brushes_of(board: Board) -> list[Brush]:
    """Those that the page offers. A lesson holds some back."""
    return [BRUSHES[name] for name in (board.recipe or {}).get("brushes", BRUSHES)]


def read_assignment(board: Board, text: str) -> Bits:
    """Raises Unfit."""
    try:
        return from_text(text, board.variables)
    except ValueError as error:
        raise Unfit("assignment", str(error)) from None


def paint(player: Player, board: Board, assignment: str, variables: Sequence[int], name: str) -> tuple[Stroke, Tab]:
    """`variables` count from 1. Raises Unfit or OverLimit."""
    values, brush = read_assignment(board, assignment), BRUSHES[name]
    if not variables or not 1 <= min(variables) <= max(variables) <= board.variables:
        raise Unfit("variables", f"Name at least one variable, by its number from 1 to {board.variables}.")
    chosen = distinct(np.array(variables, np.int64) - 1)
    if brush.most and len(chosen) > brush.most:
        raise Unfit("variables", f"The limit of the brush {name} is {brush.most} variables.")
    client, problem = f"player {player.pk}", offering.problem_of(board)
    with _turn(brush), allowances.spending("strokes", client, settings.PAINT_RATE):
        started = budgets.spent()
        stroke = painted(problem, values, chosen, brush)
    with suppress(OverLimit):
        for _ in range(int((budgets.spent() - started) / SECONDS_A_STROKE)):
            allowances.spend("strokes", client, settings.PAINT_RATE)
    return stroke, problem.tab(stroke.values)


@contextmanager
def _turn(brush: Brush) -> Iterator[None]:
    if brush.most and not _painters.acquire(blocking=False):
        raise OverLimit("The solvers are busy with other strokes. Try again in a moment.", 1)
    try:
        yield
    finally:
        if brush.most:
            _painters.release()
