"""What follows a change to a player, a season or the schema, however it was made."""

from typing import Any

from django.apps import AppConfig
from django.contrib.auth.management import create_permissions
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models.signals import post_migrate, post_save
from django.dispatch import receiver

from games.models import Player, Season
from games.services.ranking import seasons, standings


@receiver(post_save, sender=Player)
def player_saved(instance: Player, created: bool, raw: bool, update_fields: frozenset[str] | None, **_: Any) -> None:
    if not created and not raw and (update_fields is None or update_fields & {"hidden", "banned"}):
        standings.refresh([instance.pk])


@receiver(post_save, sender=Player)
def password_reset(instance: Player, created: bool, **_: Any) -> None:
    """As at the desk or by `changepassword`. Whoever had the old password may have made tokens and a recovery code."""
    if not created and instance.password_is_new:
        instance.tokens.all().delete()
        Player.objects.filter(pk=instance.pk).update(recovery_digest="")


@receiver(post_save, sender=Season)
def season_saved(instance: Season, raw: bool, **_: Any) -> None:
    if not raw:
        seasons.gather_awards(instance)


@receiver(post_migrate)
def migrated(sender: AppConfig, using: str, **_: Any) -> None:
    # Commands that need no database do not load the services.
    from games.services.cohorts import arranging
    from games.services.play import reviewing

    ours = (sender.label, using) == ("games", DEFAULT_DB_ALIAS)
    if ours and {"auth_group", "games_player"} <= set(connection.introspection.table_names()):
        # Django makes the permissions on this same signal, but later.
        create_permissions(sender, verbosity=0)
        reviewing.reviewers()
        arranging.teachers()
