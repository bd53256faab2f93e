"""Who may read or play within a cohort, and when. To anyone else a cohort does not exist."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from games.models import Cohort, Member, Player
from games.services.errors import Forbidden, Unknown


@dataclass(frozen=True)
class Admission:
    """A player within a cohort, as a member, as one who manages it, or as both."""

    cohort: Cohort
    member: Member | None
    manages: bool

    @property
    def sees_levels(self) -> bool:
        return self.manages or self.cohort.state != "upcoming"

    @property
    def sees_frozen_board(self) -> bool:
        return self.cohort.frozen() and not self.manages


def managed_by(player: Player) -> QuerySet[Cohort]:
    """No permission opens another owner's cohort. Only a superuser has them all."""
    if not player.is_staff or player.banned:
        return Cohort.objects.none()
    return Cohort.objects.all() if player.is_superuser else player.owned_cohorts.all()


def owns_any(player: Player) -> bool:
    return managed_by(player).exists()


def managed(slug: str, player: Player) -> Cohort:
    """Raises Unknown."""
    cohort = managed_by(player).filter(slug=slug).first()
    if cohort is None:
        raise _unknown(slug)
    return cohort


def admit(slug: str, player: Player) -> Admission:
    """Raises Unknown."""
    member = Member.objects.select_related("cohort").filter(cohort__slug=slug, player=player, removed=False).first()
    own = managed_by(player).filter(slug=slug).first()
    if cohort := member.cohort if member else own:
        return Admission(cohort, member, manages=own is not None)
    raise _unknown(slug)


def _unknown(slug: str) -> Unknown:
    return Unknown(f'You have no cohort "{slug}".')


def check_window(member: Member, now: datetime) -> None:
    """Raises Forbidden."""
    state = member.state_at(now)
    if state == "upcoming":
        raise not_open(member.cohort)
    if state == "closed":
        raise Forbidden(f"{member.cohort.name} closed at {member.closes_at:%Y-%m-%d %H:%M} UTC.", "closed")


def not_open(cohort: Cohort) -> Forbidden:
    return Forbidden(f"{cohort.name} opens at {cohort.opens_at:%Y-%m-%d %H:%M} UTC.", "not_open")
