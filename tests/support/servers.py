"""PostgreSQL and Redis on free ports of the loopback address, for tests and benchmarks."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg
import redis

from tests.support.launcher import free_port, wait_until
from tests.support.tools import need


class Server:
    """It has a folder of its own, which goes when the `with` block ends."""

    def __init__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="loopwright-server-")), free_port()
        self.process = None
        self.account = {}

    def __enter__(self):
        try:
            self.create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def create(self):
        """What the folder needs before the first start."""

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command(), cwd=self.folder, stdout=log, stderr=log, **self.account)
        wait_until(self._up, 60, type(self).__name__, every=0.05)

    def _up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(psycopg.OperationalError, redis.RedisError):
            return self.answers()

    def stop(self):
        """As in a crash: nothing is saved on the way out."""
        if self.process:
            self.process.send_signal(self.CRASH)
            self.process.wait()


class Postgres(Server):
    """With PostgreSQL's own settings, unless it need not be `durable` if the machine itself fails."""

    CRASH = signal.SIGQUIT

    def __init__(self, durable=False):
        self.initdb, self.postgres, self.durable = need("initdb"), need("postgres"), durable
        super().__init__()

    def create(self):
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        options = ["--username=loopwright", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run(
            [self.initdb, *options, "data"], cwd=self.folder, check=True, capture_output=True, **self.account
        )

    def command(self):
        places = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [self.postgres, *places, *([] if self.durable else ["-F"])]

    def url(self, database="postgres"):
        return f"postgres://loopwright@127.0.0.1:{self.port}/{database}"

    def answers(self):
        return query(self.url(), "SELECT 1")

    def new_database(self):
        """The URL of an empty one."""
        name = f"game_{uuid.uuid4().hex}"
        query(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)


def query(url, sql):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


class Redis(Server):
    CRASH = signal.SIGKILL

    def __init__(self):
        self.program = need("redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        with redis.Redis.from_url(self.url, socket_timeout=5) as client:
            return client.ping()

    def flush(self):
        with redis.Redis.from_url(self.url, socket_timeout=5) as client:
            client.flushall()


class TlsRedis(Redis):
    """It signs its own certificate, for the address `certified`."""

    def __init__(self, certified="127.0.0.1"):
        self.openssl, self.certified = need("openssl"), certified
        super().__init__()
        self.certificate = self.folder / "certificate.pem"
        self.secure_url = self.url.replace("redis:", "rediss:")
        self.url = f"{self.secure_url}?ssl_cert_reqs=none"

    def create(self):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem"]
        names = ["-subj", "/CN=test", "-addext", f"subjectAltName=IP:{self.certified}"]
        command = [self.openssl, "req", "-x509", *key, *names, "-out", self.certificate]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def command(self):
        files = ["--tls-cert-file", self.certificate, "--tls-key-file", "key.pem", "--tls-auth-clients", "no"]
        return [*super().command(), "--port", "0", "--tls-port", str(self.port), *files]
