"""What a receiver is told. Names are filled in at each try, so a player who is hidden by then is not given away."""

from django.db.models.functions import Coalesce

from games.models import Delivery, Level, Player, Webhook
from games.models.players import visible
from games.services.boards import offering as offering_boards
from games.services.levels import offering
from scoring.judging.moves import Json


def payload(delivery: Delivery) -> Json | None:
    """None if it must be withheld."""
    webhook, data = delivery.webhook, dict(delivery.data)
    named = (*data.get("players", ()), data.get("player"), data.get("previous"))
    known = _known_to(webhook, list(filter(None, named)))
    if data.get("player") is not None and data["player"] not in known:
        return None
    data |= {name: known.get(data[name]) for name in ("player", "previous") if name in data}
    if "players" in data:
        data["players"] = [known[each] for each in data["players"] if each in known]
        if data.pop("alone") and not data["players"]:
            return None
    if "level" in data:
        data["level"] = _slug(data["level"], webhook)
        if data["level"] is None:
            return None
    if "board" in data:
        boards = offering_boards.published(webhook.cohort).filter(pk=data["board"])
        data["board"] = boards.values_list("slug", flat=True).first()
        if data["board"] is None:
            return None
    data.setdefault("cohort", webhook.cohort and webhook.cohort.slug)
    return {"type": delivery.type, "timestamp": delivery.created_at.isoformat().replace("+00:00", "Z"), "data": data}


def _slug(level_id: int, webhook: Webhook) -> str | None:
    """An old version goes by its level, which has its points."""
    address = Level.objects.filter(pk=level_id).values(address=Coalesce("current", "pk"))
    return offering.published(webhook.cohort).filter(pk__in=address).values_list("slug", flat=True).first()


def _known_to(webhook: Webhook, ids: list[int]) -> dict[int, Json]:
    """Those of the players whom the public may see or, for a cohort's webhook, its members may."""
    if webhook.cohort:
        members = webhook.cohort.members.filter(visible("player__"), removed=False, player__in=ids)
        found = list(members.values_list("player", "player__username", "external_id"))
    else:
        players = Player.objects.filter(visible(), pk__in=ids)
        found = [(pk, name, "") for pk, name in players.values_list("pk", "username")]
    return {pk: {"id": pk, "name": name, "external_id": external or None} for pk, name, external in found}
