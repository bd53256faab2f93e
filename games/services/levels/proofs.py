"""A proved level's source, annotated for Frama-C."""

import json
from functools import lru_cache
from uuid import UUID

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from games.models import Level, Player, Pool
from games.models.players import visible
from games.services.levels import preparing
from scoring import engine


def pool_seen_by(level: Level, player: Player | None) -> Pool:
    """The player's own pool, if they have begun one, or else the level's."""
    pools = level.pools.defer("saved")
    own = pools.filter(player=player, judged_up_to__gt=0).first() if player else None
    return own or pools.get(player=None)


def annotated_source(level: Level, pool: Pool) -> str | None:
    if pool.proof is None:
        return None
    names = dict(Player.objects.filter(visible(), pk__in=pool.proof["players"]).values_list("pk", "username"))
    credits = tuple(names[player] for player in pool.proof["players"] if player in names)
    return _export(level.pk, level.stamp, json.dumps(pool.proof["invariants"]), credits)


@lru_cache(maxsize=32)
def _export(level_id: int, stamp: UUID, invariants: str, credits: tuple[str, ...]) -> str:
    by_loop = {int(loop): texts for loop, texts in json.loads(invariants).items()}
    return engine.export_proof(preparing.sampled_level(level_id), by_loop, list(credits))


def download(level: Level, source: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{level.slug}.c")}
    return HttpResponse(source, content_type="text/plain; charset=utf-8", headers=headers)
