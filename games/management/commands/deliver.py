import logging
import signal
import time
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection

from config import heartbeat
from games.management.stored import DatabaseCommand
from games.services.work import courier

log = logging.getLogger(__name__)


class Command(DatabaseCommand):
    help = "Run the courier, which delivers webhooks and mail, until Ctrl-C. `serve` does this itself."

    def handle(self, *args: Any, **options: Any) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        running = courier.Courier()
        while True:
            try:
                running.look()
                heartbeat.touch()
            except DatabaseError as error:
                log.warning("The database is not answering: %s", error)
                connection.close()
            time.sleep(courier.LOOK_SECONDS)
