"""An owner's cohorts: their settings, members, gradebooks, payouts and comparisons."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from games.admin.cohort_forms import CohortForm, ExtensionForm, PlaceForm, RosterForm, refusals_on
from games.admin.pages import Record, address, badge, column, conflict_shown, minute, owns_a_cohort, require, staff
from games.api.owning import join_link
from games.models import Cohort, Level
from games.models.ranking import Contest
from games.services.cohorts import admitting, arranging, joining, paying, progress, rosters
from games.services.errors import Conflict, Unknown
from games.services.reports import cohort_records, comparing, exporting
from scoring.judging.moves import Json

PROLIFIC_QUERY = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
SHOWN_NOTICES = 10


@admin.register(Cohort)
class CohortAdmin(Record):
    list_display = ("name", "slug", "standing", "kind", "joined", "closes")
    search_fields = ("name", "slug")
    ordering = ("-pk",)
    actions = ("compare",)
    pages = {
        "compare": "compare/",
        "settings": "<int:object_id>/settings/",
        "export": "<int:object_id>/export/",
        "member": "<int:object_id>/members/<int:member_id>/",
    }

    standing = column("state", "state", badge)
    kind = column("pools", "pools", ordering="pools")
    joined = column("members", "playing", ordering="playing")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Cohort]:
        playing = Q(members__removed=False, members__joined_at__isnull=False)
        return admitting.managed_by(staff(request)).annotate(playing=Count("members", filter=playing)).order_by("-pk")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("games.add_cohort")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_add_permission(request) or owns_a_cohort(request)

    @admin.display(ordering="closes_at")
    def closes(self, cohort: Cohort) -> str:
        return minute(cohort.closes_at) if cohort.closes_at else ""

    @admin.action(description="Compare", permissions=["view"])
    def compare(self, request: HttpRequest, chosen: QuerySet[Cohort]) -> HttpResponse:
        return redirect(reverse("admin:games_cohort_compare", query=[("cohort", each.slug) for each in chosen[::-1]]))

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(self.has_add_permission(request))
        form = CohortForm(request.POST or None, staff(request))
        if form.is_valid():
            with refusals_on(form):
                cohort = arranging.create(staff(request), **form.settings())
                self.log_addition(request, cohort, "Made.")
                return redirect(address("cohort_change", cohort.pk))
        return self.render(request, "cohort_form", "New cohort", form=form)

    def settings_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        cohort = self.find(request, str(object_id))
        form, title = CohortForm(request.POST or None, staff(request), cohort), f"Settings of {cohort.name}"
        if form.is_valid():
            with refusals_on(form):
                arranging.change(cohort, staff(request), **form.settings())
                self.done(request, cohort, "Saved.")
                still_theirs = self.get_queryset(request).filter(pk=cohort.pk).exists()
                return redirect(address("cohort_change", cohort.pk) if still_theirs else reverse("admin:index"))
        return self.render(request, "cohort_form", title, form=form, cohort=cohort)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        cohort, step = self.find(request, object_id), request.POST.get("step")
        form = RosterForm(request.POST, request.FILES) if step == "roster" else RosterForm()
        if form.is_valid():
            self._enrol(request, cohort, form)
        elif step == "code":
            arranging.renew_code(cohort)
            self.done(request, cohort, "The cohort has a new code. The old one no longer works.")
        elif step == "close" and cohort.state == "open":
            arranging.change(cohort, staff(request), closes_at=timezone.now())
            self.done(request, cohort, "Closed. Extensions still hold, and the settings can reopen it.")
        elif step == "pay" and cohort.state == "closed":
            payout, _ = paying.pay_out(cohort)
            self.done(request, cohort, f"Recorded {payout}. Download it below." if payout else "Nothing is owed.")
        if request.method == "POST" and not form.errors:
            return redirect(request.get_full_path())
        link = join_link(request, cohort.code)
        shown = {"link": link, "prolific_link": link + PROLIFIC_QUERY}
        return self.render(request, "cohort", cohort.name, cohort=cohort, form=form, **shown, **_gradebook(cohort))

    def _enrol(self, request: HttpRequest, cohort: Cohort, form: RosterForm) -> None:
        with refusals_on(form):
            roster = rosters.read(rosters.text_of(form.cleaned_data["roster"].read()))
            done = rosters.enrol(cohort, roster, form.cleaned_data["section"])
            known = f" {done.known} had one already." if done.known else ""
            self.done(request, cohort, f"Made a place for {done.added} student{pluralize(done.added)}.{known}")
            more = len(done.notices) - SHOWN_NOTICES
            for notice in [*done.notices[:SHOWN_NOTICES], *[f"So are {more} more."] * (more > 0)]:
                messages.warning(request, notice)

    def member_view(self, request: HttpRequest, object_id: int, member_id: int) -> HttpResponse:
        cohort, step = self.find(request, str(object_id)), request.POST.get("step")
        member = get_object_or_404(cohort.members, pk=member_id)
        title = member.name or (member.player and member.player.username) or member.external_id or str(member)
        form = ExtensionForm(request.POST if step == "extend" else None, initial={"extended_to": member.extended_to})
        places = PlaceForm(request.POST if step == "seat" else None, cohort)
        if places.is_valid():
            with refusals_on(places):
                joining.seat(member, places.cleaned_data["place"])
                self.done(request, cohort, f"Gave {title} the place of {member.name}.")
        elif form.is_valid():
            with refusals_on(form):
                joining.extend(member, form.cleaned_data["extended_to"])
                self.done(request, cohort, f"Saved the extension of {title}.")
        elif step in ("remove", "restore"):
            joining.set_removed(member, step == "remove")
            self.done(request, cohort, f"{step.capitalize()}d {title}.")
        elif step == "release":
            with conflict_shown(request):
                joining.release(member)
                self.done(request, cohort, f"Freed the place of {title}.")
        if request.method == "POST" and not (form.errors or places.errors):
            return redirect(address("cohort_change", cohort.pk))
        (own,), link = progress.transcripts(cohort, member), join_link(request, member.code)
        forms = {"form": form, "places": places if places.errors or joining.is_off_roster(member) else None}
        return self.render(request, "member", title, cohort=cohort, member=member, own=own, link=link, **forms)

    def export_view(self, request: HttpRequest, object_id: int) -> Any:
        """No download records a payout. The cohort's page has a button for that."""
        cohort, query = self.find(request, str(object_id)), request.GET
        asked, _, ending = query.get("file", "gradebook.csv").partition(".")
        platform, number = query.get("platform", ""), query.get("payout", "0")
        if ending not in exporting.MEDIA_TYPES or platform not in cohort_records.PAYABLE:
            raise Http404
        makers = {
            "gradebook": lambda: cohort_records.gradebook(cohort),
            "members": lambda: cohort_records.members(cohort, lambda code: join_link(request, code)),
            "leaderboard": lambda: exporting.leaderboard(cohort_id=cohort.pk),
            "assertions": lambda: exporting.assertions(cohort.submissions.all(), staff(request)),
            "boards": lambda: exporting.leaderboard(cohort_id=cohort.pk, game=Contest.BOARDS),
            "solutions": lambda: exporting.solutions(cohort=cohort),
            "payouts": lambda: cohort_records.payouts(cohort, platform=platform, number=int(number), preview=True),
        }
        if asked not in makers or not (number.isdecimal() and len(number) < 9):
            raise Http404
        try:
            return exporting.download(makers[asked](), ending, marked=True)
        except (Unknown, Conflict):
            raise Http404 from None

    def compare_view(self, request: HttpRequest) -> HttpResponse:
        # Every process loads the admin, and few pages need Matplotlib.
        from games.admin import comparison_plots

        require(self.has_view_permission(request))
        own, slugs = {each.slug: each for each in self.get_queryset(request)}, request.GET.getlist("cohort")
        chosen = [own[slug] for slug in dict.fromkeys(slugs) if slug in own]
        if len(chosen) > comparing.MOST_COHORTS:
            messages.warning(request, f"The limit is {comparing.MOST_COHORTS} cohorts, so the rest are left out.")
        profiles = [comparing.profile(each) for each in chosen[: comparing.MOST_COHORTS]]
        drawn = comparison_plots.all_of(profiles) if profiles else {}
        return self.render(
            request, "comparison", "Comparison", cohorts=own.values(), chosen=chosen, profiles=profiles, **drawn
        )


def _gradebook(cohort: Cohort) -> Json:
    statements, levels = paying.owed(cohort), progress.assignments(cohort)
    rows = [
        vars(each)
        | {
            "amount": each.amount,
            "grades": [
                (cohort_records.grade(lesson, effort), effort.done) for _, lesson, effort in each.transcript.everything
            ],
        }
        for each in statements
    ]
    members = [each.transcript.member for each in statements]
    return {
        "rows": rows,
        "levels": levels,
        "boards": arranging.boards_of(cohort),
        "unready": [each.level for each in levels if each.level.state != Level.State.READY],
        "strays": sum(not each.name for each in members) if any(not each.joined_at for each in members) else 0,
        "exposed": [each.level for each in levels if cohort.apart and not each.lesson and not each.level.private],
        "removed": cohort.members.filter(removed=True).select_related("player").order_by("pk"),
        "joined": sum(each.joined_at is not None for each in members),
        "has_sections": any(each.section for each in members),
        "completed": sum(each.transcript.completed for each in statements),
        "owed": sum((each.amount for each in statements), paying.NOTHING),
        "payouts": cohort.payouts.annotate(total=Sum("wages__amount")).order_by("number"),
    }
