"""The forms of a cohort's pages. What a value means is checked by the services, whose refusals land on its field."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db.models import F

from games.api.cohorts import A_YEAR
from games.models import Board, Cohort, Level, Player
from games.services.cohorts import arranging, joining, paying, rosters
from games.services.errors import Conflict, Unfit
from scoring.judging.moves import Json

AMOUNTS = ("tutorial", "level", "period", "cap")
GROUPS = {
    "Cohort": ("name", "slug", "pools", "owners"),
    "Window, in UTC": ("opens_at", "closes_at", "freezes_at"),
    "Levels": ("levels",),
    "Boards": ("boards",),
    "A study": ("consent", "completion_code", "enough_minutes"),
    "Pay": ("tutorial", "level", "period", "period_minutes", "cap"),
}


@contextmanager
def refusals_on(form: forms.Form) -> Iterator[None]:
    """Leaves the block with the refusal among the form's errors."""
    try:
        yield
    except Unfit as unfit:
        form.add_error(unfit.field if unfit.field in form.fields else None, str(unfit))
    except Conflict as conflict:
        form.add_error(None, str(conflict))


def _moment(label: str, help_text: str) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, required=False, widget=widget, help_text=help_text)


def _amount(label: str, help_text: str = "") -> forms.DecimalField:
    return forms.DecimalField(
        label=label, required=False, min_value=0, max_digits=8, decimal_places=2, help_text=help_text
    )


def _minutes(label: str, help_text: str) -> forms.FloatField:
    return forms.FloatField(label=label, required=False, min_value=1 / 60, max_value=A_YEAR // 60, help_text=help_text)


def _board_described(board: Board) -> str:
    kind = "lesson" if board.lesson else "practice" if board.practice else f"{board.variables} variables"
    return f"{board.title} [{board.slug}] ({'private, ' * board.private}{kind})"


def _described(level: Level) -> str:
    notes = {
        "lesson": level.practice and level.tutorial is not None,
        "private": level.private,
        "machines prove it": level.machines_prove and level.tutorial is None,
        level.state: level.state != Level.State.READY,
    }
    said = ", ".join(note for note, holds in notes.items() if holds)
    named = level.slug if level.title == level.slug else f"{level.title} [{level.slug}]"
    return f"{named} ({said})" if said else named


class CohortForm(forms.Form):
    name = forms.CharField(max_length=100)
    slug = forms.SlugField(max_length=50, help_text="Its name in addresses and files.")
    pools = forms.ChoiceField(choices=Cohort.Pools.choices, help_text="This and the slug cannot be changed later.")
    owners = forms.CharField(
        widget=forms.Textarea({"rows": 2}), help_text="Names of members of staff, one a line. Each manages all of it."
    )
    opens_at = _moment("Opens", "Until then members see no level.")
    closes_at = _moment("Closes", "From then nothing is accepted.")
    freezes_at = _moment("Freezes", "From then members see the leaderboard as it stood.")
    levels = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Anyone can read a level's public proof, so set graded work on private levels.",
    )
    boards = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Anyone can copy a public board's best assignment, so set graded work on private boards.",
    )
    consent = forms.CharField(
        required=False,
        max_length=arranging.MOST_CONSENT,
        widget=forms.Textarea({"rows": 4}),
        help_text="Nobody joins without agreeing to this. The text and the time are kept for each member.",
    )
    completion_code = forms.CharField(
        required=False, max_length=100, help_text="Prolific's, for everyone. Without it each member has their own."
    )
    enough_minutes = _minutes("Minutes that are enough", "After this long on task, an unproved level counts as done.")
    tutorial = _amount("For the tutorial")
    level = _amount("For each level")
    period = _amount("For each active period")
    period_minutes = _minutes("Minutes in a period", "By default 5.")
    cap = _amount("Cap on a level's periods", "Empty for none.")

    def __init__(self, data: Any, owner: Player, cohort: Cohort | None = None) -> None:
        super().__init__(data, initial=_initial(cohort) if cohort else {"owners": owner.username})
        given = {slug: place for place, slug in enumerate(self.initial.get("levels", ()))}
        levels = arranging.givable(owner).defer("reports", "notices", "hint")
        ordered = levels.order_by("-private", F("tutorial").asc(nulls_last=True), "difficulty", "slug")
        choices = [(each.slug, _described(each)) for each in ordered]
        self.fields["levels"].choices = sorted(choices, key=lambda each: given.get(each[0], len(given)))  # type: ignore[attr-defined]
        boards = arranging.givable_boards(owner).order_by("-private", F("lesson").asc(nulls_last=True), "pk")
        self.fields["boards"].choices = [(each.slug, _board_described(each)) for each in boards]  # type: ignore[attr-defined]
        if cohort:
            self.fields["slug"].disabled = self.fields["pools"].disabled = True

    def groups(self) -> dict[str, Json]:
        """Each with what the template of fields asks of a form."""
        shown = {title: names for title, names in GROUPS.items() if title != "Boards" or len(self["boards"])}
        return {title: {"visible_fields": [self[name] for name in names]} for title, names in shown.items()}

    def settings(self) -> Json:
        """As `arranging` takes them."""
        given = {name: value for name, value in self.cleaned_data.items() if not self.fields[name].disabled}
        amounts = {name: given.pop(name) for name in AMOUNTS}
        period, enough = (round(60 * (given.pop(name) or 0)) or None for name in ("period_minutes", "enough_minutes"))
        pay = paying.Pay.of(amounts | {"period_seconds": period}).stored()
        for name in ("opens_at", "closes_at", "freezes_at"):
            # The field shows no seconds, which a time that came through the API may have.
            if (before := self.initial.get(name)) and before.replace(second=0, microsecond=0) == given[name]:
                given[name] = before
        return given | {
            "owners": [name for name in given["owners"].splitlines() if name.strip()],
            "consent": given["consent"].replace("\r\n", "\n"),
            "enough_seconds": enough,
            "pay": pay if any(each is not None for each in amounts.values()) else None,
        }


