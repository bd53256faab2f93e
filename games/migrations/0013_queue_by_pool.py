import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0012_restoring_and_previews"),
    ]

    operations = [
        migrations.AlterField(
            model_name="submission",
            name="pool",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="submissions", to="games.pool"
            ),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(fields=["pool", "status", "id"], name="queued_in_pool"),
        ),
    ]
