"""Rate limits on what leaves no record of its own: registering, signing in and previewing."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from config.environment import Rate
from games.models import Allowance
from games.services.errors import Conflict, Forbidden, OverLimit
from scoring.errors import InvalidAssertion
from scoring.limits import LIMITS


def spend(action: str, client: str, rate: Rate, amount: int = 1) -> str:
    """Use some of the client's allowance, and return its key. `action` is a plural noun, for the refusal."""
    key = hashlib.sha256(f"{action} {client}".encode()).hexdigest()
    now = timezone.now()
    enough = Allowance.objects.filter(key=key, renews_at__gt=now, used__lte=rate.count - amount)
    if enough.update(used=F("used") + amount):
        return key
    with transaction.atomic():
        allowance, _ = Allowance.objects.select_for_update().get_or_create(key=key, defaults={"renews_at": now})
        if allowance.renews_at <= now:
            allowance.used, allowance.renews_at = 0, now + timedelta(seconds=rate.seconds)
        if allowance.used + amount > rate.count:
            wait = math.ceil((allowance.renews_at - now).total_seconds())
            raise OverLimit(f"The limit on {action} is {rate}. Try again in {wait} seconds.", wait)
        allowance.used += amount
        allowance.save()
    return key


@contextmanager
def spending(action: str, client: str, rate: Rate, *clients_faults: type[Exception], amount: int = 1) -> Iterator[None]:
    """Spend, and give it back if the block fails through a fault of ours."""
    key = spend(action, client, rate, amount)
    try:
        yield
    except clients_faults:
        raise
    except Exception:
        Allowance.objects.filter(key=key, used__gte=amount).update(used=F("used") - amount)
        raise


def reading(text: str, client: str) -> AbstractContextManager[None]:
    """Pay by its length before an assertion is parsed, since the longest takes a web process seconds.

    A short one is free, and so is one past the limit, which is refused unread.
    """
    size = len(text.encode(errors="replace"))
    if not 1024 < size <= LIMITS.assertion_bytes:
        return nullcontext()
    rate, faults = settings.LONG_TEXT_RATE, (InvalidAssertion, OverLimit, Conflict, Forbidden)
    return spending("KiB of long assertions", client, rate, *faults, amount=min(size // 1024, rate.count))


def forget_expired() -> None:
    expired = Allowance.objects.filter(renews_at__lt=timezone.now() - timedelta(hours=1))
    if expired.exists():
        expired.delete()
