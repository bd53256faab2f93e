import os

from celery import Celery
from celery.signals import beat_init

from config import heartbeat

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
# Django's checks would load every view into every worker.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("loopwright", include=["games.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.steps["consumer"].add(heartbeat.Heartbeat)
beat_init.connect(heartbeat.touch_on_each_message)
