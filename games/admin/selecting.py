"""The bar of filters above a list. Players and levels are typed, since a menu of thousands is no use."""

from collections.abc import Iterable, Iterator
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from games.admin.pages import staff
from games.models import Level, Player, Submission
from games.models.players import name_key
from games.services.cohorts import admitting
from games.services.levels import offering
from games.services.reports import selecting


def _menu(values: Iterable[str]) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[("", "any"), *((each, each) for each in values)], required=False)


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class ScopeForm(forms.Form):
    level = forms.CharField(required=False, max_length=100, widget=forms.TextInput({"list": "slugs"}))
    cohort = forms.ChoiceField(required=False)
    player = forms.CharField(required=False, max_length=64)
    since = _day("From")
    until = _day("To")

    def __init__(self, data: Any, reader: Player, **options: Any) -> None:
        super().__init__(data, **options)
        self.reader = reader
        if managed := list(admitting.managed_by(reader).order_by("slug").values_list("slug", flat=True)):
            self.fields["cohort"] = _menu(managed)
        else:
            self.fields["cohort"].widget = forms.HiddenInput()

    def slugs(self) -> Iterable[str]:
        return offering.published().order_by("slug").values_list("slug", flat=True)

    def clean_level(self) -> str:
        slug = self.cleaned_data["level"]
        if slug and not Level.objects.filter(slug__iexact=slug).exists():
            raise forms.ValidationError("No level has this slug.")
        return slug

    def clean_player(self) -> str:
        name = self.cleaned_data["player"]
        if name and not Player.objects.filter(name_key=name_key(name)).exists():
            raise forms.ValidationError("No player has this name.")
        return name

    def narrow(self, rows: QuerySet[Submission]) -> QuerySet[Submission]:
        return selecting.matching(rows, self.cleaned_data, self.reader) if self.is_valid() else rows.none()


class DashboardForm(ScopeForm):
    play = forms.ChoiceField(
        choices=[("", "ranked"), ("practice", "practice"), ("all", "ranked and practice")], required=False
    )

    def scope(self) -> dict[str, Any]:
        """As the list's filters. The tutorial asks for false and trivial assertions, so it is left out by default."""
        scope = {name: value for name, value in self.cleaned_data.items() if value}
        if not {"level", "play"} & scope.keys():
            scope["play"] = "ranked"
        return {name: value for name, value in scope.items() if (name, value) != ("play", "all")}


class SelectionForm(ScopeForm):
    search = forms.CharField(required=False, max_length=200, widget=forms.TextInput({"type": "search"}))
    verdict = _menu(Submission.Verdict.values)
    kind = _menu(Submission.Kind.values)
    detector = _menu(selecting.DETECTOR_NAMES)
    review = _menu(selecting.REVIEWS)
    shape = _menu(selecting.SHAPES)
    play = _menu(selecting.PLAYS)
    judged = _menu(selecting.JUDGED)

    field_order = ["search", "verdict", "kind", "level", "cohort", "player", "detector", "review", "shape", "play"]


class SelectionFilter(admin.ListFilter):
    """Hands the list's query string to `SelectionForm`."""

    title = "selection"

    def __init__(self, request: HttpRequest, params: dict[str, Any], model: Any, model_admin: Any) -> None:
        super().__init__(request, params, model, model_admin)
        self.form = SelectionForm(request.GET, staff(request))
        for name in self.form.fields:
            params.pop(name, None)

    def has_output(self) -> bool:
        return True

    def expected_parameters(self) -> list[str | None]:
        return list(self.form.fields)

    def choices(self, changelist: Any) -> Iterator[Any]:
        return iter(())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Submission]) -> QuerySet[Submission]:
        return self.form.narrow(queryset)
