"""Boards: their cost over time against the machines', their results, and running the machines again."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from games.admin.pages import Record, address, badge, column, conflict_shown, minute, require, staff
from games.admin.uploads import small_enough
from games.models import Board, Level, Player, Solution, Upload
from games.models.levels import Progress
from games.services.boards import offering, rescoring, results, uploads
from games.services.cohorts import admitting
from games.services.play import rescoring_requests
from games.services.reports import exporting

MOVES = {"publish": (offering.publish, "Published."), "retire": (offering.retire, "Retired.")}
FILES: dict[str, Callable[[Board], tuple[str, str]]] = {
    "solution": results.solution_file,
    "clauses": results.problem_file,
}
SHOWN_POOLS = 4
SHOWN_CHANGES = 50


class BoardForm(forms.ModelForm):
    class Meta:
        model = Board
        fields = ("title", "hint", "private")
        widgets = {"hint": forms.Textarea({"rows": 2})}


class UploadForm(forms.Form):
    file = forms.FileField(
        max_length=200,
        validators=[small_enough],
        help_text="DIMACS CNF or WCNF, a Paradox level, or type constraints in JSON. It may end in .gz, .xz or .bz2.",
    )
    practice = forms.BooleanField(required=False, help_text="No points, and a separate pool for each player.")
    private = forms.BooleanField(required=False, help_text="Only the cohorts that are given it can see it.")


class BudgetForm(forms.Form):
    seconds = forms.FloatField(
        label="CPU seconds",
        min_value=0.1,
        max_value=settings.BACKGROUND_SECONDS / 3,
        help_text="For longer, use the command rescore --redetect --seconds N.",
    )


def _may_see(reader: Player, prefix: str = "") -> Q:
    """The public's pools, and those of the reader's own cohorts."""
    return Q(**{f"{prefix}cohort": None}) | Q(**{f"{prefix}cohort__in": admitting.managed_by(reader)})


@admin.register(Board)
class BoardAdmin(Record):
    list_display = ("slug", "title", "standing", "practice", "variables", "greedy_cost", "search_cost", "best", "sent")
    list_filter = ("state", "practice", "private", "optimal")
    search_fields = ("slug", "title")
    ordering = ("slug",)
    pages = {"file": "<int:object_id>/file/<slug:which>/", "upload": "upload/<int:upload_id>/"}

    standing = column("state", "state", badge, ordering="state")
    sent = column("solutions", "played", ordering="played")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Board]:
        sent = Solution.objects.filter(board=OuterRef("pk")).values("board").annotate(n=Count("pk")).values("n")
        boards = super().get_queryset(request).annotate(played=Coalesce(Subquery(sent), 0))
        return offering.with_progress(boards, None, None)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("games.add_board")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_add_permission(request) or super().has_view_permission(request, obj)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("games.change_board")

    @admin.display(description="players' cost", ordering="cost")
    def best(self, board: Any) -> int | str:
        return "" if board.practice else board.cost

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(self.has_add_permission(request))
        form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
        if not form.is_valid():
            return self.render(request, "board_upload", "Upload a board", form=form)
        file = form.cleaned_data.pop("file")
        upload = uploads.queue_upload(file.name, file.read(), staff(request), **form.cleaned_data)
        return redirect(address("board_upload", upload.pk))

    def upload_view(self, request: HttpRequest, upload_id: int) -> HttpResponse:
        require(self.has_view_permission(request))
        upload = get_object_or_404(Upload.objects.defer("content"), pk=upload_id, options__has_key="board")
        if board := uploads.board_of(upload):
            if board.created_at < upload.created_at:
                messages.info(request, f"{upload.name} has the clauses of this board, so nothing was added.")
            return redirect(address("board_change", board.pk))
        waits = upload.state == Progress.WAITING
        return self.render(request, "board_upload", upload.name, error=upload.error, form=UploadForm(), refresh=waits)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        board, step = self.find(request, object_id), request.POST.get("step")
        # On a copy, since a form writes even refused values to its instance.
        form = BoardForm(request.POST if step == "save" else None, instance=Board.objects.get(pk=board.pk))
        suggested = min(4 * board.seconds, settings.BACKGROUND_SECONDS // 3)
        budget = BudgetForm(request.POST if step in ("preview", "redetect") else None, initial={"seconds": suggested})
        if budget.is_bound:
            require(request.user.has_perm("games.add_rescoring") and board.variables > 0)
        elif request.method == "POST":
            require(self.has_change_permission(request))
        if budget.is_valid():
            seconds = budget.cleaned_data["seconds"]
            rescoring_requests.request_for_board(board, seconds, dry_run=step == "preview", by=staff(request))
        elif form.is_valid():
            form.instance.save(update_fields=form.changed_data)
            self.done(request, board, "Saved.")
        elif step in MOVES:
            with conflict_shown(request):
                MOVES[step][0](board)
                self.done(request, board, MOVES[step][1])
        else:
            return self._show(request, board, form, budget)
        return redirect(request.get_full_path())

    def _show(self, request: HttpRequest, board: Board, form: BoardForm, budget: BudgetForm) -> HttpResponse:
        # Every process loads the admin, and few pages need Matplotlib.
        from games.admin import plots

        job, curves = board.rescorings.order_by("pk").last(), _curves(board, staff(request))
        report = job.reports[0] if job and job.reports else None
        return self.render(
            request,
            "board",
            board.title,
            board=board,
            form=form,
            budget=budget,
            plot=plots.descent(curves, board.greedy_cost, board.search_cost) if board.variables else "",
            pools=[(label, curve[-1][1], len(curve) - 2) for label, curve in curves.items()],
            job=job,
            report=report,
            changes=report and report["changes"][:SHOWN_CHANGES],
            refresh=board.state == Level.State.PREPARING or (job and job.state == Progress.WAITING),
        )

    def file_view(self, request: HttpRequest, object_id: int, which: str) -> HttpResponse:
        board = self.find(request, str(object_id))
        if which not in FILES or not rescoring.rescorable().filter(pk=board.pk).exists():
            raise Http404
        return exporting.text_file(*FILES[which](board))


def _curves(board: Board, reader: Player) -> dict[str, list[tuple[datetime, int]]]:
    """The public pool's, and the best few of the others, from the board's making until now."""
    others = board.pools.filter(_may_see(reader)).exclude(player=None, cohort=None).select_related("player", "cohort")
    pools = [*board.pools.filter(player=None, cohort=None), *others.defer("best").order_by("cost")[:SHOWN_POOLS]]
    steps: dict[str, list[tuple[datetime, int]]] = {} if board.practice else {"players": []}
    for pool in pools:
        owners = filter(None, (pool.cohort.slug if pool.cohort else "", pool.player.username if pool.player else ""))
        steps[": ".join(owners) or "players"] = results.descent(pool)
    curves = {label: [(board.created_at, board.greedy_cost), *each] for label, each in steps.items()}
    return {label: [*curve, (timezone.now(), curve[-1][1])] for label, curve in curves.items()}


@admin.register(Solution)
class SolutionAdmin(Record):
    list_display = ("id", "board", "player", "outcome", "cost", "best_before", "best", "points", "beyond", "sent")
    list_display_links = None
    list_select_related = ("board", "player")
    list_filter = ("verdict", "board")
    search_fields = ("player__username", "board__slug")
    fields = list_display
    ordering = ("-pk",)

    sent = column("sent", "created_at", minute, ordering="pk")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Solution]:
        return super().get_queryset(request).filter(_may_see(staff(request), "pool__")).defer("assignment")

    @admin.display(description="verdict", ordering="verdict")
    def outcome(self, solution: Solution) -> str:
        return badge(solution.verdict or solution.status)
