from celery.exceptions import SoftTimeLimitExceeded
from django.apps import AppConfig
from django.conf import settings
from django.db.backends.signals import connection_created

from scoring.errors import INTERRUPTIONS
from scoring.limits import LIMITS


class GamesConfig(AppConfig):
    name = "games"
    verbose_name = "Loopwright"

    def ready(self) -> None:
        from games import signals  # noqa: F401
        from games.services.work import locks

        connection_created.connect(locks.end_session_with_machine)
        INTERRUPTIONS.add(SoftTimeLimitExceeded)
        for name, value in settings.ENGINE_LIMITS.items():
            setattr(LIMITS, name, value)
