"""A receiver of webhooks on loopback, and a network on which nothing else can be reached."""

import json
import socket
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address, ip_network
from threading import Event, Thread
from typing import NamedTuple

import pytest


class Received(NamedTuple):
    headers: dict
    body: bytes

    @property
    def id(self):
        return self.headers["webhook-id"]

    @property
    def payload(self):
        return json.loads(self.body)


class Receiver(ThreadingHTTPServer):
    """It answers with each of `answers` in turn, a status and headers, and then with 204. `flowing` gates them."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.received, self.answers, self.flowing = [], [], Event()
        self.flowing.set()

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.flowing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A sender that was killed, or gave up, has hung up."""

    def data(self, kind):
        return [each.payload["data"] for each in self.received if each.payload["type"] == kind]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) < length:
            return
        self.server.received.append(Received({name.lower(): value for name, value in self.headers.items()}, body))
        self.server.flowing.wait()
        status, headers = self.server.answers.pop(0) if self.server.answers else (204, {})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class Network:
    """`names` is all that resolves. A connection to anything but one of its receivers is kept in `stopped`."""

    def __init__(self, stack):
        self.names, self.looked_up, self.stopped, self._ours, self._stack = {}, [], [], set(), stack

    def receiver(self, **options):
        started = self._stack.enter_context(Receiver(**options))
        self._ours.add(started.server_address)
        return started

    def resolve(self, host, port, *_, **__):
        self.looked_up.append(host)
        try:
            found = self.names.get(host) or [str(ip_address(host))]
        except ValueError:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known") from None
        return [
            (socket.AF_INET6 if ":" in each else socket.AF_INET, socket.SOCK_STREAM, 6, "", (each, port or 0))
            for each in found
        ]

    def guarded(self, connect):
        def guarded_connect(sock, address):
            if address not in self._ours:
                self.stopped.append(address)
                raise ConnectionRefusedError
            return connect(sock, address)

        return guarded_connect


@pytest.fixture
def network(monkeypatch, settings):
    """With loopback allowed to webhooks."""
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with ExitStack() as stack:
        made = Network(stack)
        monkeypatch.setattr(socket, "getaddrinfo", made.resolve)
        for name in ("connect", "connect_ex"):
            monkeypatch.setattr(socket.socket, name, made.guarded(getattr(socket.socket, name)))
        yield made


@pytest.fixture
def receiver(network):
    return network.receiver()


def add_webhook(url, cohort=None, events=None):
    from games.models import Webhook
    from games.models.webhooks import EventType

    return Webhook.objects.create(url=url, cohort=cohort, events=events or EventType.values)


def deliver():
    """Do what the courier would, until nothing is due."""
    from games.services.webhooks import delivering

    while due := delivering.webhooks_due():
        delivering.take_turn(due[0])
