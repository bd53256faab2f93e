from pathlib import Path

from django.apps import AppConfig
from django.conf import settings
from django.db.backends.signals import connection_created

from scoring.errors import Refusal
from scoring.limits import LIMITS


class GamesConfig(AppConfig):
    name = "games"
    verbose_name = "Loopwright"

    def ready(self) -> None:
        # This comes first, since filters and the API's schema list the detectors as they are imported.
        if settings.MACHINES_FILE:
            # These load every machine, which a command such as `audit` can do without.
            from scoring.detectors.outside.machines import read_machines
            from scoring.detectors.registry import DETECTORS

            try:
                DETECTORS.update(read_machines(Path(settings.MACHINES_FILE).expanduser()))
            except Refusal as refusal:
                raise SystemExit(f"LOOPWRIGHT_MACHINES: {refusal}") from None

        from games import signals  # noqa: F401
        from games.services.work import locks

        connection_created.connect(locks.end_session_with_machine)
        for name, value in settings.ENGINE_LIMITS.items():
            setattr(LIMITS, name, value)
