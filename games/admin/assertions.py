"""Assertions, the queue of those that need a person, and the logs of decisions and awards."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ActionForm
from django.contrib.admin.templatetags.admin_urls import add_preserved_filters
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.utils.html import format_html

from games.admin import showing
from games.admin.pages import Record, address, badge, column, minute, owns_a_cohort, require, staff
from games.admin.selecting import SelectionFilter, SelectionForm
from games.models import Award, Decision, LevelData, Queue, Submission
from games.services.errors import Conflict
from games.services.play import reviewing
from games.services.reports import selecting
from scoring.judging.display import cause_in_words

Review = Decision.Review
AFTERWARDS = {
    "accepted": "A worker now pays what is still new. One that has become false or a duplicate earns nothing.",
    "rejected": "A worker now withdraws any points.",
    "restored": "A worker now gives back the verdict.",
}
LISTED_CHARACTERS = 140


class BulkForm(ActionForm):
    note = forms.CharField(label="Note:", required=False, max_length=reviewing.MAX_NOTE)


class DecisionForm(forms.Form):
    review = forms.ChoiceField(choices=Review.choices)
    note = forms.CharField(required=False, max_length=reviewing.MAX_NOTE, widget=forms.Textarea({"rows": 2}))


def _code(text: str) -> str:
    return format_html("<code>{}</code>", text[:LISTED_CHARACTERS] + "…" * (len(text) > LISTED_CHARACTERS))


def _outcome(submission: Submission) -> str:
    return f"{submission.verdict}, with {submission.points} point{pluralize(submission.points)}"


@admin.register(Submission)
class AssertionAdmin(Record):
    list_display = ("assertion", "standing", "points", "beyond", "level_slug", "player_name", "detectors", "submitted")
    list_filter = (SelectionFilter,)
    ordering = ("-pk",)
    actions = ("accept", "reject", "restore")
    action_form = BulkForm
    show_full_result_count = False
    change_list_template = "admin/desk/assertions.html"

    level_slug = column("level", "level.slug")
    submitted = column("submitted", "created_at", minute, ordering="pk")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Submission]:
        # Fetched apart, since a join makes the database sort wide rows to find one page of them.
        return super().get_queryset(request).filter(self._seen(request)).prefetch_related("level", "player")

    def _seen(self, request: HttpRequest) -> Q:
        return selecting.seen_by(staff(request), "games.view_submission")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_view_permission(request, obj) or owns_a_cohort(request)

    def has_review_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(selecting.REVIEWING) or owns_a_cohort(request)

    @admin.display(ordering="pk")
    def assertion(self, submission: Submission) -> str:
        return _code(submission.text)

    @admin.display(description="verdict", ordering="verdict")
    def standing(self, submission: Submission) -> str:
        return format_html("{} {}", badge(submission.verdict or submission.status), submission.review)

    @admin.display(description="player")
    def player_name(self, submission: Submission) -> str:
        return format_html("<bdi>{}</bdi>", submission.player.username)

    @admin.display(description="detected by")
    def detectors(self, submission: Submission) -> str:
        return ", ".join(submission.detected_by)

    @admin.action(description="Accept", permissions=["review"])
    def accept(self, request: HttpRequest, chosen: QuerySet[Submission]) -> None:
        self._decide(request, chosen[: reviewing.MAX_AT_ONCE + 1], Review.ACCEPTED, request.POST.get("note", ""))

    @admin.action(description="Reject", permissions=["review"])
    def reject(self, request: HttpRequest, chosen: QuerySet[Submission]) -> None:
        self._decide(request, chosen[: reviewing.MAX_AT_ONCE + 1], Review.REJECTED, request.POST.get("note", ""))

    @admin.action(description="Restore a rejected one", permissions=["review"])
    def restore(self, request: HttpRequest, chosen: QuerySet[Submission]) -> None:
        self._decide(request, chosen[: reviewing.MAX_AT_ONCE + 1], Review.RESTORED, request.POST.get("note", ""))

    def _may_decide(self, request: HttpRequest, chosen: list[Submission]) -> bool:
        decidable = Submission.objects.filter(selecting.decided_by(staff(request)), pk__in=[each.pk for each in chosen])
        return decidable.count() == len(chosen)

    def _decide(self, request: HttpRequest, chosen: Iterable[Submission], review: str, note: str) -> bool:
        chosen = list(chosen)
        require(self._may_decide(request, chosen))
        try:
            count = len(reviewing.decide(chosen, review, staff(request), note.strip()))
        except Conflict as conflict:
            messages.error(request, f"{conflict} Nothing was decided.")
            return False
        if count:
            done = f"{count} assertion{pluralize(count)} {review}. {AFTERWARDS[review]}"
            shows = request.user.has_perm("games.view_decision") or owns_a_cohort(request)
            link = format_html('<a href="{}">See what came of it</a>.', address("decision_changelist")) if shows else ""
            messages.success(request, format_html("{} {}", done, link))
        else:
            messages.info(request, f"Already {review}.")
        return True

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        # Not through `get_queryset`: another reviewer may just have taken it out of the queue.
        rows = Submission.objects.filter(self._seen(request)).select_related("level", "player", "pool")
        return rows.filter(pk=object_id).first() if object_id.isdecimal() and len(object_id) < 19 else None

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        submission, form = self.find(request, object_id), DecisionForm(request.POST or None)
        if request.method == "POST":
            require(self.has_review_permission(request))
            if form.is_valid() and self._decide(request, [submission], **form.cleaned_data):
                return redirect(self._after_deciding(request, submission))
        latest = reviewing.latest_reviews([submission]).get(submission.pk)
        data = LevelData.objects.only("source", "loops", "goal_parts").get(level=submission.level_id)
        decisions = list(submission.decisions.select_related("reviewer").order_by("pk"))
        return self.render(
            request,
            "assertion",
            f"Assertion {submission.pk}",
            assertion=submission,
            form=form,
            may_review=self._may_decide(request, [submission]),
            cannot={each: reviewing.obstacle(submission, each, staff(request), latest) for each in Review.values},
            decisions=decisions,
            rejected=latest == Review.REJECTED,
            outcome=_outcome(submission),
            refresh=request.method == "GET" and any(each.status == "waiting" for each in decisions),
            point=showing.point_name(data, submission.loop),
            point_kind=showing.point_kind(data, submission.loop),
            awards=submission.awards.order_by("pk"),
            cause=cause_in_words((submission.counterexample or {}).get("cause")),
            states=showing.states(
                submission.counterexample, submission.kind, showing.point_kind(data, submission.loop)
            ),
            source=showing.source_lines(data),
            loops=[showing.rows(loop) for loop in data.loops if loop["number"] == submission.loop],
        )

    def _after_deciding(self, request: HttpRequest, submission: Submission) -> str:
        return request.get_full_path()


@admin.register(Queue)
class QueueAdmin(AssertionAdmin):
    list_display = ("assertion", "standing", "level_slug", "player_name", "submitted")  # type: ignore[assignment]
    ordering = ("pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Submission]:
        return reviewing.needing_review().filter(self._seen(request)).prefetch_related("level", "player").order_by("pk")

    def _seen(self, request: HttpRequest) -> Q:
        return selecting.decided_by(staff(request))

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_review_permission(request)

    def _after_deciding(self, request: HttpRequest, submission: Submission) -> str:
        """The next one under the same filters, or else the queue."""
        filters = SelectionForm(QueryDict(request.GET.get("_changelist_filters", "")), staff(request))
        left = filters.narrow(reviewing.needing_review().filter(self._seen(request)))
        following = left.filter(pk__gt=submission.pk).order_by("pk").values_list("pk", flat=True).first()
        page = address("queue_change", following) if following else address("queue_changelist")
        return add_preserved_filters(
            {"preserved_filters": self.get_preserved_filters(request), "opts": self.opts}, page
        )


class Log(Record):
    """A list whose entries have no page of their own, and lead to their assertion."""

    list_display_links = None
    ordering = ("-pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        entries, reader = super().get_queryset(request), staff(request)
        seen = Submission.objects.filter(selecting.seen_by(reader, f"games.view_{self.opts.model_name}"))
        return entries if reader.is_superuser else entries.filter(Q(submission=None) | Q(submission__in=seen))

    @admin.display(ordering="submission")
    def assertion(self, entry: Decision | Award) -> str:
        if entry.submission is None:
            return ""
        page = address("submission_change", entry.submission_id)
        return format_html('<a href="{}">{}</a>', page, _code(entry.submission.text))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        require(request.method != "POST")
        assertion = self.find(request, object_id).submission_id
        return redirect(address("submission_change", assertion) if assertion else address("award_changelist"))


@admin.register(Decision)
class DecisionAdmin(Log):
    list_display = ("assertion", "decided", "now", "note", "reviewer", "made")
    list_select_related = ("submission", "reviewer")
    list_filter = ("review", "created_at")
    search_fields = ("note", "reviewer__username")

    made = column("made", "created_at", minute, ordering="pk")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_view_permission(request, obj) or owns_a_cohort(request)

    @admin.display(description="it is now")
    def now(self, decision: Decision) -> str:
        return "" if decision.status == "waiting" else _outcome(decision.submission)

    @admin.display(description="review", ordering="review")
    def decided(self, decision: Decision) -> str:
        return format_html("{} {}", badge(decision.review), "" if decision.status == "applied" else decision.status)


@admin.register(Award)
class AwardAdmin(Log):
    list_display = ("assertion", "points", "beyond", "kind", "player", "level", "board", "earned")
    list_select_related = ("submission", "player", "level", "board")
    list_filter = ("kind", "season")
    search_fields = ("player__username", "level__slug", "board__slug")

    earned = column("earned", "earned_at", minute, ordering="earned_at")
