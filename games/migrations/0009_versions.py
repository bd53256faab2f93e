import json
import zlib
from pathlib import PurePosixPath
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def place_levels(apps: Any, _: Any) -> None:
    """A release kept a level's file only in its origin, and its function only in its engine's data."""
    levels, data = apps.get_model("games", "Level").objects, apps.get_model("games", "LevelData").objects
    for pk, origin, kind, uploaded in levels.values_list("pk", "origin", "kind", "upload__name"):
        file = PurePosixPath(origin.rpartition("#")[0])
        fields = {"root": str(file.parent), "path": file.name} if file.is_absolute() else {"path": uploaded or ""}
        sampled = data.filter(level=pk).values_list("sampled", flat=True).first() if kind == "program" else None
        if sampled:
            program = json.loads(zlib.decompress(sampled))["program"] or {}
            fields |= {"function": program.get("function", ""), "path": fields["path"] or program.get("file", "")}
        levels.filter(pk=pk).update(**fields)
    # Nothing tells whether these were ever published, and a release showed none of them.
    levels.filter(state="retired", submissions=None).update(retired_as_draft=True)


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0008_upload_headers"),
    ]

    operations = [
        migrations.AddField(
            model_name="award",
            name="version",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="level",
            name="current",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="old_versions",
                to="games.level",
            ),
        ),
        migrations.AddField(
            model_name="level",
            name="function",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="level",
            name="path",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="level",
            name="retired_as_draft",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="level",
            name="root",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="level",
            name="unrated",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="level",
            name="version",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="leveldata",
            name="file_text",
            field=models.BinaryField(default=b""),
        ),
        migrations.AddField(
            model_name="submission",
            name="offsets",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="submission",
            name="replay_of",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="games.submission",
            ),
        ),
        migrations.AddField(
            model_name="upload",
            name="outcomes",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.CreateModel(
            name="Replacement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("proposed", "Proposed"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("discarded", "Discarded"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("confirmed", models.BooleanField(default=False)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("forecast", models.JSONField(blank=True, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("digest", models.CharField(max_length=64)),
                ("level_fields", models.JSONField()),
                ("source", models.TextField(blank=True)),
                ("file_text", models.BinaryField(default=b"")),
                ("sampled", models.BinaryField()),
                ("puzzle", models.BinaryField(default=b"")),
                (
                    "level",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="replacements", to="games.level"
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="replacements",
                        to="games.upload",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RunPython(place_levels, migrations.RunPython.noop),
    ]
