"""Getting back in without the password: by a recovery code, or by a link in an email."""

import logging
from contextlib import suppress

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils.crypto import constant_time_compare
from django.utils.http import base36_to_int, int_to_base36

from games.models import Player
from games.models.players import name_key
from games.services.accounts import allowances, players
from games.services.errors import Conflict, OverLimit

log = logging.getLogger(__name__)


def _locked() -> QuerySet[Player]:
    """Of two requests that race with one code or link, the second finds it spent."""
    return Player.objects.select_for_update(no_key=True)


def holder_of_code(name: str, code: str) -> Player | None:
    """Call it in the transaction that sets the new password."""
    player = _locked().filter(name_key=name_key(name)).first()
    return player if player and constant_time_compare(player.recovery_digest, players.code_digest(code)) else None


def holder_of_link(key: str) -> Player | None:
    """Call it in the transaction that sets the new password, which is what makes the link stop working."""
    number, _, token = key.strip().partition("-")
    try:
        player = _locked().filter(pk=base36_to_int(number)).first()
    except ValueError:
        return None
    return player if default_token_generator.check_token(player, token) else None


def require_mail() -> None:
    if not settings.SENDS_MAIL:
        raise Conflict("This site sends no email. Use a recovery code, or ask an admin for a new password.")


def set_email(player: Player, email: str) -> None:
    if email:
        require_mail()
    Player.objects.filter(pk=player.pk).update(email=email, wants_link=False)


def ask_for_link(email: str) -> None:
    """Leave the mail to the courier, so that not even the time taken shows whether the address is known."""
    require_mail()
    with suppress(OverLimit):
        allowances.spend("emails", email.casefold(), settings.EMAIL_RATE)
        Player.objects.filter(email__iexact=email, banned=False, is_active=True).update(wants_link=True)


def awaiting_links() -> QuerySet[Player]:
    return Player.objects.filter(wants_link=True)


def send_links() -> None:
    """One mail an address, however many players gave it, and one try: whoever gets none asks again."""
    while first := awaiting_links().first():
        asking = [first, *awaiting_links().filter(email__iexact=first.email).exclude(pk=first.pk)]
        claimed = [each for each in asking if awaiting_links().filter(pk=each.pk).update(wants_link=False)]
        if links := [(each.username, _link(each)) for each in claimed if not each.guest]:
            letter = render_to_string("play/reset.txt", {"links": links})
            try:
                send_mail("A new password for Loopwright", letter, None, [first.email])
            except (OSError, ValueError) as error:
                log.error("player=%d was not sent a link for a new password: %s", first.pk, error)


def _link(player: Player) -> str:
    # After the #, the key reaches no server's log.
    return f"{settings.SITE_URL}/#/reset/{int_to_base36(player.pk)}-{default_token_generator.make_token(player)}"
