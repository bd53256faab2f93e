from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0005_cohorts"),
    ]

    operations = [
        migrations.AddField(
            model_name="level",
            name="termination",
            field=models.CharField(
                choices=[("open", "Open"), ("proved", "Proved"), ("refuted", "Refuted"), ("none", "None")],
                default="none",
                help_text="`none` is not asked.",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="leveldata",
            name="arguments",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="pool",
            name="termination",
            field=models.CharField(
                choices=[("open", "Open"), ("proved", "Proved"), ("refuted", "Refuted"), ("none", "None")],
                default="none",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="rescoring",
            name="termination",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="submission",
            name="kind",
            field=models.CharField(
                choices=[("invariant", "Invariant"), ("decreases", "Decreases"), ("diverges", "Diverges")],
                default="invariant",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="award",
            name="kind",
            field=models.CharField(
                choices=[("impostors", "Impostors"), ("bonus", "Bonus"), ("termination", "Termination")], max_length=20
            ),
        ),
    ]
