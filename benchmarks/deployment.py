"""The compose file's services on a new PostgreSQL and Redis, with this process's Django on the same database."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import django
from django.core.management import call_command
from django.db import connections

from benchmarks.load import Meter
from tests.support.launcher import running
from tests.support.servers import Postgres, Redis
from tests.support.stack import RUNNING, Stack


@dataclass(frozen=True)
class Deployment:
    stack: Stack
    postgres: Postgres
    redis: Redis

    def meter(self) -> Meter:
        services = {name: partial(self.stack.pids, name) for name in RUNNING}
        servers = {"postgres": self._postgres_pids, "redis": lambda: [self.redis.process.pid]}
        return Meter(services | servers | {"sender": lambda: [os.getpid()]})

    def _postgres_pids(self) -> list[int]:
        return [pid for pid, (parent, _, _) in running().items() if self.postgres.process.pid in (pid, parent)]


@contextmanager
def deployment() -> Iterator[Deployment]:
    """Migrated, and not yet started. Models may be imported inside the block."""
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as postgres, Redis() as redis:
        stack = Stack(folder, postgres.new_database(), redis.url)
        os.environ.update(stack.environment, DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        try:
            yield Deployment(stack, postgres, redis)
        finally:
            connections.close_all()
