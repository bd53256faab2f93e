"""What has been found on a board: its best assignment for an expert, and its cost over time."""

from datetime import datetime

from django.db.models import F

from games.models import Board, BoardData, BoardPool
from games.services.boards import preparing
from scoring.boards import storage
from scoring.boards.formats.dimacs import write_wcnf
from scoring.boards.formats.files import written_solution
from scoring.boards.merging import merged


def solution_file(board: Board, *, players_only: bool = False) -> tuple[str, str]:
    """A file's name and text. It has the best of every pool and of `search`, or else the public pool's alone."""
    source, pools = preparing.source_of(board), board.pools.order_by("cost")
    greedy, search = BoardData.objects.values_list("greedy", "search").get(board=board)
    if players_only and not board.practice:
        pools = pools.filter(player=None, cohort=None)
    found = [*pools.values_list("best", flat=True)[:1], greedy if players_only else search]
    values = storage.unpacked(found[0], board.variables)
    if not players_only:
        values = merged(source.problem, values, storage.unpacked(found[-1], board.variables))
    optimal = board.optimal and source.problem.tab(values).cost == board.search_cost
    ending = "sol" if source.format == "dimacs" else "json"
    return f"{board.slug}-solution.{ending}", written_solution(source, values, optimal)


def problem_file(board: Board) -> tuple[str, str]:
    return f"{board.slug}.wcnf", write_wcnf(preparing.source_of(board))


def descent(pool: BoardPool) -> list[tuple[datetime, int]]:
    """Each new best, and when it was sent."""
    gains = pool.solutions.filter(best__lt=F("best_before")).order_by("pk")
    return [(at, best) for at, best in gains.values_list("created_at", "best") if best is not None]
