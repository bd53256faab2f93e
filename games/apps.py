from django.apps import AppConfig
from django.conf import settings

from scoring.limits import LIMITS


class GamesConfig(AppConfig):
    name = "games"
    verbose_name = "Loopwright"

    def ready(self) -> None:
        from games import signals  # noqa: F401

        for name, value in settings.ENGINE_LIMITS.items():
            setattr(LIMITS, name, value)
