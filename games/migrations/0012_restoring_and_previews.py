from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0011_boards"),
    ]

    operations = [
        migrations.AddField(
            model_name="rescoring",
            name="basis",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="decision",
            name="review",
            field=models.CharField(
                choices=[("accepted", "Accepted"), ("rejected", "Rejected"), ("restored", "Restored")], max_length=10
            ),
        ),
    ]
