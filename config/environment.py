"""Settings that take more than a look at one environment variable."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

PERIODS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600, "day": 86400}


@dataclass(frozen=True)
class Rate:
    count: int
    seconds: int

    def __str__(self) -> str:
        return f"{self.count} in {self.seconds} seconds"


def rate(variable: str, default: str) -> Rate:
    text = os.environ.get(variable, default)
    match = re.fullmatch(r"\s*(\d+)\s*/\s*([a-z]+)\s*", text.lower())
    if not match or match[2] not in PERIODS:
        raise ImproperlyConfigured(f"{variable} is {text!r}. Write a count and sec, min, hour or day, as in {default}.")
    return Rate(int(match[1]), PERIODS[match[2]])


def networks(variable: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(each) for each in os.environ.get(variable, "").replace(",", " ").split()]
    except ValueError as error:
        raise ImproperlyConfigured(f"{variable}: {error}. Write addresses or networks, as in 10.1.0.0/16.") from None


def kept_secret(folder: Path) -> str:
    """The installation's secret key, made on first use. Processes that start together agree on one."""
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()
