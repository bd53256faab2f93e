"""The games that a worker keeps in memory, a bounded number of them."""

import json
from collections import OrderedDict
from collections.abc import Collection
from functools import lru_cache
from uuid import UUID

from django.conf import settings

from games.models import Level, LevelData, Pool, Reliance
from games.services.ledger import Ledger, reliance_key
from scoring import engine
from scoring.judging.moves import Move


def puzzle_of(level: Level) -> engine.Puzzle:
    return engine.load_puzzle(bytes(LevelData.objects.values_list("puzzle", flat=True).get(level=level)))


@lru_cache(maxsize=8)
def _practice_puzzle(level: Level, stamp: UUID) -> engine.Puzzle:
    """All of a practice level's pools share one puzzle."""
    return puzzle_of(level)


class OpenPool:
    """A pool's game, with the ledger of the batch in hand."""

    def __init__(self, level: Level, pool: Pool) -> None:
        self.pool_id = pool.pk
        self.ledger = Ledger()
        puzzle = _practice_puzzle(level, level.stamp) if level.practice else puzzle_of(level)
        saved = json.loads(Pool.objects.values_list("saved", flat=True).get(pk=pool.pk))
        self.game = engine.Game(puzzle, saved, practice=level.practice, recall=self._recall)

    def _recall(self, keys: Collection[str]) -> list[Move]:
        stored = Reliance.objects.filter(pool=self.pool_id, key__in=[reliance_key(key) for key in keys])
        return self.ledger.recall(keys, set(stored.values_list("submission", flat=True)))


_kept: OrderedDict[int, tuple[UUID, OpenPool]] = OrderedDict()


def take(level: Level, pool: Pool) -> OpenPool:
    """The game leaves the cache while in use, so one whose work is never stored is never used again."""
    stamp, opened = _kept.pop(pool.pk, (None, None))
    return opened if opened and stamp == pool.stamp else OpenPool(level, pool)


def keep(pool: Pool, opened: OpenPool) -> None:
    opened.ledger = Ledger()
    _kept[pool.pk] = pool.stamp, opened
    while len(_kept) > settings.CACHED_GAMES:
        _kept.popitem(last=False)
