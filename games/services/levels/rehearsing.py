"""Playing a solved level again as practice, in a pool of one's own that pays nothing and credits nobody."""

from games.models import Level, LevelData, Player, Pool
from games.models.levels import Goal
from games.services.errors import Conflict
from games.services.levels import openings

RULES = {"rehearsal": True, "pays": False, "reviewed": False}


def is_possible(level: Level) -> bool:
    """Only where the public has settled all that is asked. A table asks nothing, so its hidden rows stay hidden."""
    settled = (level.goal == Goal.PROVED and not level.baseline_proves) or level.termination != Goal.NONE
    return settled and not level.practice and Goal.OPEN not in (level.goal, level.termination)


def check(level: Level) -> None:
    if not is_possible(level):
        raise Conflict("Only a level that has been solved in public can be played again as practice.")


def pool_seen_by(level: Level, player: Player | None) -> Pool:
    """Until the player's first verdict, a pool that is not stored and has the level's opening."""
    check(level)
    begun = level.pools.filter(rehearsal=True, judged_up_to__gt=0).defer("saved")
    if own := begun.filter(player=player).first() if player else None:
        return own
    data = LevelData.objects.only("opening", "loops").get(level=level)
    return Pool(level=level, **RULES, **data.opening or openings.outline(level, data))


def pool_to_play(level_id: int, player: Player) -> int:
    check(Level.objects.only("goal", "termination", "baseline_proves", "practice").get(pk=level_id))
    return Pool.objects.get_or_create(level_id=level_id, player=player, cohort=None, defaults=RULES)[0].pk
