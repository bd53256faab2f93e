"""Reading a request: its JSON, its text fields and who sent it."""

import ipaddress
import json
from collections.abc import Mapping
from functools import cache
from typing import IO, Any, TypeVar

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.db.models import QuerySet
from rest_framework import exceptions, parsers, serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from games.models import Player, Token
from games.services.accounts import players

T = TypeVar("T")


class BoundedJSONParser(parsers.BaseParser):
    """The framework would hold a subclass of its own JSON parser to Django's limit, whatever `extra_bytes` says."""

    media_type = "application/json"
    extra_bytes = 0

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping | None = None) -> Any:
        most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE + self.extra_bytes
        body = stream.read(most + 1)
        if len(body) > most:
            raise RequestDataTooBig(most)
        try:
            return json.loads(body)
        except (ValueError, RecursionError) as error:
            raise exceptions.ParseError(f"The body is not JSON: {error}") from None


class TextField(serializers.CharField):
    """A JSON string, and not a number in its place. NUL and lone surrogates are refused, as by any CharField."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Whole(serializers.IntegerField):
    """A JSON number, and not a string in its place."""

    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


def valid(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    if not isinstance(data, Mapping):
        raise exceptions.ValidationError("Send a JSON object.")
    # A plain dict, because the framework would read an empty query parameter as an absent one.
    return _reader(serializer).run_validation(dict(data.items()))


@cache
def _reader(serializer: type[serializers.Serializer]) -> serializers.Serializer:
    """One serves every request, since making it copies all its fields and `run_validation` keeps nothing."""
    return serializer()


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Player, Token] | None:
        header = request.META.get("HTTP_AUTHORIZATION")
        if not header:
            return None
        # The API page sends whatever is pasted into it, which is often the token alone.
        scheme, _, value = header.strip().rpartition(" ")
        if scheme.strip().lower() not in ("token", ""):
            raise exceptions.AuthenticationFailed('Send the header as "Authorization: Token ...".')
        token = players.find_token(value.strip())
        if token is None:
            raise exceptions.AuthenticationFailed("This token is unknown or has been revoked.")
        return admitted(token.player), token

    def authenticate_header(self, request: Request) -> str:
        return "Token"


def admitted(player: Player) -> Player:
    if player.banned or not player.is_active:
        raise exceptions.PermissionDenied("This player has been banned.", "banned")
    return player


def viewer(request: Request) -> Player | None:
    return request.user if isinstance(request.user, Player) else None


def signed_in(request: Request) -> Player:
    if not isinstance(request.user, Player):
        raise exceptions.NotAuthenticated
    return request.user


def address(request: Request) -> str:
    """The client, for rate limits. Only the entries that our own proxies added to X-Forwarded-For are believed."""
    hops = [*request.META.get("HTTP_X_FORWARDED_FOR", "").split(","), request.META.get("REMOTE_ADDR", "")]
    try:
        client = ipaddress.ip_address(hops[-1 - settings.PROXIES].strip())
    except (IndexError, ValueError):
        return hops[-1]
    if client.version == 4:
        return str(client)
    # One IPv6 customer has a whole /64 to choose from.
    return str(client.ipv4_mapped or ipaddress.ip_network((int(client), 64), strict=False))


def or_404(found: T | None, message: str) -> T:
    if found is None:
        raise exceptions.NotFound(message)
    return found


def id_by_slug(query: Mapping[str, Any], name: str, choices: QuerySet) -> int | None:
    """The record that a parameter of the query names, if the query has it."""
    if name not in query:
        return None
    found = choices.filter(slug=query[name]).values_list("pk", flat=True).first()
    return or_404(found, f'There is no {name} "{query[name]}".')