def _initial(cohort: Cohort) -> Json:
    initial = {name: getattr(cohort, name) for name in CohortForm.base_fields if hasattr(cohort, name)}
    return (
        initial
        | (cohort.pay or {})
        | {
            "owners": "\n".join(cohort.owners.order_by("pk").values_list("username", flat=True)),
            "levels": list(arranging.levels_of(cohort).values_list("slug", flat=True)),
            "boards": list(cohort.boards.values_list("slug", flat=True)),
            "enough_minutes": cohort.enough_seconds and f"{cohort.enough_seconds / 60:.10g}",
            "period_minutes": cohort.pay and f"{cohort.pay['period_seconds'] / 60:.10g}",
        }
    )


class RosterForm(forms.Form):
    roster = forms.FileField(help_text="A CSV file from Canvas, Moodle, Blackboard or Google Classroom, or your own.")
    section = forms.CharField(label="Only this section", required=False, max_length=255)

    def clean_roster(self) -> UploadedFile:
        if self.cleaned_data["roster"].size > rosters.MOST_BYTES:
            raise forms.ValidationError(f"The limit is {rosters.MOST_BYTES >> 20} MiB.")
        return self.cleaned_data["roster"]


class PlaceForm(forms.Form):
    place = forms.TypedChoiceField(label="They are", coerce=int)

    def __init__(self, data: Any, cohort: Cohort) -> None:
        super().__init__(data)
        free = joining.free_places(cohort).order_by("name").values_list("pk", "name", "external_id")
        self.fields["place"].choices = [("", ""), *((pk, f"{name} ({id})") for pk, name, id in free)]  # type: ignore[attr-defined]


class ExtensionForm(forms.Form):
    extended_to = _moment("Extended to", "In UTC. Empty for no extension.")
