from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0009_versions"),
    ]

    operations = [
        migrations.AddField(
            model_name="pool",
            name="rehearsal",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
