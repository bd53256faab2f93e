"""Nobody is paid twice for a level that has several versions.

What a player earns on a version is set against all that the earlier ones paid them, and only the excess is awarded.
So their total is that of their best version, however their answer is worded on each. A cohort with pools of its own
is counted apart.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from games.models import Award, Submission
from games.services.play.changes import AwardKey, Earned
from games.services.ranking import standings


class NetPayment(NamedTuple):
    awarded: Earned
    # The points and beyond points that an earlier version has paid.
    offset: tuple[int, int]


def _versioned(moves: Collection[int]) -> set[tuple[int, int, int | None]]:
    """The level, player and cohort of each of these that is on a level with several versions."""
    rows = Submission.objects.filter(Q(level__version__gt=1) | Q(level__current__isnull=False), pk__in=moves)
    rows = rows.annotate(address=Coalesce("level__current", "level"))
    return set(rows.values_list("address", "player", "pool__cohort"))


def split(earned: Mapping[AwardKey, Earned]) -> dict[AwardKey, NetPayment]:
    """For these changed payments, and all others that their players have for the same level. Empty with no versions."""
    found: dict[AwardKey, NetPayment] = {}
    by_move = defaultdict(list)
    for move, kind in earned:
        by_move[move].append(kind)
    for address, player, cohort in _versioned(list(by_move)):
        theirs = Submission.objects.filter(
            Q(level=address) | Q(level__current=address), player=player, pool__cohort=cohort
        )
        worth: dict[int, dict[str, Earned]] = defaultdict(dict)
        for award in Award.objects.filter(submission__in=theirs):
            worth[award.submission_id or 0][award.kind] = Earned(award.points, award.earned_at, award.beyond)
        paid, paid_beyond, credit, credit_beyond, reached = 0, 0, 0, 0, 0
        in_order = theirs.order_by("level__version", "pk").values_list("pk", "level__version", "created_at", "offsets")
        for move, version, at, offsets in in_order:
            if version > reached:
                credit, credit_beyond, reached = paid, paid_beyond, version
            for kind, (points, beyond) in (offsets or {}).items():
                held = worth[move].get(kind, Earned(0, at))
                worth[move][kind] = Earned(held.points + points, held.at, held.beyond + beyond)
            for kind, each in sorted((worth[move] | {kind: earned[move, kind] for kind in by_move[move]}).items()):
                points = max(each.points - credit, 0)
                beyond = min(max(each.beyond - credit_beyond, 0), points)
                credit, credit_beyond = max(credit - each.points, 0), max(credit_beyond - each.beyond, 0)
                paid, paid_beyond = paid + points, paid_beyond + beyond
                found[move, kind] = NetPayment(
                    Earned(points, each.at, beyond), (each.points - points, each.beyond - beyond)
                )
    return found


def net(earned: Mapping[AwardKey, Earned]) -> dict[AwardKey, Earned]:
    """What would be awarded. Nothing is stored."""
    return {**earned, **{key: each.awarded for key, each in split(earned).items()}}


def take_off(earned: Mapping[AwardKey, Earned]) -> Mapping[AwardKey, Earned]:
    """What is to be awarded, in the transaction that awards it. The rest is noted on its assertion."""
    if not _versioned({move for move, _ in earned}):
        return earned
    # Another version's worker may be paying the same player.
    standings.lock()
    splits = split(earned)
    offsets: dict[int, dict[str, list[int]]] = {move: {} for move, _ in splits}
    for (move, kind), each in splits.items():
        if any(each.offset):
            offsets[move][kind] = list(each.offset)
    for move, held in Submission.objects.filter(pk__in=offsets).values_list("pk", "offsets"):
        if (held or {}) != offsets[move]:
            Submission.objects.filter(pk=move).update(offsets=offsets[move], changed_at=timezone.now())
    return {**earned, **{key: each.awarded for key, each in splits.items()}}
