"""Running the machines on a new board and laying it out, after which it takes solutions."""

import json
import uuid
import zlib
from typing import SupportsFloat

import numpy as np
from django.db import transaction
from django.db.models import Case, F, QuerySet, When

from games.models import Board, BoardData, Level
from games.services.levels.preparing import explain
from games.services.work import attempts, locks
from scoring import budgets
from scoring.boards import greedy, pack, process, solving, storage
from scoring.boards.formats.source import BoardSource
from scoring.boards.layout import laid_out
from scoring.boards.problem import HARD, Bits, as_text, from_text
from scoring.progress import report

# So many ranked levels are ready before the first ranked board takes its time.
LEVELS_AHEAD = 10


def waiting() -> QuerySet[Board]:
    return Board.objects.filter(state=Level.State.PREPARING)


def prepare_first() -> bool:
    """Whether there was one that should not wait for a whole pack of levels: a lesson, or the first ranked board."""
    ready = {"state": Level.State.READY, "practice": False}
    due = not Board.objects.filter(**ready).exists() and Level.objects.filter(**ready).count() >= LEVELS_AHEAD
    return prepare_next(lessons_only=not due)


def prepare_next(*, lessons_only: bool = False) -> bool:
    """Whether there was a board that nobody else was preparing. Someone waits for a file, so it goes before a seed."""
    boards = waiting().exclude(lesson=None) if lessons_only else waiting()
    ordered = boards.order_by(
        F("lesson").asc(nulls_last=True), Case(When(recipe__isnull=True, then=0), default=1), "pk"
    )
    return any(prepare(board_id) for board_id in ordered.values_list("pk", flat=True))


def prepare(
    board_id: int,
    seconds: SupportsFloat = budgets.BOARD_MACHINES,
    *,
    wait: bool = False,
    solved: solving.Solved | None = None,
) -> bool:
    """Whether this call dealt with the board. It ends ready, or failed with the cause in `error`.

    `solved` is for a caller that has run the machines already.
    """
    with locks.hold(locks.BOARD, board_id, wait=wait) as held:
        board = waiting().filter(pk=board_id).first() if held else None
        if board is None:
            return False
        try:
            with attempts.counted(board), process.ended_afterwards():
                _prepare(board, float(seconds), solved)
        except attempts.OUTAGES:
            raise
        except Exception as error:
            waiting().filter(pk=board_id).update(state=Level.State.FAILED, error=explain(error))
        return True


def source_of(board: Board) -> BoardSource:
    """A recipe is followed once. After that the board is what was stored, whatever becomes of the generator."""
    dump = bytes(BoardData.objects.values_list("source", flat=True).get(board=board))
    return storage.load_source(dump) if dump else pack.source_of(board.recipe or {})


def _prepare(board: Board, seconds: float, solved: solving.Solved | None) -> None:
    source = source_of(board)
    problem, solved = source.problem, solved or solving.solved(source, seconds)
    start, settled = solved.greedy, solved.settled
    if solved.optimal or board.lesson:
        # Nothing would be left to play, so the player gets the whole board, unsolved.
        start, settled = _practice_start(board, source, solved.search), np.zeros_like(settled)
    report("laying out")
    data = {
        "source": storage.dump_source(source),
        "drawing": _drawing(source, laid_out(source, start, ~settled), settled),
        "greedy": storage.packed(start),
        "search": storage.packed(solved.search),
    }
    summary = {
        "practice": board.practice or solved.optimal or board.lesson is not None,
        "variables": problem.variables,
        "clause_count": len(problem),
        "greedy_cost": problem.tab(start).cost,
        "search_cost": problem.tab(solved.search).cost,
        "optimal": solved.optimal,
        "seconds": seconds,
        "notices": list(source.notices),
    }
    with transaction.atomic():
        if waiting().filter(pk=board.pk).update(state=Level.State.READY, error="", stamp=uuid.uuid4(), **summary):
            BoardData.objects.filter(board=board).update(**data)


def _practice_start(board: Board, source: BoardSource, best: Bits) -> Bits:
    """The lesson's own, or `greedy`'s. Where that is the best already, all 0 or all 1 leaves something to do."""
    problem = source.problem
    if given := (board.recipe or {}).get("start"):
        return from_text(given, problem.variables)
    starts = [greedy.descended(problem, solving.feasible(source)), np.zeros_like(best), np.ones_like(best)]
    unsolved = (each for each in starts if (tab := problem.tab(each)) > problem.tab(best) and not tab.hard)
    return next(unsolved, starts[0])


def _drawing(source: BoardSource, layout: np.ndarray, settled: Bits) -> bytes:
    """Made once, since a million clauses would take a web process seconds."""
    clauses = (
        f'{{"literals":[{",".join(map(str, literals))}],"weight":{"null" if weight == HARD else weight}}}'
        for literals, weight in source.problem.listed()
    )
    rest = {
        "layout": layout.round(2).tolist(),
        "settled": as_text(settled),
        "names": list(source.names) or None,
        "labels": list(source.labels) or None,
    }
    text = f'{{"clauses":[{",".join(clauses)}],{json.dumps(rest, separators=(",", ":"))[1:]}'
    return zlib.compress(text.encode(), 3)
