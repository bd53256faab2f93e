"""Accounts, their tokens and their recovery codes."""

import hashlib
import secrets
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.hashers import make_password
from django.db import IntegrityError, transaction
from django.utils.crypto import get_random_string

from games.models import Player, Token
from games.models.players import name_key
from games.services.errors import Conflict
from games.services.play import hot_queries

# With none of 0, 1, I, L, O and U, which are misread on paper. 25 of these are over 120 bits.
CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"


def digest(token: str) -> str:
    # A token is 256 random bits, so a fast hash is enough.
    return hashlib.sha256(token.encode()).hexdigest()


@contextmanager
def _claiming(name: str) -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise Conflict(f'The name "{name}" is taken. Choose another.') from None


def register(name: str, password: str | None = None) -> tuple[Player, str]:
    """A new player and their first token. With no password they are a guest."""
    player = Player(username=name, password=make_password(password))
    with _claiming(name):
        player.save()
        return player, issue_token(player)


def rename(player: Player, name: str) -> None:
    player.username = name
    with _claiming(name):
        player.save(update_fields=["username", "name_key"])


def sign_in(name: str, password: str) -> Player | None:
    player = Player.objects.filter(name_key=name_key(name)).first()
    if player is None:
        # Take as long as a wrong password does, so that timing does not reveal a hidden player.
        make_password(password)
        return None
    return player if player.check_password(password) else None


@transaction.atomic
def set_password(player: Player, password: str, *, keep: Token | None = None) -> str:
    """Gives the new recovery code. The old code and every token but `keep` are revoked."""
    player.password = make_password(password)
    player.save(update_fields=["password"])
    revoke_tokens(player, keep=keep)
    return issue_code(player)


def issue_code(player: Player) -> str:
    """A recovery code, in place of any earlier one."""
    code = "-".join(textwrap.wrap(get_random_string(25, CODE_LETTERS), 5))
    player.recovery_digest = code_digest(code)
    player.save(update_fields=["recovery_digest"])
    return code


def code_digest(code: str) -> str:
    """The same whatever the case, spaces and dashes that it was typed with."""
    return digest("".join(filter(str.isalnum, name_key(code))))


def issue_token(player: Player) -> str:
    token = secrets.token_hex(32)
    Token.objects.create(player=player, digest=digest(token))
    return token


def find_token(token: str) -> Token | None:
    found = hot_queries.token_holder(digest(token))
    return Token(pk=found[1], player=found[0]) if found else None


def revoke_tokens(player: Player, *, keep: Token | None = None) -> None:
    player.tokens.exclude(pk=keep.pk if keep else 0).delete()
