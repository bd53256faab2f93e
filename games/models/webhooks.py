import base64
import secrets

from django.db import models
from django.utils import timezone

from games.models.cohorts import Cohort


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class EventType(models.TextChoices):
    VERDICT = "assertion.judged", "a verdict, or a change to one"
    GOAL = "goal.proved", "a proved goal"
    SOLUTION = "solution.scored", "a scored solution to a board, or a change to its points"
    LEADER = "leader.changed", "a change of leader"
    CLOSE = "cohort.closed", "a closed cohort"


class Webhook(models.Model):
    """An address that is told of the events of one cohort, or else of the public game."""

    url = models.CharField("address", max_length=2000)
    cohort = models.ForeignKey(Cohort, models.CASCADE, null=True, blank=True, related_name="webhooks")
    # Values of `EventType`.
    events = models.JSONField()
    secret = models.CharField(max_length=100, default=new_secret, editable=False)
    active = models.BooleanField(default=True, help_text="While it is off, nothing is sent and no event is kept.")
    created_at = models.DateTimeField(default=timezone.now)
    delivered_at = models.DateTimeField("last delivery", null=True, blank=True, editable=False)
    # Nothing is sent before this. It is also its place in the courier's round.
    rests_until = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        # For the public game's. Owning a cohort is the leave to have its webhooks.
        default_permissions = ("change",)

    def __str__(self) -> str:
        # An address can hold a key, and this goes into logs.
        return f"webhook {self.pk}"


class Delivery(models.Model):
    """One event on its way to one webhook."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"
        # It is about a player or a level that its receiver may not know of.
        WITHHELD = "withheld"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    event = models.CharField("webhook-id", max_length=40)
    type = models.CharField(max_length=30, choices=EventType)
    # Players and levels are ids here. See `games.services.webhooks.payloads`.
    data = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    due_at = models.DateTimeField("next try", default=timezone.now, null=True, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    answer = models.CharField("last answer", max_length=300, blank=True)

    class Meta:
        verbose_name_plural = "deliveries"
        default_permissions = ()
        indexes = [models.Index(fields=["webhook", "id"], condition=models.Q(due_at__isnull=False), name="to_deliver")]

    def __str__(self) -> str:
        return f"delivery {self.pk}"
