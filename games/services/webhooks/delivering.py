"""Trying deliveries until they arrive. One is marked only after its answer, so a crash repeats it and loses none."""

import json
import logging
import random
import time
from datetime import timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from games.models import Delivery, Webhook
from games.models.webhooks import EventType
from games.services.webhooks import payloads, posting
from games.services.work import locks

log = logging.getLogger(__name__)

HOUR = 3600
# Seconds from each failure to the next try: about three days in all.
BACK_OFF = (5, 30, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR)
# No answer, or one of these, speaks of the receiver and not of the event, so the whole webhook rests.
STRAINED = (None, 429, 502, 503, 504)
REST_SECONDS = 5
GONE = 410
# After this a webhook lets others have its thread.
TURN_SECONDS = 5


def _held() -> Q:
    """What has happened since a cohort's leaderboard froze waits for the thaw, or its points would give it away."""
    return Q(webhook__cohort__freezes_at__lte=F("created_at")) & ~Q(type=EventType.CLOSE)


def _due() -> QuerySet[Delivery]:
    now = timezone.now()
    return Delivery.objects.filter(due_at__lte=now, webhook__active=True, webhook__rests_until__lte=now).exclude(
        _held()
    )


def webhooks_due() -> list[int]:
    """The one that has waited longest for a turn comes first."""
    due = Webhook.objects.filter(Exists(_due().filter(webhook=OuterRef("pk"))))
    return list(due.order_by("rests_until").values_list("pk", flat=True))


def take_turn(webhook_id: int) -> None:
    """Try what is due, oldest first."""
    end = time.monotonic() + TURN_SECONDS
    with locks.hold(locks.WEBHOOK, webhook_id) as ours:
        while ours and time.monotonic() < end:
            delivery = _due().filter(webhook=webhook_id).select_related("webhook__cohort").order_by("pk").first()
            if delivery is None:
                break
            _try(delivery)
    now = timezone.now()
    Webhook.objects.filter(pk=webhook_id, rests_until__lt=now).update(rests_until=now)


def _try(delivery: Delivery) -> None:
    stored, webhook = Delivery.objects.filter(pk=delivery.pk), delivery.webhook
    payload = payloads.payload(delivery)
    if payload is None:
        stored.update(state=Delivery.State.WITHHELD, due_at=None)
        return
    reply = posting.post(webhook.url, webhook.secret, delivery.event, json.dumps(payload).encode())
    now, own = timezone.now(), Webhook.objects.filter(pk=webhook.pk)
    tried = {"attempts": delivery.attempts + 1, "answer": reply.words[:300], "due_at": None}
    if reply.status and 200 <= reply.status < 300:
        stored.update(**tried, state=Delivery.State.DELIVERED)
        own.update(delivered_at=now)
    elif reply.status == GONE or delivery.attempts >= len(BACK_OFF):
        stored.update(**tried, state=Delivery.State.FAILED)
        if reply.status == GONE or (webhook.delivered_at or webhook.created_at) <= delivery.created_at:
            own.update(active=False)
            log.warning("webhook=%d is switched off: %s", webhook.pk, reply.words)
    else:
        asked = min(reply.retry_after, HOUR)
        wait = max(BACK_OFF[delivery.attempts] * random.uniform(1, 1.2), asked)
        stored.update(**tried | {"due_at": now + timedelta(seconds=wait)})
        if reply.status in STRAINED:
            own.update(rests_until=now + timedelta(seconds=max(REST_SECONDS, asked)))
