"""Running the machines on a board again, and pricing its solutions by what they then reach."""

from dataclasses import dataclass, field
from typing import SupportsFloat

from django.db import transaction
from django.db.models import F, QuerySet

from games.models import Board, BoardData, Level, Solution
from games.services.boards import offering, preparing, scoring
from games.services.ranking import standings
from games.services.webhooks import events
from scoring import budgets
from scoring.boards import process, solving, storage
from scoring.boards.merging import merged
from scoring.judging.moves import Json


@dataclass
class Repricing:
    """What a rescoring changes. Each pair is before and after."""

    board: str
    search: tuple[int, int]
    optimal: bool
    solutions: int = 0
    # [{id, points: pair, beyond: pair}]
    changes: list[Json] = field(default_factory=list)


def rescorable() -> QuerySet[Board]:
    return Board.objects.filter(state__in=Level.PUBLISHED, variables__gt=0).order_by("pk")


def rescore(
    board: Board, *, redetect: bool, dry_run: bool, seconds: SupportsFloat = budgets.BOARD_MACHINES
) -> Repricing:
    """`search` keeps the best of its runs, and never sees a player's work. `greedy` stays: players began there."""
    source, found = preparing.source_of(board), None
    if redetect and not board.optimal:
        with process.ended_afterwards():
            found = solving.solved(source, seconds)
    with transaction.atomic():
        standings.lock()
        board = Board.objects.get(pk=board.pk)
        before = board.search_cost
        if found:
            data = BoardData.objects.filter(board=board)
            known = storage.unpacked(data.values_list("search", flat=True).get(), board.variables)
            best = merged(source.problem, known, found.search)
            data.update(search=storage.packed(best))
            board.search_cost, board.seconds = source.problem.tab(best).cost, max(board.seconds, float(seconds))
            board.optimal |= found.optimal
            board.practice |= board.optimal
            board.save(update_fields=["search_cost", "seconds", "optimal", "practice"])
        report = _reprice(board, Repricing(board.slug, (before, board.search_cost), board.optimal))
        transaction.set_rollback(dry_run)
    return report


def _reprice(board: Board, report: Repricing) -> Repricing:
    scored, tariff = board.solutions.filter(status=Solution.Status.SCORED), offering.tariff_of(board)
    gains = scored.filter(best__lt=F("best_before"))
    paid = list(gains.select_related("pool").defer("assignment", "pool__best").order_by("pk"))
    report.solutions = scored.count()
    for each in paid:
        points, beyond = scoring.worth(each, tariff)
        if (points, beyond) != (each.points, each.beyond):
            report.changes.append({"id": each.pk, "points": (each.points, points), "beyond": (each.beyond, beyond)})
    with events.of_solutions(gains):
        scoring.pay(paid, tariff)
    return report
