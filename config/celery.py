import os
import sys

from celery import Celery
from celery.signals import beat_init

from config import heartbeat

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
# Django's checks would load every view into every worker.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

# Celery puts the working folder first on the path, where a user's own files would shadow ours.
_path = sys.path.copy()
app = Celery("loopwright", include=["games.tasks"])
sys.path[:] = _path
app.config_from_object("django.conf:settings", namespace="CELERY")
app.steps["consumer"].add(heartbeat.Heartbeat)
beat_init.connect(heartbeat.touch_on_each_message)
