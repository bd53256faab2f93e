"""Sending load, and measuring the processes that take it. The sender is kept light, since it shares their cores."""

import asyncio
import json
import os
import re
import statistics
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Groups = Mapping[str, Callable[[], Iterable[int]]]


@dataclass(frozen=True)
class Reply:
    # When the request was due, by the wall clock. Any wait for a free connection counts against the service.
    due: float
    seconds: float
    status: int
    body: bytes


def request(path: str, token: str = "", body: Any = None) -> bytes:
    content = b"" if body is None else json.dumps(body).encode()
    lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", "Host: 127.0.0.1"]
    lines += [f"Authorization: Token {token}"] if token else []
    lines += ["Content-Type: application/json", f"Content-Length: {len(content)}"] if content else []
    return "\r\n".join([*lines, "", ""]).encode() + content


def send(port: int, requests: Sequence[bytes], connections: int, offsets: Sequence[float] = ()) -> list[Reply]:
    """As fast as they are answered, or each at its offset in seconds."""
    replies: dict[int, Reply] = {}
    waiting, start = iter(enumerate(requests)), time.time()

    async def client() -> None:
        writer, used = None, 0.0
        for place, message in waiting:
            due = start + offsets[place] if offsets else time.time()
            if offsets:
                await asyncio.sleep(due - time.time())
            # The server closes a connection that has been idle for two seconds.
            if writer is None or time.time() > used + 1:
                if writer:
                    writer.close()
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(message)
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            used = time.time()
            replies[place] = Reply(due, used - due, int(head[9:12]), body)
            if b"connection: close" in head:
                used = 0
        if writer:
            writer.close()

    async def crowd() -> None:
        await asyncio.gather(*(client() for _ in range(connections)))

    asyncio.run(crowd())
    return [replies[place] for place in range(len(requests))]


def percentiles(seconds: Sequence[float]) -> str:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return ", ".join(f"p{share} {1000 * cuts[share - 1]:.1f} ms" for share in (50, 95, 99))


class Meter:
    """CPU time, and the peak resident memory of any one process, for each group of processes. Linux only."""

    def __init__(self, groups: Groups) -> None:
        self._groups, self._done = groups, threading.Event()
        self._watcher = threading.Thread(target=self._watch)
        self.megabytes = dict.fromkeys(groups, 0.0)

    def __enter__(self) -> "Meter":
        self._before, self._start = self._cpu(), time.monotonic()
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds = time.monotonic() - self._start
        self.cpu = {name: used - self._before[name] for name, used in self._cpu().items()}
        self._done.set()
        self._watcher.join()
        self._note_memory()

    def _cpu(self) -> dict[str, float]:
        """A process's own time, and that of the children it has waited for."""
        ticks = {
            name: sum(sum(map(int, stat.rpartition(")")[2].split()[11:15])) for stat in _read(pids(), "stat"))
            for name, pids in self._groups.items()
        }
        return {name: count / os.sysconf("SC_CLK_TCK") for name, count in ticks.items()}

    def _watch(self) -> None:
        while not self._done.wait(5):
            self._note_memory()

    def _note_memory(self) -> None:
        for name, pids in self._groups.items():
            for kilobytes in re.findall(r"VmHWM:\s*(\d+)", "".join(_read(pids(), "status"))):
                self.megabytes[name] = max(self.megabytes[name], int(kilobytes) / 1024)


def _read(pids: Iterable[int], file: str) -> list[str]:
    texts = []
    for pid in pids:
        with suppress(OSError):
            texts.append(Path(f"/proc/{pid}/{file}").read_text())
    return texts
