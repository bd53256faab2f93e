"""Registering, signing in, and what is known of a player."""

from django.conf import settings
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from games.api import paging, shapes
from games.api.bases import SignedInView
from games.api.requests import TextField, address, admitted, or_404, signed_in, valid
from games.models import Level, Player, Submission, Token
from games.models.players import name_key, validate_name, visible
from games.models.ranking import Contest
from games.services.accounts import allowances, merging, players, recovery
from games.services.errors import Conflict
from games.services.ranking import awards
from games.services.ranking.leaderboards import Ranking
from scoring.judging.moves import Json

NEW_CODE = OpenApiParameter(
    "Recovery-Code", str, OpenApiParameter.HEADER, description="Shown only this once.", response=[204]
)


def new_password(*, required: bool) -> TextField:
    return TextField(min_length=8, max_length=1024, trim_whitespace=False, required=required)


class NameSerializer(serializers.Serializer):
    name = TextField(max_length=64, validators=[validate_name])


class RegistrationSerializer(NameSerializer):
    password = new_password(required=False)


class EntranceSerializer(serializers.Serializer):
    guest_token = TextField(max_length=100, required=False, help_text="Of a guest whose work joins this account.")


class SignInSerializer(EntranceSerializer):
    name = TextField(max_length=64)
    password = TextField(max_length=1024, trim_whitespace=False)


class ConfirmationSerializer(serializers.Serializer):
    current_password = TextField(max_length=1024, trim_whitespace=False, required=False, help_text="Unless a guest.")


class PasswordSerializer(ConfirmationSerializer):
    password = new_password(required=True)


class EmailSerializer(ConfirmationSerializer):
    email = serializers.EmailField(max_length=254, allow_blank=True, help_text="Empty to remove it.")


class RecoveryCodeSerializer(serializers.Serializer):
    recovery_code = serializers.CharField(help_text="Shown only this once.")


class TokenSerializer(serializers.Serializer):
    name = serializers.CharField()
    token = serializers.CharField(help_text="Shown only this once.")


class WelcomeSerializer(TokenSerializer):
    recovery_code = serializers.CharField(allow_null=True, help_text="Shown only this once. A guest has none.")


class BoardStandingSerializer(serializers.Serializer):
    """In the second game."""

    points = serializers.IntegerField()
    beyond = shapes.beyond()
    rank = serializers.IntegerField(allow_null=True)


class MeSerializer(serializers.Serializer):
    name = serializers.CharField()
    guest = serializers.BooleanField()
    staff = serializers.BooleanField()
    hidden = serializers.BooleanField()
    email = serializers.CharField(allow_blank=True)
    sends_mail = serializers.BooleanField(help_text="Whether this site has a use for an address.")
    has_recovery_code = serializers.BooleanField()
    points = serializers.IntegerField()
    beyond = shapes.beyond()
    rank = serializers.IntegerField(allow_null=True)
    boards = BoardStandingSerializer()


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
    boards = BoardStandingSerializer()
    proved_levels = serializers.ListField(child=serializers.CharField())
    assertions = NovelAssertionSerializer(many=True, help_text="The novel ones, newest first.")
    next = serializers.CharField(allow_null=True, help_text="The URL of the profile with older assertions.")


def _on_boards(player: Player) -> dict[str, int | None]:
    totals = player.awards.filter(public=True, level=None).aggregate(**awards.TOTALS)
    place = Ranking(game=Contest.BOARDS).place_of(player) if totals["points"] else None
    return totals | {"rank": place.rank if place else None}


def public_player(name: str) -> Player:
    player = Player.objects.filter(visible(), name_key=name_key(name)).first() if name.isprintable() else None
    return or_404(player, "There is no player of that name.")


def confirm(request: Request, given: Json) -> Player:
    """The player, once they have shown their password: a token that was left in a browser is not enough."""
    player = signed_in(request)
    with allowances.spending("sign-ins", f"player {player.pk}", settings.SIGN_IN_RATE, exceptions.APIException):
        if not player.guest and not player.check_password(given.get("current_password", "")):
            raise exceptions.PermissionDenied("The current password is wrong.")
    return player


def _with_password(player: Player) -> Player:
    if player.guest:
        raise exceptions.PermissionDenied("A guest has no password to forget. Set one first.")
    return player


def let_in(player: Player, given: Json) -> Json:
    """A new token for someone who has shown that the account is theirs. `given` is an `EntranceSerializer`'s."""
    admitted(player)
    if "guest_token" in given:
        merging.bring_along(given["guest_token"], player)
    return {"name": player.username, "token": players.issue_token(player)}


class EntranceView(APIView):
    """For someone who is not signed in. A token that they still send is ignored."""

    authentication_classes = ()

    def get_authenticate_header(self, request: Request) -> str:
        # Without this the framework turns a 401 into a 403.
        return "Token"


