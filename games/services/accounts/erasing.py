"""Erasing an account. The row stays, with nothing personal in it, since others' proofs rest on its assertions."""

import secrets

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.utils import timezone

from games.models import Member, Player, Rescoring
from games.models.cohorts import new_code
from games.services.cohorts.joining import spent_key
from games.services.errors import Conflict
from games.services.levels import forecasts
from games.services.ranking import standings


@transaction.atomic
def erase(player: Player) -> None:
    player = Player.objects.select_for_update(no_key=True).get(pk=player.pk)
    if player.is_staff or player.is_superuser:
        raise Conflict("A member of staff cannot be erased. A superuser must first take away their rights.")
    # In the order in which a worker takes them, so that neither waits for the other.
    player.submissions.exclude(idempotency_key="").update(idempotency_key="")
    standings.lock()
    # Saving revokes the tokens and the recovery code, and takes the player off the leaderboards.
    _blanked(player).save()
    player.owned_cohorts.clear()
    for member in player.memberships.select_related("cohort"):
        _leave(member)
    player.groups.clear()
    player.user_permissions.clear()
    player.skips.all().delete()
    _rename_in_logs(player)
    forecasts.rename_in_stored(player)


def nameless() -> Player:
    """A new player, erased from the start."""
    player = _blanked(Player())
    player.save()
    return player


def _blanked(player: Player) -> Player:
    player.username = f"erased-{secrets.token_hex(6)}"
    player.email = player.first_name = player.last_name = ""
    player.hidden, player.is_active, player.wants_link = True, False, False
    player.last_login, player.erased_at = None, timezone.now()
    player.set_unusable_password()
    return player


def _leave(member: Member) -> None:
    """A paid cohort keeps a digest of the external id, or its owner could pay one person twice."""
    member.visits.all().delete()
    member.external_key = spent_key(member.external_key) if member.cohort.pay and member.external_key else ""
    member.external_id = member.name = member.email = member.section = member.study_id = member.session_id = ""
    member.removed, member.code = True, new_code()
    member.save()


def _rename_in_logs(player: Player) -> None:
    """The desk's history and the reports of rescorings hold names as text."""
    about = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(Player), object_id=str(player.pk))
    about.update(object_repr=player.username)
    own = set(player.submissions.values_list("pk", flat=True))
    for job in Rescoring.objects.filter(board=None).only("reports").iterator(20) if own else ():
        if named := [each for report in job.reports for each in report["changes"] if each["id"] in own]:
            for each in named:
                each["player"] = player.username
            job.save(update_fields=["reports"])
