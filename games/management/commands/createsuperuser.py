from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from games.management.stored import DatabaseCommand
from games.models import Player
from games.models.players import name_key


class Command(DatabaseCommand, createsuperuser.Command):
    help = "Make an admin for the desk. It may be the first command that is run."

    def _validate_username(self, username: str, *args: Any) -> str | None:
        """Django's own check takes names that differ only in case for two."""
        if taken := Player.objects.filter(name_key=name_key(username or "")).first():
            return f'The name "{taken.username}" is taken.'
        return super()._validate_username(username, *args)  # type: ignore[misc]
