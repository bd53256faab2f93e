"""Accepting a solution. This runs in the web process, and reads none of the clauses."""

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from games.models import Board, BoardPool, Member, Player, Solution
from games.services.accounts import allowances
from games.services.boards import offering
from games.services.boards.painting import read_assignment
from games.services.cohorts import admitting
from games.services.errors import OverLimit
from games.services.play import hot_queries
from games.services.work import waking
from scoring.boards import storage


def submit(player: Player, board: Board, assignment: str, member: Member | None = None) -> Solution:
    """Commit the solution, then wake a worker. Raises Unfit, OverLimit or Forbidden.

    Sending one twice earns nothing more, so a client that lost the answer simply sends it again.
    """
    values, cohort = read_assignment(board, assignment), member.cohort if member else None
    with transaction.atomic():
        hot_queries.lock_player(player.pk)
        now = timezone.now()
        if member:
            admitting.check_window(member, now)
        if player.solutions.filter(status=Solution.Status.QUEUED).count() >= settings.MAX_QUEUED:
            raise OverLimit(f"The limit on queued solutions is {settings.MAX_QUEUED}. Wait for a verdict.", 1)
        allowances.spend("solutions", f"player {player.pk}", settings.SUBMIT_RATE)
        opening = {"best": lambda: offering.packed_start(board), "cost": board.greedy_cost, "pays": not board.practice}
        owners = offering.owners(board, player, cohort)
        pool, _ = BoardPool.objects.only("pk").get_or_create(board=board, **owners, defaults=opening)
        waking.score(board.pk)
        return Solution.objects.create(
            player=player, board=board, pool=pool, cohort=cohort, assignment=storage.packed(values), created_at=now
        )
