"""Awards get their `beyond`, and pools what is left to earn, from the saved games. No `points` change."""

import json
import logging
from collections import Counter
from typing import Any

from django.db import migrations, models
from django.db.models import OuterRef, Subquery, Sum

from games.models import Band
from scoring import engine

log = logging.getLogger(__name__)

MEASURES = [("points", "Points"), ("beyond", "Beyond")]


def _tables(apps: Any, editor: Any, *names: str) -> list[Any]:
    return [apps.get_model("games", name).objects.db_manager(editor.connection.alias) for name in names]


def read_games(apps: Any, editor: Any) -> None:
    pools, data, awards, submissions = _tables(apps, editor, "Pool", "LevelData", "Award", "Submission")
    for pk, level, slug in list(pools.filter(pays=True).values_list("pk", "level", "level__slug")):
        pool = pools.filter(pk=pk)
        puzzle, saved = (
            data.values_list("puzzle", flat=True).get(level=level),
            pool.values_list("saved", flat=True).get(),
        )
        try:
            game = engine.Game(engine.load_puzzle(bytes(puzzle)), json.loads(saved))
            (points_left, beyond_left), earned = game.left(), game.beyond()
        except Exception as error:
            log.warning("level=%s cannot be loaded, so it keeps its points and has no beyond points: %s", slug, error)
            continue
        pool.update(points_left=points_left, beyond_left=beyond_left)
        for award in list(awards.filter(submission__pool=pk)):
            if beyond := min(earned.get((award.submission_id, award.kind), 0), award.points):
                awards.filter(pk=award.pk).update(beyond=beyond)
    sums = awards.filter(submission=OuterRef("pk")).values("submission").annotate(total=Sum("beyond")).values("total")
    submissions.filter(pk__in=awards.filter(beyond__gt=0).values("submission")).update(beyond=Subquery(sums))


def rank(apps: Any, editor: Any) -> None:
    awards, standings, bands = _tables(apps, editor, "Award", "Standing", "Band")
    totals: dict[tuple[str, int], tuple[int, Any]] = {}
    for award in awards.filter(beyond__gt=0).order_by("earned_at"):
        for key in {f"{level}:{season}" for level in (0, award.level_id) for season in (0, award.season_id or 0)}:
            totals[key, award.player_id] = totals.get((key, award.player_id), (0,))[0] + award.beyond, award.earned_at
    counts: Counter[tuple[str, int]] = Counter()
    for (key, player), (beyond, at) in totals.items():
        # A hidden or banned player has no standing.
        if standings.filter(leaderboard=key, player=player).update(beyond=beyond, beyond_at=at):
            counts[key, Band.around(beyond).start] += 1
    bands.bulk_create(
        bands.model(leaderboard_id=key, measure="beyond", floor=floor, players=players)
        for (key, floor), players in counts.items()
    )
    # PostgreSQL alters no table that has checks pending.
    editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("games", "0003_reproving")]

    operations = [
        migrations.AddField("award", "beyond", models.PositiveIntegerField(default=0)),
        migrations.AddField("submission", "beyond", models.PositiveIntegerField(default=0)),
        migrations.AddField("pool", "points_left", models.PositiveIntegerField(default=0)),
        migrations.AddField("pool", "beyond_left", models.PositiveIntegerField(default=0)),
        migrations.AddField("standing", "beyond", models.BigIntegerField(default=0)),
        migrations.AddField("standing", "beyond_at", models.DateTimeField(null=True, blank=True)),
        migrations.AddIndex(
            "standing",
            models.Index(
                fields=["leaderboard", "-beyond", "beyond_at", "player", "points"],
                condition=models.Q(beyond_at__isnull=False),
                name="ranking_beyond",
            ),
        ),
        migrations.RemoveIndex("standing", "ranking"),
        migrations.AddIndex(
            "standing",
            models.Index(fields=["leaderboard", "-points", "reached_at", "player", "beyond"], name="ranking"),
        ),
        migrations.RemoveConstraint("band", "one_band"),
        migrations.AddField("band", "measure", models.CharField(max_length=10, choices=MEASURES, default="points")),
        migrations.AddConstraint(
            "band", models.UniqueConstraint(fields=["leaderboard", "measure", "floor"], name="one_band")
        ),
        migrations.RunPython(read_games),
        migrations.RunPython(rank),
    ]
