"""Levels: looking one over, publishing, retiring, and its proof."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from games.admin import showing
from games.admin.pages import Record, address, badge, column, conflict_shown, require, sent, staff
from games.admin.uploads import ReplaceForm
from games.models import Level, LevelData, Submission
from games.services.levels import adjusting, importing, offering, patches, preparing, proofs, replacing, uploads
from games.services.play import rescoring_requests
from games.services.reports import exporting
from scoring.errors import Refusal
from scoring.judging.puzzle.puzzle import BASELINE, POOLED

MOVES = {"publish": (offering.publish, "Published"), "retire": (offering.retire, "Retired")}
SHOWN_PROVERS = 20


class LevelForm(forms.ModelForm):
    class Meta:
        model = Level
        fields = ("title", "slug", "difficulty", "tutorial", "hint", "hide_source", "private")
        widgets = {"hint": forms.Textarea({"rows": 2})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.state in Level.PUBLISHED and not self.instance.retired_as_draft:
            # Players' links and other programs hold it by now.
            del self.fields["slug"]

    def clean_slug(self) -> str:
        slug = self.cleaned_data["slug"].lower()
        if slug in importing.RESERVED_SLUGS:
            raise forms.ValidationError("The API has a route of this name. Choose another.")
        return slug


@admin.register(Level)
class LevelAdmin(Record):
    list_display = ("slug", "title", "place", "standing", "goal", "termination", "machines_prove", "assertions")
    list_filter = (
        "state",
        "kind",
        "goal",
        "termination",
        "machines_prove",
        "practice",
        "private",
        "hide_source",
        "difficulty",
    )
    search_fields = ("slug", "title", "path", "function")
    ordering = ("slug",)
    actions = ("publish", "retire")
    change_list_template = "admin/desk/levels.html"
    pages = {"proof": "<int:object_id>/proof/", "replace": "<int:object_id>/replace/"}

    standing = column("state", "state", badge, ordering="state")
    assertions = column("assertions", "played", ordering="played")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Level]:
        played = Submission.objects.filter(level=OuterRef("pk")).values("level").annotate(n=Count("pk")).values("n")
        return super().get_queryset(request).annotate(played=Coalesce(Subquery(played), 0))

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("games.change_level")

    @admin.display(ordering="path")
    def place(self, level: Level) -> str:
        return ": ".join(filter(None, (level.path, level.function)))

    @admin.action(description="Publish", permissions=["change"])
    def publish(self, request: HttpRequest, chosen: QuerySet[Level]) -> None:
        self._move(request, list(chosen), "publish")

    @admin.action(description="Retire", permissions=["change"])
    def retire(self, request: HttpRequest, chosen: QuerySet[Level]) -> None:
        self._move(request, list(chosen), "retire")

    def _move(self, request: HttpRequest, chosen: list[Level], name: str) -> None:
        move, done = MOVES[name]
        moved = []
        for level in chosen:
            with conflict_shown(request):
                move(level)
                self.log_change(request, level, f"{done}.")
                moved.append(level.slug)
        if moved:
            messages.success(request, f"{done} {', '.join(moved)}.")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        level, step = self.find(request, object_id), request.POST.get("step")
        # On a copy, since a form writes even refused values to its instance.
        form = LevelForm(request.POST if step == "save" else None, instance=Level.objects.get(pk=level.pk))
        if request.method != "POST":
            return self._show(request, level, form)
        if step in ("rescore", "reprove", "redetect", "termination"):
            require(request.user.has_perm("games.add_rescoring"))
            job = rescoring_requests.request(
                {},
                level=level,
                reprove=step == "reprove",
                redetect=step == "redetect",
                termination=step == "termination",
                dry_run=step != "rescore",
                by=staff(request),
            )
            return redirect(address("rescoring_change", job.pk))
        require(self.has_change_permission(request))
        if step in MOVES:
            self._move(request, [level], step)
        elif form.is_valid():
            adjusting.save(form.instance, form.changed_data)
            self.log_change(request, form.instance, self.construct_change_message(request, form, None))
            messages.success(request, "Saved.")
        else:
            messages.error(request, "The settings were not saved. See why below.")
            return self._show(request, level, form)
        return redirect(request.get_full_path())

    def _show(self, request: HttpRequest, level: Level, form: LevelForm) -> HttpResponse:
        data = LevelData.objects.only("source", "loops", "goal_parts", "facts", "arguments").get(level=level)
        pool = level.pools.filter(player=None, cohort=None).defer("saved").first()
        detectors = [each for each in level.reports if each["detector"] not in (BASELINE, POOLED)]
        return self.render(
            request,
            "level",
            level.title,
            level=level,
            form=form,
            pool=pool,
            old_versions=level.old_versions.only("slug", "version", "current").order_by("version"),
            offers=replacing.unfinished(level).exclude(upload=None).values_list("upload", flat=True),
            refresh=level.state == Level.State.PREPARING,
            detectors=detectors,
            late=[each["detector"] for each in detectors if not each["finished"] and not each.get("problem")],
            provers=level.provers.filter(cohort=None).select_related("player").order_by("pk")[:SHOWN_PROVERS],
            flags=showing.flags(*reading) if (reading := preparing.reading_of(level)) else [],
            source=showing.source_lines(data),
            arguments=showing.arguments(data, pool.view if pool else {}),
            loops=[showing.rows(loop) | {"facts": showing.facts(data, loop["number"])} for loop in data.loops],
        )

    def replace_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        level = self.find(request, str(object_id))
        require(self.has_change_permission(request) and level.current_id is None)
        reading, headers = preparing.reading_of(level) or (None, [])
        form = ReplaceForm(*sent(request), reading=reading)
        if not form.is_valid():
            return self.render(
                request, "replace_form", f"Replace {level.title}", form=form, level=level, headers=headers
            )
        file, declarations = form.cleaned_data["file"], form.cleaned_data["declarations"]
        declared = declarations.read() if declarations else b""
        others = {"headers": form.cleaned_data["headers"], "declarations": declared, "reading": form.reading()}
        upload = uploads.queue_replacement(level, file.name, file.read(), staff(request), **others)
        return redirect(address("upload_change", upload.pk))

    def proof_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        """Staff get it even where the source is hidden or the level is retired."""
        level = self.find(request, str(object_id))
        pool = level.pools.filter(player=None, cohort=None).defer("saved").first()
        try:
            source = pool and proofs.annotated_source(level, pool)
            if source is None and request.user.has_perms(patches.PERMISSIONS):
                source = proofs.known_source(level)
        except Refusal as refusal:
            messages.error(request, f"The proof cannot be written as ACSL: {refusal}")
            return redirect(address("level_change", level.pk))
        if source is None:
            raise Http404
        return exporting.text_file(proofs.file_name(level), source)