class PlayersView(EntranceView):
    @extend_schema(operation_id="register", request=RegistrationSerializer, responses={201: WelcomeSerializer})
    def post(self, request: Request) -> Response:
        """Register. With no password the player is a guest, who can set one later."""
        given = valid(RegistrationSerializer, request.data)
        with allowances.spending("registrations", address(request), settings.REGISTER_RATE, Conflict):
            player, token = players.register(given["name"], given.get("password"))
        code = None if player.guest else players.issue_code(player)
        return Response({"name": player.username, "token": token, "recovery_code": code}, 201)


class TokensView(EntranceView):
    @extend_schema(operation_id="sign_in", request=SignInSerializer, responses=TokenSerializer)
    def post(self, request: Request) -> Response:
        """Sign in, for a new token."""
        given = valid(SignInSerializer, request.data)
        with allowances.spending("sign-ins", address(request), settings.SIGN_IN_RATE, exceptions.APIException):
            player = players.sign_in(given["name"], given["password"])
            if player is None:
                raise exceptions.AuthenticationFailed("The name or the password is wrong.")
        return Response(let_in(player, given))


class CurrentTokenView(SignedInView):
    @extend_schema(operation_id="sign_out", responses={204: None})
    def delete(self, request: Request) -> Response:
        """Revoke the token of this request."""
        assert isinstance(request.auth, Token)
        request.auth.delete()
        return Response(status=204)


class OwnTokensView(SignedInView):
    @extend_schema(operation_id="sign_out_everywhere", responses={204: None})
    def delete(self, request: Request) -> Response:
        """Revoke all of the player's tokens, this one included."""
        players.revoke_tokens(signed_in(request))
        return Response(status=204)


class MeView(SignedInView):
    @extend_schema(operation_id="me", responses=MeSerializer)
    def get(self, request: Request) -> Response:
        player = signed_in(request)
        player.refresh_from_db(fields=["password", "email", "recovery_digest"])
        place = Ranking().place_of(player)
        return Response(
            {
                "name": player.username,
                "guest": player.guest,
                "staff": player.is_staff,
                "hidden": player.hidden,
                "email": player.email,
                "sends_mail": settings.SENDS_MAIL,
                "has_recovery_code": bool(player.recovery_digest),
                **player.awards.filter(public=True, board=None).aggregate(**awards.TOTALS),
                "rank": place and place.rank,
                "boards": _on_boards(player),
            }
        )


class NameView(SignedInView):
    @extend_schema(operation_id="rename", request=NameSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Give a guest another name. Their points and assertions stay theirs."""
        player, name = signed_in(request), valid(NameSerializer, request.data)["name"]
        if not player.guest:
            raise exceptions.PermissionDenied("A name is fixed once it has a password.")
        with allowances.spending("registrations", address(request), settings.REGISTER_RATE, Conflict):
            players.rename(player, name)
        return Response(status=204)


class PasswordView(SignedInView):
    @extend_schema(
        operation_id="set_password", request=PasswordSerializer, parameters=[NEW_CODE], responses={204: None}
    )
    def post(self, request: Request) -> Response:
        """Set or change the password. The player's other tokens are revoked, and the recovery code is replaced."""
        given = valid(PasswordSerializer, request.data)
        assert isinstance(request.auth, Token)
        code = players.set_password(confirm(request, given), given["password"], keep=request.auth)
        return Response(status=204, headers={NEW_CODE.name: code})


class RecoveryCodeView(SignedInView):
    @extend_schema(operation_id="new_recovery_code", request=ConfirmationSerializer, responses=RecoveryCodeSerializer)
    def post(self, request: Request) -> Response:
        """Replace the recovery code."""
        player = confirm(request, valid(ConfirmationSerializer, request.data))
        return Response({"recovery_code": players.issue_code(_with_password(player))})


class EmailView(SignedInView):
    @extend_schema(operation_id="set_email", request=EmailSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Give the address to which a link for a new password may be sent. It is used for nothing else."""
        given = valid(EmailSerializer, request.data)
        recovery.set_email(_with_password(confirm(request, given)), given["email"])
        return Response(status=204)


class ProfileView(APIView):
    @extend_schema(operation_id="profile", parameters=[paging.PageQuery], responses=ProfileSerializer)
    def get(self, request: Request, name: str) -> Response:
        """A player's public profile."""
        player = public_player(name)
        published = {"level__state__in": Level.PUBLISHED, "level__private": False, "level__current": None}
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
            "boards": _on_boards(player),
            "proved_levels": proofs.values_list("level__slug", flat=True),
            "assertions": assertions["results"],
            "next": assertions["next"],
        }
        return Response(ProfileSerializer(profile).data)
