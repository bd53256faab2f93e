from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("games", "0007_recovery_and_webhooks")]

    operations = [migrations.AddField("upload", "headers", models.JSONField(default=dict))]
