"""Registering, signing in, and what is known of a player."""

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from games.api import paging, shapes
from games.api.requests import TextField, address, admitted, signed_in, valid
from games.models import Level, Player, Submission, Token
from games.models.players import name_key, validate_name, visible
from games.services.accounts import allowances, players
from games.services.errors import Conflict
from games.services.ranking import awards
from games.services.ranking.leaderboards import Ranking


def new_password(*, required: bool) -> TextField:
    return TextField(min_length=8, max_length=1024, trim_whitespace=False, required=required)


class NameSerializer(serializers.Serializer):
    name = TextField(max_length=64, validators=[validate_name])


class RegistrationSerializer(NameSerializer):
    password = new_password(required=False)


class SignInSerializer(serializers.Serializer):
    name = TextField(max_length=64)
    password = TextField(max_length=1024, trim_whitespace=False)


class PasswordSerializer(serializers.Serializer):
    password = new_password(required=True)
    current_password = TextField(max_length=1024, trim_whitespace=False, required=False, help_text="Unless a guest.")


class TokenSerializer(serializers.Serializer):
    name = serializers.CharField()
    token = serializers.CharField(help_text="Shown only this once.")


class MeSerializer(serializers.Serializer):
    name = serializers.CharField()
    guest = serializers.BooleanField()
    staff = serializers.BooleanField()
    hidden = serializers.BooleanField()
    points = serializers.IntegerField()
    beyond = shapes.beyond()
    rank = serializers.IntegerField(allow_null=True)


class NovelAssertionSerializer(serializers.Serializer):
    level = serializers.CharField(source="level.slug")
    loop = serializers.IntegerField()
    text = serializers.CharField()
    points = serializers.IntegerField()
    beyond = shapes.beyond()
    created_at = serializers.DateTimeField()


class ProfileSerializer(serializers.Serializer):
    name = serializers.CharField()
    joined_at = serializers.DateTimeField()
    points = serializers.IntegerField()
    beyond = shapes.beyond()
    rank = serializers.IntegerField(allow_null=True)
    proved_levels = serializers.ListField(child=serializers.CharField())
    assertions = NovelAssertionSerializer(many=True, help_text="The novel ones, newest first.")
    next = serializers.CharField(allow_null=True, help_text="The URL of the profile with older assertions.")


def public_player(name: str) -> Player:
    player = Player.objects.filter(visible(), name_key=name_key(name)).first() if name.isprintable() else None
    if player is None:
        raise exceptions.NotFound("There is no player of that name.")
    return player


class PlayersView(APIView):
    authentication_classes = ()

    @extend_schema(operation_id="register", request=RegistrationSerializer, responses={201: TokenSerializer})
    def post(self, request: Request) -> Response:
        """Register. With no password the player is a guest, who can set one later."""
        given = valid(RegistrationSerializer, request.data)
        with allowances.spending("registrations", address(request), settings.REGISTER_RATE, Conflict):
            player, token = players.register(given["name"], given.get("password"))
        return Response({"name": player.username, "token": token}, 201)


class TokensView(APIView):
    authentication_classes = ()

    @extend_schema(operation_id="sign_in", request=SignInSerializer, responses=TokenSerializer)
    def post(self, request: Request) -> Response:
        """Sign in, for a new token."""
        given = valid(SignInSerializer, request.data)
        with allowances.spending("sign-ins", address(request), settings.SIGN_IN_RATE, exceptions.APIException):
            player = players.sign_in(given["name"], given["password"])
            if player is None:
                raise exceptions.AuthenticationFailed("The name or the password is wrong.")
            return Response({"name": player.username, "token": players.issue_token(admitted(player))})

    def get_authenticate_header(self, request: Request) -> str:
        # Without this the framework turns a 401 into a 403.
        return "Token"


class CurrentTokenView(APIView):
    permission_classes = (IsAuthenticated,)

    @extend_schema(operation_id="sign_out", responses={204: None})
    def delete(self, request: Request) -> Response:
        """Revoke the token of this request."""
        assert isinstance(request.auth, Token)
        request.auth.delete()
        return Response(status=204)


class OwnTokensView(APIView):
    permission_classes = (IsAuthenticated,)

    @extend_schema(operation_id="sign_out_everywhere", responses={204: None})
    def delete(self, request: Request) -> Response:
        """Revoke all of the player's tokens, this one included."""
        players.revoke_tokens(signed_in(request))
        return Response(status=204)


class MeView(APIView):
    permission_classes = (IsAuthenticated,)

    @extend_schema(operation_id="me", responses=MeSerializer)
    def get(self, request: Request) -> Response:
        player = signed_in(request)
        place = Ranking().place_of(player)
        return Response(
            {
                "name": player.username,
                "guest": player.guest,
                "staff": player.is_staff,
                "hidden": player.hidden,
                **player.awards.filter(public=True).aggregate(**awards.TOTALS),
                "rank": place and place.rank,
            }
        )


class NameView(APIView):
    permission_classes = (IsAuthenticated,)

    @extend_schema(operation_id="rename", request=NameSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Give a guest another name. Their points and assertions stay theirs."""
        player, name = signed_in(request), valid(NameSerializer, request.data)["name"]
        if not player.guest:
            raise exceptions.PermissionDenied("A name is fixed once it has a password.")
        with allowances.spending("registrations", address(request), settings.REGISTER_RATE, Conflict):
            players.rename(player, name)
        return Response(status=204)


class PasswordView(APIView):
    permission_classes = (IsAuthenticated,)

    @extend_schema(operation_id="set_password", request=PasswordSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Set or change the password. The player's other tokens are revoked."""
        player, given = signed_in(request), valid(PasswordSerializer, request.data)
        assert isinstance(request.auth, Token)
        with allowances.spending("sign-ins", f"player {player.pk}", settings.SIGN_IN_RATE, exceptions.APIException):
            if not player.guest and not player.check_password(given.get("current_password", "")):
                raise exceptions.PermissionDenied("To change a password, send the right current_password.")
            players.set_password(player, given["password"])
            players.revoke_tokens(player, keep=request.auth)
        return Response(status=204)


class ProfileView(APIView):
    @extend_schema(operation_id="profile", parameters=[paging.PageQuery], responses=ProfileSerializer)
    def get(self, request: Request, name: str) -> Response:
        """A player's public profile."""
        player = public_player(name)
        published = {"level__state__in": Level.PUBLISHED, "level__private": False}
        novel = player.submissions.filter(
            verdict=Submission.Verdict.NOVEL, pool__pays=True, pool__cohort=None, **published
        )
        novel = novel.exclude(review=Submission.Review.REJECTED).select_related("level")
        proofs = player.proofs.filter(level__practice=False, cohort=None, **published).order_by("proved_at")
        assertions = paging.page(request, novel, lambda each: each, newest_first=True)
        place = Ranking().place_of(player)
        profile = {
            "name": player.username,
            "joined_at": player.date_joined,
            "points": place.points if place else 0,
            "beyond": place.beyond if place else 0,
            "rank": place and place.rank,
            "proved_levels": proofs.values_list("level__slug", flat=True),
            "assertions": assertions["results"],
            "next": assertions["next"],
        }
        return Response(ProfileSerializer(profile).data)
