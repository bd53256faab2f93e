"""The games that a worker keeps in memory, a bounded number of them."""

import json
import logging
from collections import OrderedDict
from collections.abc import Collection
from functools import lru_cache
from uuid import UUID

from django.conf import settings

from games.models import Level, LevelData, Pool, Reliance
from games.services.play.changes import Changes, reliance_key
from scoring import engine
from scoring.judging.moves import Move

log = logging.getLogger(__name__)


def puzzle_of(level: Level) -> engine.Puzzle:
    """If its C can no longer be read, that becomes the level's `error`, which the desk shows."""
    puzzle = engine.load_puzzle(bytes(LevelData.objects.values_list("puzzle", flat=True).get(level=level)))
    if cause := puzzle.level.unreadable:
        log.error("level=%s cannot be judged: %s", level.slug, cause)
        Level.objects.filter(pk=level.pk, stamp=level.stamp).update(error=f"Nothing can be judged here: {cause}")
    return puzzle


@lru_cache(maxsize=settings.CACHED_GAMES)
def _kept_puzzle(level: Level, stamp: UUID) -> engine.Puzzle:
    """Loading a puzzle costs ten times as much as opening a game of it, and a level's games share one."""
    return puzzle_of(level)


class OpenPool:
    """A pool's game, with the changes of the batch in hand."""

    def __init__(self, level: Level, pool: Pool) -> None:
        self.pool_id = pool.pk
        self.changes = Changes()
        saved = json.loads(Pool.objects.values_list("saved", flat=True).get(pk=pool.pk))
        self.game = engine.Game(_kept_puzzle(level, level.stamp), saved, practice=not pool.pays, recall=self._recall)

    def _recall(self, keys: Collection[str]) -> list[Move]:
        stored = Reliance.objects.filter(pool=self.pool_id, key__in=[reliance_key(key) for key in keys])
        return self.changes.recall(keys, set(stored.values_list("submission", flat=True)))


# By pool, with the stamps of the puzzle and of the saved game. Players' own games are many and short-lived, so they
# are kept apart, where they cannot push the shared ones out.
Cache = OrderedDict[int, tuple[tuple[UUID, UUID], OpenPool]]
_shared: Cache = OrderedDict()
_own: Cache = OrderedDict()


def take(level: Level, pool: Pool) -> OpenPool:
    """The game leaves the cache while in use, so one whose work is never stored is never used again."""
    stamps, opened = (_own if pool.player_id else _shared).pop(pool.pk, (None, None))
    return opened if opened and stamps == (level.stamp, pool.game_stamp) else OpenPool(level, pool)


def keep(level: Level, pool: Pool, opened: OpenPool) -> None:
    opened.changes = Changes()
    kept = _own if pool.player_id else _shared
    kept[pool.pk] = (level.stamp, pool.game_stamp), opened
    while len(kept) > settings.CACHED_GAMES:
        kept.popitem(last=False)
