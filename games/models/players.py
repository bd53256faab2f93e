import unicodedata
from typing import Any

from django.contrib.auth.models import AbstractUser
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone


def name_key(name: str) -> str:
    """Names that differ only in case, width or spacing are one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def validate_name(name: str) -> None:
    if not name.isprintable():
        raise ValidationError("A name cannot hold control or invisible characters.")
    if not name.strip(". "):
        # Browsers rewrite such a name in a profile's address.
        raise ValidationError("A name needs more than dots and spaces.")


def visible(path: str = "") -> models.Q:
    """Players who may appear in public, reached by `path`, such as "player__"."""
    return models.Q(**{f"{path}hidden": False, f"{path}banned": False})


class Player(AbstractUser):
    """Anyone with an account, staff included."""

    username = models.CharField("name", max_length=64, unique=True, validators=[validate_name])
    name_key = models.TextField(unique=True, editable=False)
    hidden = models.BooleanField(default=False, help_text="Plays on, but appears in no public view.")
    banned = models.BooleanField(default=False, help_text="Cannot sign in or play, and appears in no public view.")
    recovery_digest = models.CharField(max_length=64, blank=True, editable=False)
    # They have asked for a link to a new password, and it has yet to be sent.
    wants_link = models.BooleanField(default=False, editable=False)
    erased_at = models.DateTimeField(null=True, blank=True, editable=False)

    class Meta:
        verbose_name = "player"
        indexes = [models.Index(fields=["id"], condition=models.Q(wants_link=True), name="awaiting_links")]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.name_key = name_key(self.username)
        super().save(*args, **kwargs)

    def clean(self) -> None:
        super().clean()
        if Player.objects.filter(name_key=name_key(self.username or "")).exclude(pk=self.pk).exists():
            raise ValidationError("That name is taken.")

    @classmethod
    def normalize_username(cls, username: Any) -> Any:
        # A name is shown as it was typed. `name_key` is what gets normalised.
        return username

    def has_perm(self, perm: str, obj: Any = None) -> bool:
        # A ban must also end what a member of staff can do in a session that is already open.
        return not self.banned and super().has_perm(perm, obj)

    def has_module_perms(self, app_label: str) -> bool:
        return not self.banned and super().has_module_perms(app_label)

    def set_unusable_password(self) -> None:
        super().set_unusable_password()
        self._password = ""

    @property
    def password_is_new(self) -> bool:
        """From when a password is set or taken away until it has been saved. A stronger hash of it does not count."""
        return self._password is not None

    @property
    def guest(self) -> bool:
        return not self.has_usable_password()


class Token(models.Model):
    player = models.ForeignKey(Player, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"token {self.pk}"


class Allowance(models.Model):
    """How much of a rate limit one client has used. It is in the database so that it holds while Redis is down."""

    key = models.CharField(max_length=100, primary_key=True)
    used = models.IntegerField(default=0)
    renews_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key
