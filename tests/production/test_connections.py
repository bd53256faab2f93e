"""What the service asks of PostgreSQL, Redis and Celery where their defaults would not do."""

import json
import os
import signal

import pytest

from tests.support.launcher import Service, running, wait_until
from tests.support.servers import TlsRedis
from tests.support.stored_data import restore

KEEPALIVES = """
import json
from django.db import connection
connection.ensure_connection()
connection.close()
with connection.cursor() as cursor:
    cursor.execute("SELECT name, setting::int FROM pg_settings WHERE name LIKE 'tcp%'")
    print(json.dumps(dict(cursor.fetchall())))
"""
EACH_USE_OF_REDIS = """
from django.core.cache import cache
from config.celery import app
for use in (
    lambda: app.send_task("games.tasks.sweep", retry=False),
    lambda: app.connection_for_read().connect(),
    lambda: cache.get("key"),
):
    try:
        use()
        print("connected")
    except Exception as error:
        print(error)
"""
# As on macOS, and slower than Celery's own limit.
SLOW_SPAWN = """
import sys, time
import billiard
if "--billiard-fork" in sys.orig_argv:
    time.sleep(4.5)
elif "celery" in sys.orig_argv:
    billiard.set_start_method("spawn")
"""


def printed(service, code):
    return service.manage("shell", "--no-imports", "--command", code).stdout


def test_the_server_gives_up_on_a_silent_machine_in_a_minute(tmp_path, postgres):
    server = json.loads(printed(Service(tmp_path, DATABASE_URL=postgres.url()), KEEPALIVES))
    assert server["tcp_keepalives_idle"] + server["tcp_keepalives_interval"] * server["tcp_keepalives_count"] == 60
    assert server["tcp_user_timeout"] == 60_000


@pytest.mark.parametrize(
    ("certified", "trusted_by", "outcome"),
    [
        ("127.0.0.1", None, "self-signed certificate"),
        ("127.0.0.1", "the system", "connected"),
        ("127.0.0.1", "the URL", "connected"),
        ("127.0.0.2", "the system", "IP address mismatch"),
        ("127.0.0.2", "the URL", "IP address mismatch"),
    ],
)
def test_rediss_needs_a_trusted_certificate_for_its_own_host(tmp_path, certified, trusted_by, outcome):
    with TlsRedis(certified) as server:
        service = Service(
            tmp_path,
            REDIS_URL=server.secure_url + (f"?ssl_ca_certs={server.certificate}" if trusted_by == "the URL" else ""),
            SSL_CERT_FILE=server.certificate if trusted_by == "the system" else None,
        )
        outcomes = printed(service, EACH_USE_OF_REDIS)
    assert [outcome in each for each in outcomes.splitlines()] == [True] * 3, outcomes


def test_a_spawned_worker_that_is_slow_to_start_replaces_a_dead_one(tmp_path):
    restore(tmp_path)
    (tmp_path / "sitecustomize.py").write_text(SLOW_SPAWN)
    with Service(tmp_path, PYTHONPATH=tmp_path, LOOPWRIGHT_JUDGE_WORKERS=1) as service:
        player = service.register("cy")
        assert player.play("cubes", "k <= 5")["verdict"] == "false"
        ours, processes = service.pids(), running()
        [worker] = [
            pid
            for pid, (parent, _, command) in processes.items()
            if pid in ours and "--billiard-fork" in command and "--queues live" in processes[parent][2]
        ]
        os.kill(worker, signal.SIGKILL)
        wait_until(lambda: worker not in running())
        assert player.play("cubes", "k <= 6")["verdict"] == "false"
    assert "Timed out waiting for UP" not in service.log()
