"""A submission names its pool, a pool has its own rules, and an award needs no assertion."""

from typing import Any

from django.db import migrations, models
from django.db.models import OuterRef, Subquery

CREDIT_PERMISSIONS = [(f"{verb}_prover", f"Can {verb} prover") for verb in ("add", "change", "delete", "view")]


def fill(apps: Any, editor: Any) -> None:
    pools, submissions, awards, credits = (
        apps.get_model("games", name).objects.db_manager(editor.connection.alias)
        for name in ("Pool", "Submission", "Award", "Credit")
    )
    practising = submissions.filter(level__practice=True)
    # A player's own pool used to be made with their first verdict, which some still await.
    begun = pools.filter(level=OuterRef("level"), player=OuterRef("player"))
    for level, player in list(practising.filter(~models.Exists(begun)).values_list("level", "player").distinct()):
        pools.create(level_id=level, player_id=player)
    pools.filter(level__practice=True).update(pays=False, reviewed=False)
    pools.filter(level__practice=True, player=None).update(per_player=True)

    practising.update(pool=Subquery(begun.values("pk")))
    shared = pools.filter(level=OuterRef("level"), player=None)
    submissions.filter(pool=None).update(pool=Subquery(shared.values("pk")))
    awards.update(submitted_at=Subquery(submissions.filter(pk=OuterRef("submission")).values("created_at")))

    # Anyone with a pool of their own used to be credited with a proof that the baseline gave.
    for level, player, proof in pools.exclude(player=None).values_list("level", "player", "proof"):
        if proof and player not in proof["players"]:
            credits.filter(level=level, player=player).delete()
    # PostgreSQL alters no table that has checks pending.
    editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("games", "0001_initial")]

    operations = [
        migrations.AlterModelTable("prover", "games_prover"),
        migrations.RenameModel("Prover", "Credit"),
        migrations.AlterModelOptions("credit", {"default_permissions": (), "permissions": CREDIT_PERMISSIONS}),
        migrations.AddField("pool", "per_player", models.BooleanField(default=False)),
        migrations.AddField("pool", "pays", models.BooleanField(default=True)),
        migrations.AddField("pool", "reviewed", models.BooleanField(default=True)),
        migrations.AddField(
            "submission", "pool", models.ForeignKey("games.pool", models.PROTECT, related_name="submissions", null=True)
        ),
        migrations.AddField("award", "submitted_at", models.DateTimeField(null=True)),
        migrations.RunPython(fill, migrations.RunPython.noop),
        migrations.AlterField(
            "submission", "pool", models.ForeignKey("games.pool", models.PROTECT, related_name="submissions")
        ),
        migrations.AlterField("award", "submitted_at", models.DateTimeField()),
        migrations.AlterField(
            "award",
            "submission",
            models.ForeignKey(
                "games.submission", models.PROTECT, related_name="awards", null=True, blank=True, db_index=False
            ),
        ),
    ]
