"""The dashboard and the exports."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Min
from django.http import HttpRequest, HttpResponse

from games.admin.pages import Page, address, require, staff
from games.admin.selecting import DashboardForm, SelectionForm
from games.models import Board, Dashboard, Export, Level, Season, Submission
from games.models.ranking import Contest, Measure
from games.services.levels import patches
from games.services.reports import dashboard, exporting, selecting
from scoring.judging.moves import Json


@admin.register(Dashboard)
class DashboardAdmin(Page):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        # Every process loads the admin, and only this page needs Matplotlib.
        from games.admin import plots

        require(self.has_view_permission(request))
        form = DashboardForm(request.GET, staff(request))
        sound = form.is_valid()
        scope = form.scope()
        seen = Submission.objects.filter(selecting.seen_by(form.reader, "games.view_dashboard"))
        of_any_play = selecting.matching(seen, scope | {"play": None}, form.reader) if sound else seen.none()
        chosen = selecting.matching(of_any_play, {"play": scope.get("play")}, form.reader)
        scope["judged"] = "current"
        figures, proved, waiting = dashboard.figures(chosen), dashboard.proved_levels(), dashboard.waiting(form.reader)
        verdicts = [each for each in plots.COLOURS if figures.verdicts[each]]

        def shares(counts: dashboard.Shares, draw: Any) -> Json:
            table = [(label, [each[verdict] for verdict in verdicts]) for label, each in counts.items()]
            return {"plot": draw(counts, verdicts) if counts else "", "columns": verdicts, "rows": table}

        return self.render(
            request,
            "dashboard",
            "Dashboard",
            form=form,
            figures=figures,
            total=figures.verdicts.total(),
            play=scope.get("play"),
            left_out=dashboard.left_out(of_any_play, scope.get("play")),
            listed=address("submission_changelist", **scope),
            exported=address("export_changelist", **scope),
            over_time=shares(figures.over_time, plots.shares_over_time),
            by_level=shares(figures.by_level, plots.shares),
            by_player=shares(figures.by_player, plots.shares),
            by_shape=shares(figures.by_shape, plots.shares),
            underrated=address("submission_changelist", **scope, shape="underrated"),
            overrated=address("submission_changelist", **scope, shape="overrated"),
            proved=proved,
            crowd_only=len(proved[dashboard.CROWD_ONLY]),
            goals=sum(map(len, proved.values())),
            proved_plot=plots.counts({name: len(levels) for name, levels in proved.items()}, "levels"),
            waiting=waiting,
            to_review=sum(waiting.ages.values()),
            age_plot=plots.counts(waiting.ages, "assertions"),
        )


def _by_slug(rows: Any, every: str) -> forms.ModelChoiceField:
    return forms.ModelChoiceField(rows.order_by("slug"), to_field_name="slug", required=False, empty_label=every)


class LeaderboardForm(forms.Form):
    level = _by_slug(Level.objects.filter(practice=False, private=False).only("slug"), "all")
    season = _by_slug(Season.objects.all(), "all time")
    points = forms.ChoiceField(label="Ranked on", choices=Measure.choices, required=False)


class SolutionsForm(forms.Form):
    board = _by_slug(Board.objects.filter(private=False).only("slug"), "all")


class BoardsLeaderboardForm(SolutionsForm, LeaderboardForm):
    level = None  # type: ignore[assignment]
    field_order = ["board"]


class PracticeForm(forms.Form):
    level = _by_slug(Level.objects.filter(practice=True, private=False).only("slug"), "all")


class PatchForm(forms.Form):
    tree = forms.TypedChoiceField(coerce=int, required=False, empty_value=None)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # A tree goes by its first level, since its place on the server is not for the page.
        trees = patches.exportable().exclude(root="").values("root").annotate(first=Min("pk")).order_by("first")
        self.roots = {each["first"]: each["root"] for each in trees}
        choices = [(first, PurePath(root).name) for first, root in self.roots.items()]
        self.fields["tree"].choices = choices or [("", "the uploaded files")]  # type: ignore[attr-defined]

    def download(self) -> HttpResponse:
        levels = patches.of_trees(self.roots.get(self.cleaned_data["tree"]))
        return exporting.text_file(patches.FILE_NAME, patches.patch_of(list(levels)).text)


@admin.register(Export)
class ExportAdmin(Page):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        require(self.has_view_permission(request))
        asked, _, ending = request.GET.get("file", "").partition(".")
        makers: dict[str, Callable[..., forms.Form]] = {
            "assertions": partial(SelectionForm, reader=staff(request)),
            "leaderboard": LeaderboardForm,
            "practice": PracticeForm,
            "solutions": SolutionsForm,
            "boards": BoardsLeaderboardForm,
        }
        shown = {
            name: form(request.GET if name == asked else None, auto_id=f"{name}_%s") for name, form in makers.items()
        }
        if asked in shown and ending in exporting.MEDIA_TYPES and shown[asked].is_valid():
            return exporting.download(_records(shown[asked]), ending, marked=True)
        if request.user.has_perms(patches.PERMISSIONS):
            shown["proofs"] = patch = PatchForm(request.GET if asked == "proofs" else None)
            if patch.is_valid():
                return patch.download()
        require(asked != "proofs" or "proofs" in shown)
        return self.render(request, "exports", "Exports", **shown)


def _records(form: forms.Form) -> exporting.Records:
    if isinstance(form, SelectionForm):
        return exporting.assertions(form.narrow(Submission.objects.all()), form.reader)
    measure = Measure(form.cleaned_data.pop("points", "") or Measure.POINTS)
    ids = {name: chosen.pk for name, chosen in form.cleaned_data.items() if chosen}
    subject = ids.get("level") or ids.get("board")
    if isinstance(form, LeaderboardForm):
        game = Contest.BOARDS if isinstance(form, BoardsLeaderboardForm) else Contest.LOOPS
        return exporting.leaderboard(subject, ids.get("season"), measure, game=game)
    return exporting.solutions(subject) if isinstance(form, SolutionsForm) else exporting.practice(subject)
