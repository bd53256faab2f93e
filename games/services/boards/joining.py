"""Bringing a guest's solutions to an account."""

from collections.abc import Callable

from games.models import BoardPool, Player, Solution
from games.services.boards import offering, scoring
from games.services.webhooks import events


def bring_along(guest: Player, account: Player, nameless: Callable[[], Player]) -> None:
    """Where both have a pool of their own, the dearer pays no more. A nameless player holds it, for the record.

    Call it with both players and the standings locked, and none of their solutions queued.
    """
    holder = None
    guest.solutions.update(player=account)
    for pool in guest.board_pools.defer("best"):
        own = account.board_pools.filter(board=pool.board_id, cohort=pool.cohort_id).defer("best").first()
        if worse := own and max(pool, own, key=lambda each: each.cost):
            holder = holder or nameless()
            BoardPool.objects.filter(pk=worse.pk).update(player=holder, pays=False)
            paid = Solution.objects.filter(pool=worse, points__gt=0)
            with events.of_solutions(Solution.objects.filter(pool=worse)):
                scoring.pay(paid.select_related("pool").defer("assignment"), offering.tariff_of(worse.board))
    guest.board_pools.update(player=account)
