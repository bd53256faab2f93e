"""Players and seasons. Each is saved one at a time, so that the standings follow."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.db.models import OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.utils.html import format_html

from games.admin.pages import address, column, staff
from games.api.personal_data import DOWNLOAD_HEADERS, personal_data
from games.models import Award, Player, Season
from games.models.ranking import Measure
from games.services.accounts import erasing
from games.services.cohorts import arranging
from games.services.errors import Conflict
from games.services.play import reviewing

RIGHTS = ("is_staff", "is_superuser", "groups", "user_permissions")


def _kept_from_the_desk(player: Player) -> str | None:
    """Why they could not sign in as a member of staff."""
    if player.erased_at:
        return f"The player {player} has been erased."
    if player.guest:
        return f"The player {player} is a guest, and cannot sign in to the desk until they have a password."
    return f"The player {player} is banned, and cannot sign in to the desk." if player.banned else None


class PlayerForm(UserChangeForm):
    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        appointed = any(given.get(name) and name in self.changed_data for name in RIGHTS)
        if appointed and (self.instance.guest or given.get("banned")):
            self.instance.banned = bool(given.get("banned"))
            self.add_error(None, _kept_from_the_desk(self.instance) or "")
        elif appointed and not given.get("is_staff"):
            self.add_error("is_staff", "Rights are of use only to a member of staff. Tick this too.")
        super().clean()
        return given

    def clean_username(self) -> str:
        # Django's field normalises a name, which would rename a player whom an admin only meant to hide.
        typed = self.data["username"].strip()
        return typed if typed == self.instance.username else self.cleaned_data["username"]


@admin.register(Player)
class PlayerAdmin(UserAdmin):
    form = PlayerForm
    list_display = ("username", "points", "beyond", "assertions", "standing", "date_joined")
    list_filter = ("hidden", "banned", "is_staff", "groups")
    list_per_page = 50
    search_fields = ("username",)
    show_facets = admin.ShowFacets.NEVER
    actions = ("hide", "unhide", "ban", "unban", "make_reviewer", "make_teacher", "download", "erase")
    fieldsets = (
        (None, {"fields": ("username", "password", "email", "hidden", "banned", "date_joined", "last_login")}),
        ("Staff", {"fields": RIGHTS}),
    )

    points = column("points", "points", ordering="points")
    beyond = column("beyond", "beyond", ordering="beyond")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Player]:
        own = Award.objects.filter(player=OuterRef("pk"), public=True, board=None).values("player")
        totals = {each: Coalesce(Subquery(own.annotate(n=Sum(each)).values("n")), 0) for each in Measure.values}
        return super().get_queryset(request).annotate(**totals)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        fixed = ["date_joined", "last_login"]
        if obj == request.user:
            fixed.append("banned")
        return fixed if self.has_appoint_permission(request) else [*fixed, *RIGHTS]

    def has_appoint_permission(self, request: HttpRequest) -> bool:
        return staff(request).is_superuser and not staff(request).banned

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        if obj and obj.erased_at:
            return False
        # Whoever could set the password of a member of staff would have all of their rights.
        if obj and (obj.is_staff or obj.is_superuser):
            return self.has_appoint_permission(request)
        return super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # A player's assertions are part of other players' proofs.
        return False

    def assertions(self, player: Player) -> str:
        return format_html('<a href="{}">list</a>', address("submission_changelist", player=player.username))

    def standing(self, player: Player) -> str:
        flags = {"staff": player.is_staff, "hidden": player.hidden, "banned": player.banned}
        if player.erased_at:
            return "erased"
        return ", ".join(name for name, on in flags.items() if on)

    @admin.action(description="Hide from public views", permissions=["change"])
    def hide(self, request: HttpRequest, chosen: QuerySet[Player]) -> None:
        self._set(request, chosen, "Hid", hidden=True)

    @admin.action(description="Stop hiding", permissions=["change"])
    def unhide(self, request: HttpRequest, chosen: QuerySet[Player]) -> None:
        self._set(request, chosen, "Stopped hiding", hidden=False)

    @admin.action(description="Ban", permissions=["change"])
    def ban(self, request: HttpRequest, chosen: QuerySet[Player]) -> None:
        if chosen.filter(pk=staff(request).pk).exists():
            messages.warning(request, "You cannot ban yourself.")
        self._set(request, chosen.exclude(pk=staff(request).pk), "Banned", banned=True)

    @admin.action(description="Lift the ban", permissions=["change"])
    def unban(self, request: HttpRequest, chosen: QuerySet[Player]) -> None:
        self._set(request, chosen, "Lifted the ban on", banned=False)

    @admin.action(description="Make a reviewer", permissions=["appoint"])
    def make_reviewer(self, request: HttpRequest, chosen: QuerySet[Player]) -> None:
        self._appoint(request, chosen, reviewing.reviewers(), "Gave reviewing to")

    @admin.action(description="Download their data", permissions=["appoint"])
    def download(self, request: HttpRequest, chosen: QuerySet[Player]) -> HttpResponse | None:
        """For a player who cannot sign in to ask for it."""
        if chosen.count() > 1:
            messages.warning(request, "Choose one player.")
            return None
        return JsonResponse(personal_data(chosen.get()), headers=DOWNLOAD_HEADERS)

    @admin.action(description="Erase", permissions=["appoint"])
    def erase(self, request: HttpRequest, chosen: QuerySet[Player]) -> HttpResponse | None:
        players = list(chosen.filter(erased_at=None))
        if "sure" not in request.POST:
            context = {"title": "Erase these players?", "opts": self.opts, "players": players}
            return TemplateResponse(request, "admin/desk/erase.html", self.admin_site.each_context(request) | context)
        for player in players:
            try:
                erasing.erase(player)
            except Conflict as refusal:
                messages.warning(request, f"{player}: {refusal}")
            else:
                self.log_change(request, Player.objects.get(pk=player.pk), "Erased this player.")
                messages.success(request, f"Erased {player}.")
        return None

    @admin.action(description="Make a teacher", permissions=["appoint"])
    def make_teacher(self, request: HttpRequest, chosen: QuerySet[Player]) -> None:
        self._appoint(request, chosen, arranging.teachers(), "Gave cohorts to")

    def _appoint(self, request: HttpRequest, chosen: QuerySet[Player], group: Group, done: str) -> None:
        able = []
        for player in chosen:
            if why := _kept_from_the_desk(player):
                messages.error(request, f"{why} Nothing was given to them.")
            else:
                able.append(player)
        group.user_set.add(*able)
        self._set(request, able, done, is_staff=True)

    def _set(self, request: HttpRequest, chosen: Any, done: str, **fields: bool) -> None:
        count = 0
        for player in chosen:
            if not self.has_change_permission(request, player):
                why = "has been erased" if player.erased_at else "is staff, whom only a superuser can change"
                messages.warning(request, f"The player {player} {why}.")
                continue
            for name, value in fields.items():
                setattr(player, name, value)
            player.save(update_fields=list(fields))
            self.log_change(request, player, f"{done} this player.")
            count += 1
        if count:
            messages.success(request, f"{done} {count} player{pluralize(count)}.")


@admin.register(Season)
class SeasonAdmin(admin.ModelAdmin):
    list_display = ("name", "slug", "starts_at", "ends_at")
    fields = ("name", "slug", "starts_at", "ends_at")
    prepopulated_fields = {"slug": ("name",)}
    ordering = ("-starts_at",)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would list every standing on the season's leaderboards.
        names = [f"{season} and its leaderboards. Its points stay in the overall totals." for season in objs]
        return names, {"seasons": len(names)}, set(), []
