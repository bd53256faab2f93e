from django.http import HttpRequest, HttpResponseBase
from django.middleware.common import CommonMiddleware
from django.utils.cache import patch_vary_headers


class ApiMiddleware(CommonMiddleware):
    """Django's common middleware, with what an API needs of it."""

    def should_redirect_with_slash(self, request: HttpRequest) -> bool:
        # A redirect would turn a POST into a GET and lose its body, so that gets a plain 404.
        return request.method in ("GET", "HEAD") and super().should_redirect_with_slash(request)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if request.path.startswith("/api/"):
            # An answer depends on the player, and may be reused only after its ETag has been checked.
            response.headers.setdefault("Cache-Control", "private, no-cache")
            patch_vary_headers(response, ["Authorization"])
        return super().process_response(request, response)
