"""The desk's sign-in form."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.admin.forms import AdminAuthenticationForm

from games.api.requests import address
from games.models import Player
from games.models.players import name_key
from games.services.accounts import allowances
from games.services.errors import OverLimit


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
