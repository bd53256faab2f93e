"""Standings follow a player's visibility and a season's dates, however those are changed."""

from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from games.models import Player, Season
from games.services.ranking import seasons, standings


@receiver(post_save, sender=Player)
def player_saved(instance: Player, created: bool, raw: bool, update_fields: frozenset[str] | None, **_: Any) -> None:
    if not created and not raw and (update_fields is None or update_fields & {"hidden", "banned"}):
        standings.refresh([instance.pk])


@receiver(post_save, sender=Season)
def season_saved(instance: Season, raw: bool, **_: Any) -> None:
    if not raw:
        seasons.gather_awards(instance)
