"""Getting back in without the password."""

from collections.abc import Callable

from django.conf import settings
from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from games.api.players import EntranceSerializer, EntranceView, WelcomeSerializer, let_in, new_password
from games.api.requests import TextField, address, valid
from games.models import Player
from games.services.accounts import allowances, players, recovery
from scoring.judging.moves import Json


class WaysBackSerializer(serializers.Serializer):
    by_email = serializers.BooleanField(help_text="Whether this site can send a link.")


class CodeResetSerializer(EntranceSerializer):
    name = TextField(max_length=64)
    recovery_code = TextField(max_length=100)
    password = new_password(required=True)


class LinkRequestSerializer(serializers.Serializer):
    email = serializers.EmailField(max_length=254)


class LinkResetSerializer(EntranceSerializer):
    key = TextField(max_length=100, help_text="What follows `#/reset/` in the link.")
    password = new_password(required=True)


def _reset(request: Request, find: Callable[[], Player | None], given: Json, refusal: str) -> Response:
    guessing = allowances.spending("sign-ins", address(request), settings.SIGN_IN_RATE, exceptions.APIException)
    with guessing, transaction.atomic():
        player = find()
        if player is None:
            raise exceptions.AuthenticationFailed(refusal)
        code = players.set_password(player, given["password"])
        return Response(let_in(player, given) | {"recovery_code": code})


class WaysBackView(EntranceView):
    @extend_schema(operation_id="recovery", responses=WaysBackSerializer)
    def get(self, request: Request) -> Response:
        return Response({"by_email": settings.SENDS_MAIL})


class CodeResetView(EntranceView):
    @extend_schema(operation_id="reset_by_code", request=CodeResetSerializer, responses=WelcomeSerializer)
    def post(self, request: Request) -> Response:
        """Set a new password with the recovery code. The code is spent, and every old token is revoked."""
        given = valid(CodeResetSerializer, request.data)
        return _reset(
            request,
            lambda: recovery.holder_of_code(given["name"], given["recovery_code"]),
            given,
            "The name or the recovery code is wrong.",
        )


class LinkRequestView(EntranceView):
    @extend_schema(operation_id="ask_for_link", request=LinkRequestSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Have a link sent to each player who gave this address. The answer is the same if there is none."""
        email = valid(LinkRequestSerializer, request.data)["email"]
        allowances.spend("sign-ins", address(request), settings.SIGN_IN_RATE)
        recovery.ask_for_link(email)
        return Response(status=204)


class LinkResetView(EntranceView):
    @extend_schema(operation_id="reset_by_link", request=LinkResetSerializer, responses=WelcomeSerializer)
    def post(self, request: Request) -> Response:
        """Set a new password with the key of a link. Every old token is revoked."""
        given = valid(LinkResetSerializer, request.data)
        return _reset(
            request,
            lambda: recovery.holder_of_link(given["key"]),
            given,
            "This link has been used, or is over an hour old. Ask for another.",
        )
