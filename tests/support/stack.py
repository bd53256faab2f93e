"""The services of docker/compose.yaml, with its commands and its environment, outside containers."""

import os
import secrets
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import yaml

from tests.support.launcher import MANAGE, Service, running, wait_until
from tests.support.tools import need

COMPOSE = MANAGE.parent / "docker" / "compose.yaml"
RUNNING = ("web", "worker", "background", "beat", "courier")
SECRETS = {"POSTGRES_PASSWORD": secrets.token_urlsafe(), "LOOPWRIGHT_SECRET_KEY": secrets.token_urlsafe(50)}
PLAIN_HTTP = {"LOOPWRIGHT_HTTPS": "off", "LOOPWRIGHT_PROXIES": "0"}


def compose_config(variables):
    command = [need("docker-compose"), "--file", COMPOSE, "--env-file", COMPOSE.with_name("env.example"), "config"]
    environment = {"PATH": os.environ["PATH"]} | variables
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def compose_services(variables):
    done = compose_config(SECRETS | variables)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


class Stack(Service):
    """`dotenv` stands for the .env file. Only addresses and paths differ from what the containers are given."""

    def __init__(self, folder, database_url, redis_url, dotenv=PLAIN_HTTP, **variables):
        self.services = compose_services(dotenv)
        addresses = {"DATABASE_URL": database_url, "REDIS_URL": redis_url}
        super().__init__(folder, **self.services["web"]["environment"] | addresses | variables)
        self.environment["GUNICORN_CMD_ARGS"] = f"--bind 127.0.0.1:{self.port}"
        self.environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.environment["PYTHONPATH"] = str(MANAGE.parent)
        self.processes = {}

    def start(self, seconds=120):
        program, *arguments = shlex.split(self.services["setup"]["command"])
        assert program == "loopwright"
        self.manage(*arguments)
        try:
            for name in RUNNING:
                self.launch(name)
            wait_until(self._healthy, seconds, "/healthz", every=0.1)
            wait_until(lambda: self.workers() and self.workers("background"), seconds, "workers", every=0.1)
        except BaseException:
            self.kill()
            print(self.log())
            raise
        return self

    def launch(self, name):
        program, *arguments = shlex.split(self.services[name]["command"])
        command = self.command if program == "loopwright" else [program]
        self.processes[name] = self._spawn([*command, *arguments], self._environment_of(name))

    def _environment_of(self, name):
        return self.environment | {"LOOPWRIGHT_HEARTBEAT": str(self.folder / f"{name}.heartbeat")}

    def passes_health_check(self, name):
        kind, *words = self.services[name]["healthcheck"]["test"]
        words = [word.replace("$$", "$").replace(":8000/", f":{self.port}/") for word in words]
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        environment = self._environment_of(name) | {"no_proxy": "127.0.0.1"}
        return subprocess.run(command, env=environment, capture_output=True).returncode == 0

    def _healthy(self):
        assert all(process.poll() is None for process in self.processes.values()), "a service has ended"
        return self.answers()

    def stop(self):
        self.kill()

    def kill(self, *names):
        """SIGKILL these services, or all of them, with their children."""
        for name in names or list(self.processes):
            process = self.processes.pop(name)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def pids(self, *names):
        leaders = {self.processes[name].pid for name in names or self.processes}
        return [pid for pid, (_, leader, _) in running().items() if leader in leaders]
