"""An award belongs to the season in which its work was submitted."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q

from games.models import Award, Season
from games.services.ranking import standings


def at(moment: datetime) -> Season | None:
    return Season.objects.filter(starts_at__lte=moment).exclude(ends_at__lte=moment).order_by("starts_at").last()


@transaction.atomic
def gather_awards(season: Season) -> None:
    """Give a new or redated season the awards that fall in it, and take away those that no longer do."""
    standings.lock()
    within = Q(submitted_at__gte=season.starts_at)
    if season.ends_at:
        within &= Q(submitted_at__lt=season.ends_at)
    joining = Award.objects.filter(within).exclude(season=season)
    leaving = Award.objects.filter(season=season).exclude(within)
    players = {*joining.values_list("player", flat=True), *leaving.values_list("player", flat=True)}
    joining.update(season=season)
    leaving.update(season=None)
    standings.refresh(players)
