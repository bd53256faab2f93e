"""Becoming a member, and what an owner can do about one."""

import hashlib
import re
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from games.models import Cohort, Member, Player
from games.models.cohorts import new_code
from games.models.players import name_key
from games.services.errors import Conflict, Forbidden, Unfit, Unknown
from games.services.ranking import standings

# What a link holds where its platform has filled in no id: a template's own text, or a HIT that is only previewed.
UNFILLED = re.compile(r"[{}]|^ASSIGNMENT_ID_NOT_AVAILABLE$")


def invitation(code: str) -> tuple[Cohort, Member | None]:
    """What a code is for: a cohort, or one place on its roster. Case, spaces and dashes do not matter."""
    typed = re.sub(r"[\W_]", "", name_key(code)).upper()
    if cohort := Cohort.objects.filter(code=typed).first():
        return cohort, None
    if place := Member.objects.select_related("cohort").filter(code=typed).first():
        return place.cohort, place
    raise Unknown("No cohort has this code. Check it with whoever gave it to you.")


@transaction.atomic
def join(
    player: Player,
    code: str,
    *,
    external_id: str = "",
    consented: bool = False,
    consent: str | None = None,
    **platform: str,
) -> Member:
    """Joining again changes nothing. `consent` is the text that was shown, and `platform` has fields of the member.

    Raises Unknown, Unfit, Forbidden or Conflict.
    """
    cohort, place = invitation(code)
    # One at a time, so that two players cannot take one place.
    cohort = Cohort.objects.select_for_update(no_key=True).get(pk=cohort.pk)
    for name, value in {"external_id": external_id, **platform}.items():
        if UNFILLED.search(value):
            raise Unfit(name, "The link holds no real id. Accept the task on its platform, and follow the link there.")
    member = _place_for(cohort, player, place, external_id)
    if member.player_id is None:
        member.player, member.joined_at = player, timezone.now()
    if cohort.consent and not member.consented_at:
        if not consented:
            raise Unfit("consented", f"To join, agree to this: {cohort.consent}")
        if consent is not None and consent != cohort.consent:
            raise Conflict("The text to agree to has just changed. Read it again.")
        member.consent, member.consented_at = cohort.consent, timezone.now()
    if not member.external_id:
        member.external_id, member.external_key = external_id, name_key(external_id)
    # A worker who returns a HIT and accepts it again has a new assignment, and a bonus must name the latest.
    for name, value in platform.items():
        setattr(member, name, value or getattr(member, name))
    member.save()
    return member


def spent_key(key: str) -> str:
    """What stands for an external id whose player has been erased. No id has it as its key, which is lower case."""
    return "ERASED " + hashlib.sha256(key.encode()).hexdigest()


def _place_for(cohort: Cohort, player: Player, place: Member | None, external_id: str) -> Member:
    own, key = cohort.members.filter(player=player).first(), name_key(external_id)
    if place:
        place = cohort.members.get(pk=place.pk)
    elif key:
        place = cohort.members.filter(external_key=key).first()
    if key and cohort.members.filter(external_key=spent_key(key)).exists():
        raise Conflict("This id has taken part already, with an account that has been erased.")
    if (own and own.removed) or (place and place.removed):
        raise Forbidden(f"You have been removed from {cohort.name}.", "removed")
    if place and place != own and place.joined_at:
        raise Conflict("Another player has joined with this id. If that was you, sign in as that player.")
    # An id that is on no roster and was never paid may be a slip, which a place on the roster puts right.
    slipped = own and place and not (own.name or cohort.pay)
    if own and own.external_key and place != own and (place or key) and not slipped:
        raise Conflict(f"You have joined {cohort.name} with another id.")
    if own and place and place != own:
        # They joined by the cohort's code before they used their own, so the roster's entry becomes theirs.
        _take_over(own, place)
    return own or place or Member(cohort=cohort)


def _take_over(member: Member, place: Member) -> None:
    for name in ("external_id", "external_key", "name", "email", "section", "code"):
        setattr(member, name, getattr(place, name))
    member.extended_to = member.extended_to or place.extended_to
    place.delete()


def free_places(cohort: Cohort) -> QuerySet[Member]:
    return cohort.members.filter(joined_at=None, removed=False)


def is_off_roster(member: Member) -> bool:
    """Whether they may have mistyped their id: their place is not the roster's, and one of those is free."""
    return bool(member.joined_at) and not member.name and free_places(member.cohort).exists()


@transaction.atomic
def seat(member: Member, place_id: int) -> None:
    """Give a free place to a member who is not on the roster. They keep their work. Raises Conflict or Unfit."""
    Cohort.objects.select_for_update(no_key=True).get(pk=member.cohort_id)
    member.refresh_from_db()
    if member.name or member.player_id is None:
        raise Conflict("This place is the roster's already.")
    if member.wages.exists():
        raise Conflict("This member has been paid, so their id stays theirs.")
    if (place := free_places(member.cohort).filter(pk=place_id).first()) is None:
        raise Unfit("place", "That is not a free place on the roster.")
    _take_over(member, place)
    member.save()


def extend(member: Member, to: datetime | None) -> None:
    """None takes the extension back."""
    if to and (member.cohort.closes_at is None or to <= member.cohort.closes_at):
        raise Unfit("extended_to", "An extension must end after the cohort closes.")
    member.extended_to = to
    member.save(update_fields=["extended_to"])


@transaction.atomic
def set_removed(member: Member, removed: bool) -> None:
    """A removed member cannot play, read or join again, and is in no report. Their work is kept for their return."""
    member.removed = removed
    member.save(update_fields=["removed"])
    standings.refresh([member.player_id] if member.player_id else [])


@transaction.atomic
def release(member: Member) -> Member:
    """Free a place that the wrong player took, or whose player has lost their account. It gets a new code."""
    player, cohort = member.player_id, member.cohort
    if member.wages.exists():
        raise Conflict("This member has been paid, so their place stays theirs.")
    if not member.external_id:
        raise Conflict("This place has no id for anyone to claim it by. Remove the member instead.")
    kept = {name: getattr(member, name) for name in ("external_id", "external_key", "name", "email", "section")}
    if player and any(each.filter(player=player).exists() for each in (cohort.submissions, cohort.solutions)):
        # Their work stays with a removed member, who can be restored.
        Member.objects.filter(pk=member.pk).update(**dict.fromkeys(kept, ""), code=new_code(), removed=True)
        standings.refresh([player])
    else:
        member.delete()
    return Member.objects.create(cohort=cohort, extended_to=member.extended_to, **kept)
