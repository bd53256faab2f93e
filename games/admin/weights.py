"""Rescoring, with new weights, proofs or machines: first a preview of what would change, then the work itself."""

import math
from collections import Counter
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from games.admin.pages import Page, Record, address, badge, column, conflict_shown, require, staff
from games.models import Player, Rescoring, Submission, Weight
from games.models.levels import Progress
from games.services.play import previews, rescoring_requests, weights
from games.services.reports import selecting
from scoring.detectors.registry import LARGEST_WEIGHT, NO_MACHINE, default_weights
from scoring.judging.moves import Json

SHOWN_CHANGES = 200
SHOWN_PLAYERS = 30
SHOWN_LEADERS = 10


class WeightsForm(forms.Form):
    reprove = forms.BooleanField(
        label="Check every proof afresh", required=False, help_text="One that fails is withdrawn, with its points."
    )
    redetect = forms.BooleanField(
        label="Run today's machines", required=False, help_text="Impostors are made and priced again. This is slow."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, default in default_weights().items():
            label = "no detector" if name == NO_MACHINE else name
            self.fields[name] = forms.IntegerField(
                label=label, min_value=0, max_value=LARGEST_WEIGHT, help_text=f"By default {default}."
            )
        self.order_fields(list(default_weights()))


@admin.register(Weight)
class WeightAdmin(Page):
    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("games.add_rescoring")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        require(self.has_view_permission(request))
        form = WeightsForm(request.POST or None, initial=weights.current())
        if not form.is_valid():
            return self.render(request, "weights", "Weights", form=form)
        chosen = form.cleaned_data
        reprove, redetect = chosen.pop("reprove"), chosen.pop("redetect")
        preview = rescoring_requests.request(
            chosen, reprove=reprove, redetect=redetect, dry_run=True, by=staff(request)
        )
        return redirect(address("rescoring_change", preview.pk))


@admin.register(Rescoring)
class RescoringAdmin(Record):
    list_display = ("name", "standing", "levels", "chosen_weights", "reprove", "redetect", "requested_by", "created_at")
    list_select_related = ("level", "requested_by")
    ordering = ("-pk",)

    standing = column("state", "state", badge)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Rescoring]:
        return super().get_queryset(request).filter(board=None).defer("reports")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("games.add_rescoring") or super().has_view_permission(request, obj)

    def name(self, job: Rescoring) -> str:
        return f"{'Preview' if job.dry_run else 'Rescoring'} {job.pk}"

    def levels(self, job: Rescoring) -> str:
        return job.level.slug if job.level else "all"

    @admin.display(description="weights")
    def chosen_weights(self, job: Rescoring) -> str:
        return ", ".join(f"{name} {job.weights[name]}" for name in default_weights() if name in job.weights)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        job, now = self.find(request, object_id), weights.current()
        may_apply = job.dry_run and job.state != Progress.WAITING and request.user.has_perm("games.add_rescoring")
        if request.method == "POST":
            require(may_apply)
            return redirect(address("rescoring_change", self._follow_up(request, job).pk))
        finished = job.dry_run and job.state != Progress.WAITING
        outdated, levels = finished and previews.outdated_by(job), previews.levels_of(job)
        return self.render(
            request,
            "rescoring",
            self.name(job),
            job=job,
            may_apply=may_apply,
            outdated=outdated,
            **(_forecast(job) if finished and not outdated else {}),
            refresh=job.state == Progress.WAITING,
            weights=[(name, weight, job.weights.get(name)) for name, weight in now.items()],
            done=levels.filter(pk__lte=job.done_up_to).count(),
            total=levels.count(),
            **_summary(_seen_of(job.reports, staff(request))),
        )

    def _follow_up(self, request: HttpRequest, preview: Rescoring) -> Rescoring:
        """The rescoring whose page comes next."""
        step = request.POST.get("step")
        if step == "again":
            return rescoring_requests.repeat(preview, staff(request))
        with conflict_shown(request):
            return rescoring_requests.apply(preview, staff(request), with_later_play=step == "with_later_play")
        return preview


def _forecast(preview: Rescoring) -> Json:
    """The top of the new leaderboard, and the largest changes below it."""
    shifts = previews.shifts(preview)
    largest = sorted(shifts[SHOWN_LEADERS:], key=lambda each: -abs(each.gain))[: SHOWN_PLAYERS - SHOWN_LEADERS]
    shown = [*shifts[:SHOWN_LEADERS], *sorted(largest, key=lambda each: each.rank[1] or math.inf)]
    names = dict(Player.objects.filter(pk__in=[each.player for each in shown]).values_list("pk", "username"))
    return {
        "shifts": [(names[each.player], each) for each in shown],
        "shift_count": len(shifts),
        "later_play": previews.later_play(preview),
    }


def _seen_of(reports: list[Json], reader: Player) -> list[Json]:
    """Without what they quote of pools that are closed to the reader."""
    if reader.is_superuser:
        return reports
    closed = Submission.objects.exclude(selecting.seen_by(reader, "games.add_rescoring"))
    closed = closed.filter(level__slug__in=[each["level"] for each in reports])
    ids, levels = set(closed.values_list("pk", flat=True)), set(closed.values_list("level__slug", flat=True))
    shown = [each | {"changes": [change for change in each["changes"] if change["id"] not in ids]} for each in reports]
    for report in shown:
        for name in {"withdrawn", "unconfirmed"} & report.keys() if report["level"] in levels else ():
            report[name] = ["(a proof that may be a cohort's)"] * len(report[name])
    return shown


def _summary(reports: list[Json]) -> Json:
    changes = [change | {"level": report["level"]} for report in reports for change in report["changes"]]
    gains: Counter[str] = Counter()
    for change in changes:
        gains[change["player"]] += _gain(change)
    players = sorted((each for each in gains.items() if each[1]), key=lambda each: -abs(each[1]))
    return {
        "levels": [report | {"gain": sum(map(_gain, report["changes"]))} for report in reports],
        "findings": [each for each in reports if any(map(each.get, ("withdrawn", "unconfirmed", "notes")))],
        "changes": sorted(changes, key=lambda change: -abs(_gain(change)))[:SHOWN_CHANGES],
        "change_count": len(changes),
        "players": players[:SHOWN_PLAYERS],
        "player_count": len(players),
    }


def _gain(change: Json) -> int:
    before, after = change["points"]
    return after - before
