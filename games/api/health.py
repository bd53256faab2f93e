from collections.abc import Callable

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from games.services.levels import offering

View = Callable[[HttpRequest], HttpResponseBase]


def answer_health_checks(get_response: View) -> View:
    """The first middleware. A load balancer asks by address and over plain HTTP, which the others would refuse."""
    return lambda request: healthz(request) if request.path_info == "/healthz" else get_response(request)


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 once the service can take submissions. That needs the database and a level, but not the broker."""
    try:
        if not offering.starting_up():
            return JsonResponse({"status": "ok"})
        detail = "The first levels are being prepared."
    except DatabaseError:
        detail = "The database is not answering, or has not been migrated."
    return JsonResponse({"code": "unavailable", "detail": detail}, status=503)
