"""Draining a board's queue: one worker a board, in the order of acceptance, a solution a transaction."""

import logging
import time
import uuid
from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone

from games.models import Award, Board, BoardPool, Solution
from games.services.boards import offering
from games.services.play.judging import TURN_SECONDS
from games.services.play.recording import Overtaken
from games.services.ranking import awards, standings
from games.services.webhooks import events
from games.services.work import attempts, locks, waking
from scoring.boards import storage
from scoring.boards.checking import Checked, checked
from scoring.boards.points import Tariff

log = logging.getLogger(__name__)

Verdict = Solution.Verdict


def score_waiting(board_id: int) -> None:
    """Score the board's solutions for one turn. Running this twice, or in two workers at once, changes nothing."""
    end = time.monotonic() + TURN_SECONDS
    queue = Solution.objects.filter(board=board_id, status=Solution.Status.QUEUED).order_by("pk")
    # Look again once the lock is released: a worker that was woken meanwhile has found it held, and left.
    while queue.exists():
        if time.monotonic() >= end:
            return waking.score(board_id)
        with locks.hold(locks.BOARD, board_id) as held:
            if not held:
                return
            if solution := queue.select_related("board", "pool").first():
                try:
                    _score(solution)
                except Overtaken:
                    log.warning("board=%s was moved on by another worker", solution.board.slug)


def _score(solution: Solution) -> None:
    if attempts.are_spent(solution):
        return _store(solution, None)
    board, pool = solution.board, solution.pool
    with attempts.counted(solution):
        try:
            best, offered = (storage.unpacked(each, board.variables) for each in (pool.best, solution.assignment))
            result = checked(offering.problem_of(board), best, pool.cost, offered)
        except attempts.OUTAGES:
            raise
        except Exception:
            log.exception("board=%s failed on %s", board.slug, solution)
            return attempts.blame(solution)
        _store(solution, result)


def _store(solution: Solution, result: Checked | None) -> None:
    """Without a result it has been given up on."""
    pool = solution.pool
    solution.best_before, solution.best = pool.cost, result.best_cost if result else pool.cost
    solution.cost = result.tab.cost if result and not result.tab.hard else None
    solution.verdict = _verdict(result, pool.cost)
    fields = {name: getattr(solution, name) for name in ("verdict", "cost", "best_before", "best")}
    gained = {"best": storage.packed(result.best), "cost": result.best_cost} if result else {}
    pays = pool.pays and solution.best < pool.cost
    with transaction.atomic(), events.of_solutions(Solution.objects.filter(pk=solution.pk)):
        if pays:
            # A rescoring changes the machines' costs under this lock.
            standings.lock()
        queued = Solution.objects.filter(pk=solution.pk, status=Solution.Status.QUEUED)
        unmoved = BoardPool.objects.filter(pk=pool.pk, stamp=pool.stamp)
        if not unmoved.update(stamp=uuid.uuid4(), **gained):
            raise Overtaken
        if not queued.update(status=Solution.Status.SCORED, scored_at=timezone.now(), **fields):
            raise Overtaken
        if pays:
            pay([solution], offering.tariff_of(Board.objects.get(pk=solution.board_id)))
    log.info("solution=%d board=%s verdict=%s", solution.pk, solution.board.slug, solution.verdict)


def _verdict(result: Checked | None, before: int) -> str:
    if result is None:
        return Verdict.UNDECIDED
    if result.tab.hard:
        return Verdict.INVALID
    if result.best_cost == before:
        return Verdict.NO_GAIN
    return Verdict.MERGED if result.mixed else Verdict.BEST


def worth(solution: Solution, tariff: Tariff) -> tuple[int, int]:
    """The points of one that is scored, and how many of them are beyond."""
    assert solution.best_before is not None and solution.best is not None
    return tariff.between(solution.best_before, solution.best) if solution.pool.pays else (0, 0)


def pay(solutions: Iterable[Solution], tariff: Tariff) -> None:
    """Make the awards of these scored solutions what the tariff says, inside a transaction."""
    changed = []
    for solution in solutions:
        points, beyond = worth(solution, tariff)
        if (points, beyond) != (solution.points, solution.beyond):
            Solution.objects.filter(pk=solution.pk).update(points=points, beyond=beyond)
            award = Award.objects.filter(solution=solution).first() or _unpaid(solution)
            award.points, award.beyond = points, beyond
            changed.append(award)
    if changed:
        awards.settle(changed)


def _unpaid(solution: Solution) -> Award:
    return Award(
        solution=solution,
        kind=Award.Kind.COST,
        player_id=solution.player_id,
        board_id=solution.board_id,
        cohort_id=solution.cohort_id,
        public=solution.pool.cohort_id is None,
        submitted_at=solution.created_at,
        earned_at=solution.created_at,
    )
