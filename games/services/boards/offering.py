"""Which boards a player sees, and the pool that they play each in."""

import zlib
from functools import lru_cache
from uuid import UUID

from django.db.models import Case, Count, OuterRef, Q, QuerySet, Subquery, Sum, When
from django.db.models.functions import Coalesce

from games.models import Award, Board, BoardData, BoardPool, Cohort, Level, Player, Solution
from games.services.boards import preparing
from games.services.errors import Conflict
from games.services.levels.offering import played_within
from scoring.boards import storage
from scoring.boards.points import Tariff
from scoring.boards.problem import Bits, Problem

# The pack's boards take 60 MB in all. One of a million clauses takes 100, so few of those are kept.
CACHED_BOARDS, CACHED_LARGE_BOARDS, LARGE = 24, 2, 120_000


def published(cohort: Cohort | None = None) -> QuerySet[Board]:
    """Those that can be read: also the retired."""
    boards = Board.objects.filter(state__in=Level.PUBLISHED)
    return boards.filter(cohorts=cohort) if cohort else boards.filter(private=False)


def playable(cohort: Cohort | None = None) -> QuerySet[Board]:
    return published(cohort).filter(state=Level.State.READY)


def owners(board: Board, player: Player | None, cohort: Cohort | None) -> dict[str, int | None]:
    """The fields that pick out the pool that the player plays in. One's own practice is the same everywhere."""
    own = player.pk if player else 0
    if board.practice:
        return {"player_id": own, "cohort_id": None}
    if cohort is None or not cohort.apart:
        return {"player_id": None, "cohort_id": None}
    return {"player_id": own if cohort.pools == Cohort.Pools.OWN else None, "cohort_id": cohort.pk}


def with_progress(boards: QuerySet[Board], player: Player | None, cohort: Cohort | None) -> QuerySet[Board]:
    """Adds the cost of the player's pool, and how they stand. It is all one query."""

    def cost(practice: bool) -> Subquery:
        pools = BoardPool.objects.filter(board=OuterRef("pk"), **owners(Board(practice=practice), player, cohort))
        return Subquery(pools.values("cost"))

    boards = boards.annotate(
        cost=Coalesce(Case(When(practice=True, then=cost(True)), default=cost(False)), "greedy_cost")
    )
    if player is None:
        return boards
    own = Q(player=player, board=OuterRef("pk"))
    awards = Award.objects.filter(own, Q(cohort=cohort) if cohort else Q(public=True)).values("board")
    sent = Solution.objects.filter(own, played_within(cohort)).values("board")
    return boards.annotate(
        own_solutions=Coalesce(Subquery(sent.annotate(total=Count("pk")).values("total")), 0),
        own_points=Coalesce(Subquery(awards.annotate(total=Sum("points")).values("total")), 0),
        own_beyond=Coalesce(Subquery(awards.annotate(total=Sum("beyond")).values("total")), 0),
    )


def best_of(board: Board, player: Player | None, cohort: Cohort | None) -> tuple[Bits, int]:
    """Where the player starts from, and its cost."""
    found = board.pools.filter(**owners(board, player, cohort)).values_list("best", "cost").first()
    best, cost = found or (packed_start(board), board.greedy_cost)
    return storage.unpacked(best, board.variables), cost


def packed_start(board: Board) -> bytes:
    return bytes(BoardData.objects.values_list("greedy", flat=True).get(board=board))


def drawing_of(board: Board) -> bytes:
    return zlib.decompress(BoardData.objects.values_list("drawing", flat=True).get(board=board))


def tariff_of(board: Board) -> Tariff:
    return Tariff(board.greedy_cost, board.search_cost)


def problem_of(board: Board) -> Problem:
    return (_large_problem if board.clause_count > LARGE else _small_problem)(board, board.stamp)


def _problem(board: Board, stamp: UUID) -> Problem:
    return preparing.source_of(board).problem


_small_problem, _large_problem = lru_cache(CACHED_BOARDS)(_problem), lru_cache(CACHED_LARGE_BOARDS)(_problem)


def publish(board: Board) -> None:
    _move(board, Level.State.READY)


def retire(board: Board) -> None:
    """It takes no more solutions. Those in its queue are still scored, and its points stay."""
    _move(board, Level.State.RETIRED)


def _move(board: Board, to: str) -> None:
    if not Board.objects.filter(pk=board.pk, state__in=Level.PUBLISHED, variables__gt=0).update(state=to):
        raise Conflict(f"The board {board.slug} has not been prepared.")
