from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from games.services import levels


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 once the service can take submissions. That needs the database and a level, but not the broker."""
    try:
        if not levels.starting_up():
            return JsonResponse({"status": "ok"})
        detail = "The first levels are being prepared."
    except DatabaseError:
        detail = "The database is not answering, or has not been migrated."
    return JsonResponse({"code": "unavailable", "detail": detail}, status=503)
