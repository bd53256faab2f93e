"""The real service in its own processes, for tests and benchmarks.

with Service(tmp_path) as service:
    service.manage("import_levels", path)
    ada = service.register("ada")
    ada.verdict(ada.submit("cubes", "k >= 0"))
"""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import requests

MANAGE = Path(__file__).resolve().parents[2] / "manage.py"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(probe, seconds=60, what="the condition", every=0.02):
    """The first truthy value that `probe` gives."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(every)
    return value


def running():
    """{pid: (parent, session, command line)} of every live process. Linux only."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, parent, _, session = (folder / "stat").read_text().rpartition(")")[2].split()[:4]
            if state != "Z":
                command = (folder / "cmdline").read_bytes().replace(b"\0", b" ").decode(errors="replace")
                found[int(folder.name)] = int(parent), int(session), command
    return found


class Service:
    """`serve` on a free port, with its data in `folder`. Keywords are environment variables.

    There is no level pack unless LOOPWRIGHT_PACK names one; None gives a variable its default.
    """

    def __init__(self, folder, command=(sys.executable, MANAGE), **variables):
        self.folder, self.command = Path(folder), [*map(str, command)]
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log_path = self.folder / "serve.log"
        ours = ("LOOPWRIGHT_", "DJANGO_", "DATABASE_URL", "REDIS_URL")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        chosen = {"LOOPWRIGHT_DATA": self.folder / "data", "LOOPWRIGHT_PACK": "none"} | variables
        self.environment = inherited | {name: str(value) for name, value in chosen.items() if value is not None}
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, kind, *_):
        self.stop()
        if kind:
            print(self.log())

    def start(self, seconds=120):
        """Returns once /healthz is 200. It may be called again after `stop` or `kill`."""
        self.process = self._spawn([*self.command, "serve", "--port", str(self.port)], self.environment)
        try:
            wait_until(self._healthy, seconds, "/healthz", every=0.1)
        except BaseException:
            self.kill()
            print(self.log())
            raise
        return self

    def _spawn(self, command, environment):
        with self.log_path.open("a") as log:
            output = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return subprocess.Popen(command, env=environment, cwd=self.folder, start_new_session=True, **output)

    def _healthy(self):
        assert self.process.poll() is None, "serve has ended"
        return self.answers()

    def answers(self):
        with suppress(requests.RequestException):
            return session().get(f"{self.url}/healthz", timeout=5).status_code == 200

    def stop(self):
        if self.process:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(15)
            self.kill()

    def kill(self):
        """SIGKILL all of it at once."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def pids(self):
        """Every live process that `serve` started, and itself."""
        return [pid for pid, (_, leader, _) in running().items() if leader == self.process.pid]

    def workers(self, queue="live"):
        """The prefork children that run the tasks of "live" or "background"."""
        ours = self.pids()
        processes = {pid: each for pid, each in running().items() if pid in ours}
        on_queue = {pid for pid, (_, _, command) in processes.items() if f"--queues {queue}" in command}
        return [pid for pid in on_queue if processes[pid][0] in on_queue]

    def log(self):
        return self.log_path.read_text()

    def manage(self, *arguments, check=True, **variables):
        """Run a command on the same data. The service need not be running."""
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self.environment | variables,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def create_admin(self, name, password):
        self.manage(
            "createsuperuser", "--noinput", "--username", name, "--email", "", DJANGO_SUPERUSER_PASSWORD=password
        )

    def visitor(self, token=None):
        return Visitor(self.url, token)

    def register(self, name, **body):
        response = self.visitor().post("players/", name=name, **body)
        assert response.status_code == 201, response.text
        return self.visitor(response.json()["token"])


def session():
    http = requests.Session()
    # Loopback must not go through a proxy that the environment names.
    http.trust_env = False
    return http


class Visitor:
    """The API over HTTP as one player, or as nobody. Paths are under /api/v1/."""

    def __init__(self, url, token=None):
        self.api, self.token, self.http = f"{url}/api/v1/", token, session()
        # A kept connection would race with the server closing it.
        self.http.headers["Connection"] = "close"
        if token:
            self.http.headers["Authorization"] = f"Token {token}"

    def get(self, path, **query):
        return self.http.get(self.api + path, params=query, timeout=60)

    def post(self, path, headers=None, **body):
        return self.http.post(self.api + path, json=body, headers=headers, timeout=60)

    def submit(self, slug, text, **body):
        response = self.post(f"levels/{slug}/assertions/", text=text, **body)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def verdict(self, submitted, seconds=60):
        """The assertion, once it is scored."""

        def scored():
            assertion = self.get(f"assertions/{submitted}/").json()
            return assertion if assertion.get("status") == "scored" else None

        return wait_until(scored, seconds, f"a verdict on assertion {submitted}")

    def play(self, slug, text, **body):
        return self.verdict(self.submit(slug, text, **body))
