"""What the OpenAPI schema says beyond what it can read off the views."""

from typing import Any

from drf_spectacular import openapi
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiResponse

from games.api.errors import ErrorSerializer

ERRORS = {
    400: "The request, or the assertion in it, cannot be read.",
    401: "The token or password is missing or wrong.",
    403: "The player may not do this.",
    404: "There is no such thing.",
    406: "The Accept header rules out the answer's type.",
    503: "The database is not answering.",
}
WRITING_ERRORS = {
    409: "The request clashes with what is already there.",
    413: "The body is too large.",
    415: "The body is not application/json.",
    429: "A limit has been reached. See Retry-After.",
}


class AutoSchema(openapi.AutoSchema):
    def _get_response_bodies(self, direction: Any = "response") -> Any:
        responses = super()._get_response_bodies(direction)
        if self.method == "GET":
            responses["304"] = {"description": "The ETag in If-None-Match is still right."}
        for status, description in (ERRORS if self.method == "GET" else ERRORS | WRITING_ERRORS).items():
            error = OpenApiResponse(ErrorSerializer, description)
            responses.setdefault(str(status), self._get_response_for_code(error, str(status), ["application/json"]))
        return responses

    def _is_list_view(self, serializer: Any = None) -> bool:
        # Lists are objects here, {results, next}.
        return False


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = "games.api.requests.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: openapi.AutoSchema) -> dict[str, str]:
        hint = "The `token` that `POST players/` or `POST tokens/` gave, alone or as `Token ...`."
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": hint}
