"""Who gets in: the sign-in form, and the reviewers' group."""

from typing import Any

from django import forms
from django.apps import AppConfig
from django.conf import settings
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.management import create_permissions
from django.db import connection
from django.db.models.signals import post_migrate
from django.dispatch import receiver

from games.api.requests import address
from games.models import Player
from games.models.players import name_key
from games.services.accounts import allowances
from games.services.errors import OverLimit
from games.services.play import reviewing


class SignInForm(AdminAuthenticationForm):
    def clean_username(self) -> str:
        typed = self.cleaned_data["username"]
        return Player.objects.filter(name_key=name_key(typed)).values_list("username", flat=True).first() or typed

    def clean(self) -> dict[str, Any]:
        # One allowance with the API's sign-in, since both check the same passwords.
        try:
            allowances.spend("sign-ins", address(self.request), settings.SIGN_IN_RATE)  # type: ignore[arg-type]
        except OverLimit as limit:
            raise forms.ValidationError(str(limit)) from None
        return super().clean()

    def confirm_login_allowed(self, user: Any) -> None:
        super().confirm_login_allowed(user)
        if user.banned:
            raise forms.ValidationError("This account has been banned.")


@receiver(post_migrate)
def create_reviewers(sender: AppConfig, **_: Any) -> None:
    if sender.label == "games" and {"auth_group", "games_player"} <= set(connection.introspection.table_names()):
        # Django makes the permissions on this same signal, but later.
        create_permissions(sender, verbosity=0)
        reviewing.reviewers()
