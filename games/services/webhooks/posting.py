"""One signed request, by the Standard Webhooks specification, version 1.0.0."""

import asyncio
import base64
import hmac
import ssl
import time
from functools import cache
from typing import NamedTuple

import httpx2

import scoring
from games.services.webhooks import addresses

# For all of a request, so that a receiver cannot keep one open by answering a byte at a time.
SECONDS = 15.0
CONNECT_SECONDS = 5.0


class Reply(NamedTuple):
    # None if the receiver gave no answer.
    status: int | None
    words: str
    retry_after: int = 0


def signature(secret: str, event: str, timestamp: int, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix("whsec_"))
    return "v1," + base64.b64encode(hmac.digest(key, f"{event}.{timestamp}.".encode() + body, "sha256")).decode()


def post(url: str, secret: str, event: str, body: bytes) -> Reply:
    """A redirect is not followed, and no proxy is used, so the address that was checked is the one reached."""
    timestamp = int(time.time())
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"Loopwright/{scoring.VERSION}",
        "webhook-id": event,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": signature(secret, event, timestamp, body),
    }
    try:
        target = httpx2.URL(url)
        found = addresses.allowed_addresses(target.raw_host.decode())
        if not found:
            return Reply(None, addresses.PRIVATE)
        return asyncio.run(asyncio.wait_for(_post(target, found, headers, body), SECONDS))
    except (TimeoutError, httpx2.TimeoutException):
        return Reply(None, "No answer came in time.")
    except (OSError, ValueError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        return Reply(None, f"No answer: {error}")


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


async def _post(target: httpx2.URL, found: list[str], headers: dict[str, str], body: bytes) -> Reply:
    timeout = httpx2.Timeout(None, connect=CONNECT_SECONDS)
    async with httpx2.AsyncClient(verify=_tls(), trust_env=False, timeout=timeout) as client:
        request = client.build_request(
            "POST",
            target.copy_with(host=found[0]),
            headers=headers | {"Host": target.netloc.decode()},
            content=body,
            # The certificate is still checked against the name.
            extensions={"sni_hostname": target.raw_host.decode()},
        )
        try:
            # The body is never read: it may be endless, and the desk must not show what a receiver said.
            response = await client.send(request, stream=True)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            if found[1:]:
                return await _post(target, found[1:], headers, body)
            raise
        await response.aclose()
    words = f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}"
    if response.is_redirect:
        words += ". A redirect is not followed: give the address that it leads to."
    wait = response.headers.get("Retry-After", "")
    return Reply(response.status_code, words, int(wait[:9]) if wait.isdecimal() else 0)
