import errno
import logging
import signal
import socket
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import Error as DatabaseError
from django.db import close_old_connections

from games.management.commands import load_pack
from games.management.supervisor import Supervisor
from games.models import Player
from games.services.levels import offering
from games.services.work import courier
from games.services.work.sweep import sweep

log = logging.getLogger(__name__)

TICK_SECONDS = 0.1


class Command(load_pack.Command):
    help = "Migrate, load the level pack, and run the web server, the workers and the sweep until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = options["host"], options["port"]
        with _listen(host, port) as listener:
            super().handle()
            supervisor = Supervisor(_processes(listener.fileno()), {"web": [listener.fileno()]})
            shown_host = f"[{host}]" if ":" in host else host
            try:
                self._run(supervisor, f"http://{shown_host}:{listener.getsockname()[1]}/")
            finally:
                supervisor.stop()

    def _run(self, supervisor: Supervisor, address: str) -> None:
        signals: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, frame: signals.append(received))
        announced, next_sweep = False, 0.0
        while not signals:
            supervisor.keep_running()
            try:
                if time.monotonic() >= next_sweep:
                    next_sweep = time.monotonic() + settings.SWEEP_SECONDS
                    close_old_connections()
                    sweep()
                    # Most installations never send anything, and are spared the process.
                    if courier.waits():
                        supervisor.add("courier", ["django", "deliver"])
                if not announced and not offering.starting_up():
                    self._announce(address)
                    announced = True
            except DatabaseError as error:
                log.warning("The database is not answering: %s", error)
            time.sleep(TICK_SECONDS)

    def _announce(self, address: str) -> None:
        self.stdout.write(f"Loopwright is at {address} and its API at {address}api/v1/docs/. Ctrl-C stops it.")
        if not Player.objects.filter(is_superuser=True).exists():
            program = Path(sys.argv[0])
            command = f"{sys.executable} {program}" if program.suffix == ".py" else program.name
            self.stdout.write(f"To create an admin for {address}admin/, run: {command} createsuperuser")
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        taken = isinstance(error, OSError) and error.errno == errno.EADDRINUSE
        cause = "the port is already in use" if taken else error
        raise CommandError(f"Cannot listen on {host}:{port}: {cause}. Choose another with --port.") from None


def _processes(listener: int) -> dict[str, list[str]]:
    worker = "celery --quiet --app config.celery worker --pool prefork --without-mingle --without-gossip"
    # Twice the threads that Compose runs, since here no proxy shields them from slow clients.
    web = "gunicorn config.wsgi --preload --threads 4 --graceful-timeout 2 --log-level warning --no-control-socket"
    commands = {
        "background": f"{worker} --without-heartbeat --queues background --hostname background --concurrency 1",
        "web": f"{web} --workers {settings.WEB_WORKERS} --bind fd://{listener}",
        "judge": f"{worker} --without-heartbeat --queues live --hostname live --concurrency {settings.JUDGE_WORKERS}",
    }
    return {name: command.split() for name, command in commands.items()}
