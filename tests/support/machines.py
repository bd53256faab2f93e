"""Outside machines for tests: small commands, and a chat endpoint on loopback."""

import json
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scoring.detectors.outside.machines import read_machines
from scoring.detectors.registry import DETECTORS

TRIANGLE = """
void triangle(int n) {
    assume(n >= 0);
    int i = 0, s = 0;
    while (i < n) { i++; s += i; }
    assert(2*s == n*n + n);
}
"""
SUM = "2 * s == i * i + i"


def machines_file(folder, name="mine", **table):
    path = folder / "machines.toml"
    path.write_text(f"[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items()))
    return path


def install(monkeypatch, folder, **table):
    """Registers the machine `mine` for one test."""
    monkeypatch.setitem(DETECTORS, "mine", read_machines(machines_file(folder, **table))["mine"])


def python(code):
    return [sys.executable, "-S", "-c", f"import json, os, subprocess, sys, time\n{code}"]


def completion(content):
    return 200, {}, json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]})


@contextmanager
def chat_server(*answers):
    """Gives the answers in turn: a reply's text, or (status, headers, body). A body may be an iterator of texts."""
    waiting = [each if isinstance(each, tuple) else completion(each) for each in answers]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append({"path": self.path, "headers": self.headers, **asked})
            status, headers, body = waiting.pop(0)
            self.send_response(status)
            for name, value in ({"Content-Type": "application/json"} | headers).items():
                self.send_header(name, value)
            with suppress(ConnectionError):
                self.end_headers()
                for part in [body] if isinstance(body, str) else body:
                    self.wfile.write(part.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()
