"""A proved level's source, annotated for Frama-C."""

import json
from functools import lru_cache
from uuid import UUID

from django.db.models import Q
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from games.models import Cohort, Level, Player, Pool
from games.models.levels import Goal
from games.models.players import visible
from games.services.levels import offering, preparing
from scoring import engine


def pool_seen_by(level: Level, player: Player | None, cohort: Cohort | None = None) -> Pool:
    """The player's own pool, if they have begun one, or else the shared one: the public's or the cohort's."""
    pools = level.pools.filter(cohort=offering.pools_of(cohort), rehearsal=False).defer("saved")
    own = pools.filter(player=player, judged_up_to__gt=0).first() if player else None
    return own or pools.get(player=None)


def best_proof(level: Level) -> Pool | None:
    """The pool with the fewest invariants in its proof, then the shortest, then the first. Cohorts' pools count.

    It is for the operator, never for a player.
    """

    def cost(pool: Pool) -> tuple[int, int]:
        invariants = [text for texts in (pool.proof or {})["invariants"].values() for text in texts]
        return len(invariants), sum(map(len, invariants))

    proved = (
        level.pools.filter(Q(goal=Goal.PROVED) | Q(termination=Goal.PROVED), rehearsal=False)
        .defer("saved", "view")
        .order_by("proved_at", "pk")
    )
    return min((pool for pool in proved if pool.proof), key=cost, default=None)


def annotated_source(level: Level, pool: Pool) -> str | None:
    if pool.proof is None:
        return None
    players = list(dict.fromkeys([*pool.proof["players"], *pool.proof.get("measured_by", ())]))
    names = dict(Player.objects.filter(visible(), pk__in=players).values_list("pk", "username"))
    credits = tuple(names[player] for player in players if player in names)
    return _export(
        level.pk,
        level.stamp,
        json.dumps([pool.proof["invariants"], pool.proof.get("measures")]),
        credits,
        _file_name(level),
    )


@lru_cache(maxsize=32)
def _export(level_id: int, stamp: UUID, proof: str, credits: tuple[str, ...], name: str) -> str:
    invariants, measures = json.loads(proof)
    return engine.export_proof(preparing.sampled_level(level_id), invariants, list(credits), measures, name)


def _file_name(level: Level) -> str:
    return f"{level.slug}-proof.c"


def download(level: Level, source: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, _file_name(level))}
    return HttpResponse(source, content_type="text/plain; charset=utf-8", headers=headers)
