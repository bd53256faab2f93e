"""Cohorts, with pools, awards and credits of their own, and levels that are private to them."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import games.models.cohorts


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0004_beyond"),
    ]

    operations = [
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("place", models.PositiveIntegerField()),
                ("lesson", models.BooleanField(default=False)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Cohort",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=100)),
                (
                    "pools",
                    models.CharField(
                        choices=[
                            ("own", "own: each member can earn a level in full"),
                            ("cohort", "cohort: the members share one pool"),
                            ("public", "public: they play with everyone else"),
                        ],
                        max_length=10,
                    ),
                ),
                ("code", models.CharField(default=games.models.cohorts.new_code, max_length=12, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("opens_at", models.DateTimeField(blank=True, null=True)),
                ("closes_at", models.DateTimeField(blank=True, null=True)),
                ("freezes_at", models.DateTimeField(blank=True, null=True)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                ("consent", models.TextField(blank=True)),
                ("completion_code", models.CharField(blank=True, max_length=100)),
                ("enough_seconds", models.PositiveIntegerField(blank=True, null=True)),
                ("pay", models.JSONField(blank=True, null=True)),
            ],
            options={
                "default_permissions": ("add",),
            },
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("joined_at", models.DateTimeField(blank=True, null=True)),
                ("removed", models.BooleanField(default=False)),
                ("extended_to", models.DateTimeField(blank=True, null=True)),
                ("external_id", models.CharField(blank=True, max_length=255)),
                ("external_key", models.TextField(blank=True)),
                ("name", models.CharField(blank=True, max_length=255)),
                ("email", models.CharField(blank=True, max_length=255)),
                ("section", models.CharField(blank=True, max_length=255)),
                ("code", models.CharField(default=games.models.cohorts.new_code, max_length=12, unique=True)),
                (
                    "platform",
                    models.CharField(blank=True, choices=[("prolific", "Prolific"), ("mturk", "Mturk")], max_length=10),
                ),
                ("study_id", models.CharField(blank=True, max_length=255)),
                ("session_id", models.CharField(blank=True, max_length=255)),
                ("consent", models.TextField(blank=True)),
                ("consented_at", models.DateTimeField(blank=True, null=True)),
                ("qualified", models.BooleanField(default=False)),
                ("completed", models.BooleanField(default=False)),
                ("completion_code", models.CharField(default=games.models.cohorts.new_code, max_length=12)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Payout",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Wage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("tutorial", "Tutorial"), ("level", "Level"), ("period", "Period")], max_length=10
                    ),
                ),
                ("starts_at", models.DateTimeField(blank=True, null=True)),
                ("ends_at", models.DateTimeField(blank=True, null=True)),
                ("amount", models.DecimalField(decimal_places=2, max_digits=8)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RemoveConstraint(
            model_name="credit",
            name="one_credit",
        ),
        migrations.RemoveConstraint(
            model_name="pool",
            name="one_pool_a_player",
        ),
        migrations.RemoveConstraint(
            model_name="pool",
            name="one_shared_pool",
        ),
        migrations.AddField(
            model_name="award",
            name="public",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="level",
            name="private",
            field=models.BooleanField(default=False, help_text="Only the cohorts that are given it can see it."),
        ),
        migrations.AddField(
            model_name="leveldata",
            name="opening",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="level",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="assignments", to="games.level"
            ),
        ),
        migrations.AddField(
            model_name="cohort",
            name="levels",
            field=models.ManyToManyField(related_name="cohorts", through="games.Assignment", to="games.level"),
        ),
        migrations.AddField(
            model_name="cohort",
            name="owners",
            field=models.ManyToManyField(related_name="owned_cohorts", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="assignment",
            name="cohort",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignments",
                to="games.cohort",
            ),
        ),
        migrations.AddField(
            model_name="award",
            name="cohort",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="awards",
                to="games.cohort",
            ),
        ),
        migrations.AddField(
            model_name="credit",
            name="cohort",
            field=models.ForeignKey(
                blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="games.cohort"
            ),
        ),
        migrations.AddField(
            model_name="pool",
            name="cohort",
            field=models.ForeignKey(
                blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="games.cohort"
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="cohort",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="submissions",
                to="games.cohort",
            ),
        ),
        migrations.AddConstraint(
            model_name="credit",
            constraint=models.UniqueConstraint(
                condition=models.Q(("cohort", None)), fields=("level", "player"), name="one_credit"
            ),
        ),
        migrations.AddConstraint(
            model_name="credit",
            constraint=models.UniqueConstraint(fields=("level", "player", "cohort"), name="one_credit_a_cohort"),
        ),
        migrations.AddConstraint(
            model_name="pool",
            constraint=models.UniqueConstraint(fields=("level", "player", "cohort"), name="one_pool_a_member"),
        ),
        migrations.AddConstraint(
            model_name="pool",
            constraint=models.UniqueConstraint(
                condition=models.Q(("cohort", None)), fields=("level", "player"), name="one_pool_a_player"
            ),
        ),
        migrations.AddConstraint(
            model_name="pool",
            constraint=models.UniqueConstraint(
                condition=models.Q(("player", None)), fields=("level", "cohort"), name="one_pool_a_cohort"
            ),
        ),
        migrations.AddConstraint(
            model_name="pool",
            constraint=models.UniqueConstraint(
                condition=models.Q(("cohort", None), ("player", None)), fields=("level",), name="one_shared_pool"
            ),
        ),
        migrations.AddField(
            model_name="member",
            name="cohort",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="members", to="games.cohort"
            ),
        ),
        migrations.AddField(
            model_name="member",
            name="player",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="memberships",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="payout",
            name="cohort",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="payouts", to="games.cohort"
            ),
        ),
        migrations.AddField(
            model_name="visit",
            name="level",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="games.level"),
        ),
        migrations.AddField(
            model_name="visit",
            name="member",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="visits", to="games.member"
            ),
        ),
        migrations.AddField(
            model_name="wage",
            name="level",
            field=models.ForeignKey(
                blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="games.level"
            ),
        ),
        migrations.AddField(
            model_name="wage",
            name="member",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="wages", to="games.member"
            ),
        ),
        migrations.AddField(
            model_name="wage",
            name="payout",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="wages", to="games.payout"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("cohort", "level"), name="one_assignment"),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(fields=("cohort", "player"), name="one_place_a_player"),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_key", ""), _negated=True),
                fields=("cohort", "external_key"),
                name="one_place_an_external_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="payout",
            constraint=models.UniqueConstraint(fields=("cohort", "number"), name="one_payout"),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(fields=["member", "level", "at"], name="visits"),
        ),
    ]
