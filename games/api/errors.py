"""One shape for every error: {code, detail}, with `fields` for a bad request and the place for an invalid assertion."""

import logging
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from games.services.errors import Conflict, Forbidden, OverLimit, Unfit, Unknown
from scoring.errors import InvalidAssertion

log = logging.getLogger(__name__)


class ErrorSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        # Declared here because a serializer has an attribute of its own called `fields`.
        messages = serializers.ListField(child=serializers.CharField())
        return {
            "code": serializers.CharField(help_text="For programs. `invalid` is an assertion that cannot be read."),
            "detail": serializers.CharField(help_text="For people."),
            "fields": serializers.DictField(child=messages, required=False, help_text="What is wrong with each."),
            "verdict": serializers.CharField(required=False, help_text="`invalid`, with the four below."),
            "column": serializers.IntegerField(required=False, help_text="Counts from 1."),
            "width": serializers.IntegerField(required=False),
            "cause": serializers.CharField(required=False),
            "fix": serializers.CharField(required=False, allow_blank=True),
        }


def _error(status: int, code: str, detail: str, headers: dict[str, str] | None = None, **more: Any) -> Response:
    # A message may quote the request, which may hold what UTF-8 cannot.
    return Response({"code": code, "detail": detail.encode(errors="replace").decode(), **more}, status, headers=headers)


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """The REST framework's exception handler. None leaves the error to `server_error`."""
    match error:
        case InvalidAssertion():
            place = {"column": error.column, "width": error.width, "cause": error.cause, "fix": error.fix}
            return _error(400, "invalid", str(error), None, verdict="invalid", **place)
        case exceptions.ValidationError(detail=detail):
            named = detail if isinstance(detail, dict) else {"body": detail}
            fields = {name: _messages(messages) for name, messages in named.items()}
            summary = " ".join(f"{name}: {' '.join(messages)}" for name, messages in fields.items())
            return _error(400, "bad_request", summary, None, fields=fields)
        case OverLimit():
            return _error(429, "over_limit", str(error), {"Retry-After": str(error.retry_after)})
        case Conflict():
            return _error(409, "conflict", str(error))
        case Forbidden():
            return _error(403, error.code, str(error))
        case Unknown():
            return handle(exceptions.NotFound(str(error)), context)
        case Unfit():
            return handle(exceptions.ValidationError({error.field: str(error)}), context)
        case RequestDataTooBig():
            body = next((each for each in error.args if isinstance(each, int)), settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
            text = settings.ENGINE_LIMITS["assertion_bytes"]
            return _error(413, "too_large", f"The limit on a request is {body} bytes, and on an assertion {text}.")
        case Http404():
            return handle(exceptions.NotFound(), context)
        case PermissionDenied():
            return handle(exceptions.PermissionDenied(), context)
        case exceptions.APIException():
            headers = {"WWW-Authenticate": "Token"} if error.status_code == 401 else None
            return _error(error.status_code, getattr(error.detail, "code", error.default_code), str(error), headers)
        case OperationalError() | InterfaceError():
            log.warning("The database is not answering: %s", error)
            return _error(503, "unavailable", "The database is not answering. Try again.", {"Retry-After": "1"})
    return None


def _messages(detail: Any) -> list[str]:
    if isinstance(detail, str):
        return [detail]
    return [
        message for each in (detail.values() if isinstance(detail, dict) else detail) for message in _messages(each)
    ]


# Errors that Django meets outside a view.


def _for_api(request: HttpRequest, status: int, code: str, detail: str) -> HttpResponse | None:
    return JsonResponse({"code": code, "detail": detail}, status=status) if request.path.startswith("/api/") else None


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "The request cannot be served. Is its host name in LOOPWRIGHT_HOSTS?"
    return _for_api(request, 400, "bad_request", detail) or defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "There is no such route. They are listed at /api/v1/docs/."
    return _for_api(request, 404, "not_found", detail) or defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    detail = "The service failed. It is safe to try again with the same Idempotency-Key."
    return _for_api(request, 500, "server_error", detail) or defaults.server_error(request)
