"""Rate limits on what leaves no record of its own: registering, signing in and previewing."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from config.environment import Rate
from games.models import Allowance
from games.services.errors import OverLimit


def spend(action: str, client: str, rate: Rate) -> str:
    """Use one of the client's allowance, and return its key. `action` is a plural noun, for the refusal."""
    key = hashlib.sha256(f"{action} {client}".encode()).hexdigest()
    now = timezone.now()
    if Allowance.objects.filter(key=key, renews_at__gt=now, used__lt=rate.count).update(used=F("used") + 1):
        return key
    with transaction.atomic():
        allowance, _ = Allowance.objects.select_for_update().get_or_create(key=key, defaults={"renews_at": now})
        if allowance.renews_at <= now:
            allowance.used, allowance.renews_at = 0, now + timedelta(seconds=rate.seconds)
        if allowance.used >= rate.count:
            wait = math.ceil((allowance.renews_at - now).total_seconds())
            raise OverLimit(f"The limit on {action} is {rate}. Try again in {wait} seconds.", wait)
        allowance.used += 1
        allowance.save()
    return key


@contextmanager
def spending(action: str, client: str, rate: Rate, *clients_faults: type[Exception]) -> Iterator[None]:
    """Spend, and give it back if the block fails through a fault of ours."""
    key = spend(action, client, rate)
    try:
        yield
    except clients_faults:
        raise
    except Exception:
        Allowance.objects.filter(key=key, used__gt=0).update(used=F("used") - 1)
        raise


def forget_expired() -> None:
    expired = Allowance.objects.filter(renews_at__lt=timezone.now() - timedelta(hours=1))
    if expired.exists():
        expired.delete()
