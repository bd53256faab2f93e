"""What the desk and the API can do with webhooks, and who may."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from games.models import Delivery, Player, Webhook
from games.models.webhooks import EventType
from games.services.cohorts import admitting

KEPT = timedelta(days=30)


def manages_public(player: Player) -> bool:
    return player.is_staff and player.has_perm("games.change_webhook")


def manages_any(player: Player) -> bool:
    return manages_public(player) or admitting.managed_by(player).exists()


def webhooks_of(player: Player) -> QuerySet[Webhook]:
    theirs = Q(cohort__in=admitting.managed_by(player))
    return Webhook.objects.filter(theirs | Q(cohort=None) if manages_public(player) else theirs)


def deliveries_of(player: Player) -> QuerySet[Delivery]:
    return Delivery.objects.filter(webhook__in=webhooks_of(player))


def standing(delivery: Delivery) -> str:
    """Its state, or `held` while a frozen leaderboard keeps it waiting."""
    cohort = delivery.webhook.cohort
    frozen = cohort and cohort.frozen(delivery.created_at) and delivery.type != EventType.CLOSE
    return "held" if frozen and delivery.state == Delivery.State.WAITING else delivery.state


@transaction.atomic
def repeat(deliveries: QuerySet[Delivery]) -> int:
    """Send them again at once, with the same ids and a whole new round of tries."""
    now = timezone.now()
    Webhook.objects.filter(pk__in=deliveries.values("webhook")).update(rests_until=now)
    return deliveries.update(state=Delivery.State.WAITING, due_at=now, attempts=0)


def forget_old() -> None:
    old = Delivery.objects.filter(created_at__lt=timezone.now() - KEPT, due_at=None)
    if old.exists():
        old.delete()
