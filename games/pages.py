"""The play page. It is one document; all that it shows comes from the public API."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

# With Trusted Types and no policy, the browser itself refuses any attempt to turn a string into markup.
POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)


@require_safe
def play(request: HttpRequest, code: str = "") -> HttpResponse:
    response = render(request, "play/index.html")
    response.headers["Content-Security-Policy"] = "; ".join(POLICY)
    return response
