"""What the desk's pages share. Django's own add, change and delete are off, so that only a service writes."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from games.models import Player
from games.services.cohorts import admitting
from games.services.errors import Conflict


def staff(request: HttpRequest) -> Player:
    assert isinstance(request.user, Player)
    return request.user


def owns_a_cohort(request: HttpRequest) -> bool:
    """Asked for each entry of the menu, and so kept for the request. Nobody is signed in on the sign-in page."""
    if "owns_a_cohort" not in vars(request):
        vars(request)["owns_a_cohort"] = isinstance(request.user, Player) and admitting.owns_any(request.user)
    return vars(request)["owns_a_cohort"]


def sent(request: HttpRequest) -> tuple[Any, ...]:
    """What a form with files is bound to."""
    return (request.POST, request.FILES) if request.method == "POST" else ()


def require(allowed: bool) -> None:
    if not allowed:
        raise PermissionDenied


def address(page: str, *args: object, **query: object) -> str:
    return reverse(f"admin:games_{page}", args=args, query={name: str(value) for name, value in query.items()})


def badge(word: str) -> str:
    return format_html('<span class="badge {0}">{0}</span>', word)


def minute(moment: datetime) -> str:
    return format_html("<time>{}</time>", f"{moment:%Y-%m-%d %H:%M}")


def column(
    heading: str, attribute: str, show: Callable[[Any], object] = lambda value: value, *, ordering: str | None = None
) -> Any:
    """A column of a list that shows one attribute of each row, which may have dots."""
    return admin.display(lambda _, row: show(attrgetter(attribute)(row)), description=heading, ordering=ordering)


@contextmanager
def conflict_shown(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Conflict as conflict:
        messages.error(request, str(conflict))


class Record(admin.ModelAdmin):
    """A model that can only be read."""

    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER
    # Its other pages: each one's route, by the name of its method without `_view`.
    pages: Mapping[str, str] = {}

    def get_urls(self) -> list[URLPattern]:
        guarded, prefix = self.admin_site.admin_view, f"games_{self.opts.model_name}"
        own = (path(to, guarded(getattr(self, f"{x}_view")), name=f"{prefix}_{x}") for x, to in self.pages.items())
        return [*own, *super().get_urls()]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        title = str(self.opts.verbose_name_plural).capitalize()
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        # Django looks for the record first, and would tell someone with no leave whether it is there.
        require(self.has_view_permission(request))
        return super().history_view(request, object_id, extra_context)

    def find(self, request: HttpRequest, object_id: str) -> Any:
        require(self.has_view_permission(request))
        found = self.get_object(request, object_id)
        if found is None:
            raise Http404
        return found

    def done(self, request: HttpRequest, record: Any, words: str) -> None:
        self.log_change(request, record, words)
        messages.success(request, words)

    def render(self, request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
        request.current_app = self.admin_site.name
        shared = self.admin_site.each_context(request) | {"opts": self.opts, "title": title}
        shared["list_query"] = request.GET.get("_changelist_filters")
        return TemplateResponse(request, f"admin/desk/{template}.html", shared | context)


class Page(Record):
    """An entry in the menu that is one page, `changelist_view`, with no objects behind it."""

    def get_urls(self) -> list[URLPattern]:
        name = f"games_{self.opts.model_name}_changelist"
        return [path("", self.admin_site.admin_view(self.changelist_view), name=name)]
