"""Where a webhook may lead. Whoever adds one must not reach, through us, what only we can reach."""

import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError

PRIVATE = "This address is private. The operator can allow it in LOOPWRIGHT_WEBHOOK_NETWORKS."
# All of IPv6 that is handed out to hosts. Some older ranges outside it count as global for Python.
_UNICAST = IPv6Network("2000::/3")
# Its last 32 bits are the IPv4 address to which a NAT64 gateway passes it on.
_TRANSLATED = IPv6Network("64:ff9b::/96")
# For protocols' own use, and 6to4 tunnels. Python's verdict on these depends on its version.
_SPECIAL = (IPv4Network("192.0.0.0/24"), IPv6Network("2002::/16"))


def is_allowed(address: IPv4Address | IPv6Address, networks: Iterable[IPv4Network | IPv6Network]) -> bool:
    """Whether it is one host on the public internet, or in one of the operator's networks."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _TRANSLATED):
        address = IPv4Address(address.packed[-4:])
    if any(address in each for each in networks):
        return True
    if address.is_multicast or any(address in each for each in _SPECIAL):
        return False
    return address.is_global and (address.version == 4 or address in _UNICAST)


def validate_url(url: str) -> None:
    """Refuse what is plainly wrong. A name is not looked up, since only what it means when we connect counts."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.port != 0 and url.isprintable() and " " not in url
    except ValueError:
        usable = False
    if not usable or not (host := parts.hostname):
        raise ValidationError("Give a whole address that starts with https:// or http://.")
    if parts.username is not None:
        raise ValidationError("Leave out the name and password: the signature shows who is calling.")
    loopback = f".{host.rstrip('.')}".endswith(".localhost")
    try:
        meant = [ip_address(each) for each in (("127.0.0.1", "::1") if loopback else (host,))]
    except ValueError:
        return
    if not any(is_allowed(each, settings.WEBHOOK_NETWORKS) for each in meant):
        raise ValidationError(PRIVATE)


def allowed_addresses(host: str) -> list[str]:
    """Look the host up, once. Connect to one of these and not to the name, which may mean something else by then."""
    found = dict.fromkeys(str(each[4][0]) for each in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    return [each for each in found if is_allowed(ip_address(each), settings.WEBHOOK_NETWORKS)]
