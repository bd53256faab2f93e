"""What replacing a level would do. Its assertions are played on the new version in memory, and nothing is stored."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Sum

from games.models import Level, Player, Replacement
from games.models.levels import Goal
from games.services.levels import versions
from games.services.play.rescoring import Replay
from scoring import engine
from scoring.judging.moves import Json

SHOWN_CHANGES = 200


@dataclass
class Forecast:
    """Each pair is before and after."""

    level: str
    version: int
    goal: tuple[str, str]
    # Where the old version will be. None if nobody has played it, so that it is not kept.
    old_version: str | None = None
    assertions: int = 0
    verdicts_changed: int = 0
    # The first of those in public pools: [{id, player, player_id, text, verdict: pair}]
    changes: list[Json] = field(default_factory=list)
    # [{player, player_id, points}], for those to whom the new version is worth more than they have been paid.
    gains: list[Json] = field(default_factory=list)

    def sentences(self) -> list[str]:
        before, after = self.goal
        goal = f"Its goal stays {before}." if before == after else f"Its goal goes from {before} to {after}."
        said = [f"Version {self.version} keeps the address {self.level}, and its title, hint and settings. {goal}"]
        if self.old_version is None:
            return [*said, "Nobody has played the old version, so it is not kept."]
        gains = ", ".join(f"{each['player']} gains {each['points']}" for each in self.gains[:10]) or "nobody gains any"
        return [
            *said,
            f"Assertions played again: {self.assertions}. Verdicts that change: {self.verdicts_changed}.",
            f"Nobody loses points, and {gains}{', as do others' if self.gains[10:] else ''}.",
            f"The old version stays readable as {self.old_version}.",
        ]


def forecast(level: Level, puzzle: engine.Puzzle) -> Forecast:
    """Of the assertions that have a verdict now. This runs the solver."""
    goal = Goal.NONE.value
    verdicts: dict[int, str] = {}
    worth: Counter[tuple[int, int | None]] = Counter()
    for pool in level.pools.defer("saved", "view", "proof"):
        is_public = pool.player_id is None and pool.cohort_id is None
        if not (pool.judged_up_to or is_public):
            continue
        replay = Replay(pool, reprove=False, afresh=True)
        replay.catch_up(puzzle, pool)
        goal = replay.snapshot.goal if is_public and replay.snapshot else goal
        verdicts |= {move: each.verdict for move, each in replay.changes.judgements.items()}
        authors = dict(pool.submissions.values_list("pk", "player"))
        for (move, _), earned in replay.changes.awards.items():
            worth[authors[move], pool.cohort_id] += earned.points
    paid = level.awards.filter(submission__isnull=False).values_list("player", "submission__pool__cohort")
    worth.subtract({(player, cohort): points for player, cohort, points in paid.annotate(Sum("points"))})
    gains: Counter[int] = Counter()
    for (player, _), points in (+worth).items():
        gains[player] += points
    names = Player.objects.only("username").in_bulk(gains)

    stored = level.submissions.order_by("pk").values_list("pk", "player__username", "player", "text", "verdict")
    changes = [
        {"id": move, "player": name, "player_id": player, "text": text[:200], "verdict": (verdict, verdicts[move])}
        for move, name, player, text, verdict in stored
        if verdicts.get(move, verdict) != verdict
    ]
    # Whoever may replace a level need not be one who may read a cohort's pools.
    public = set(level.submissions.filter(pool__cohort=None).values_list("pk", flat=True))
    return Forecast(
        level.slug,
        level.version + 1,
        (level.goal, goal),
        old_version=versions.old_slug(level) if stored else None,
        assertions=len(stored),
        verdicts_changed=len(changes),
        changes=[each for each in changes if each["id"] in public][:SHOWN_CHANGES],
        gains=[
            {"player": names[player].username, "player_id": player, "points": points}
            for player, points in gains.most_common()
        ],
    )


def rename_in_stored(player: Player) -> None:
    """A forecast holds names as text, which erasing an account must not leave behind."""
    stored: Any = Replacement.objects.filter(forecast__isnull=False).values_list("pk", "forecast")
    for pk, found in stored:
        if named := [each for each in found["changes"] + found["gains"] if each["player_id"] == player.pk]:
            for each in named:
                each["player"] = player.username
            Replacement.objects.filter(pk=pk).update(forecast=found)
