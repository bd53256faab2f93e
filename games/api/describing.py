"""What the OpenAPI schema says beyond what it can read off the views."""

from typing import Any

from drf_spectacular import openapi
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiResponse

from games.api.errors import ErrorSerializer

INTRODUCTION = r"""Players state what is always true in a loop, and earn points for what machines miss.

1. `POST players/` gives a `token`. Paste it under **Authorize**, or send it as `Authorization: Token ...`.
2. `GET levels/next/` gives a level, with its code and the rows of each loop.
3. `POST levels/{slug}/preview/` tries an assertion on those rows. It is written as in C: `0 <= i <= n && s == 2*i`, or
   `\forall k; 0 <= k < i ==> a[k] <= best`. See [the syntax of assertions](/#/syntax).
4. `POST levels/{slug}/assertions/` queues it, and `GET assertions/{id}/` has its verdict once `status` is `scored`.
5. `GET leaderboard/` ranks the players.

A list is `{results, next}`, and an error is `{code, detail}`. The values in rows are strings.
[The play page](/) uses only these routes."""
# The page's sections, in order, each with the first parts of its routes and what it is for.
SECTIONS = {
    "players": (("players", "tokens", "me", "recovery"), "Registering, signing in, and one's own account"),
    "levels": (("levels",), "Reading a level, and previewing and submitting assertions"),
    "assertions": (("assertions",), "Verdicts"),
    "leaderboard": (("leaderboard", "seasons"), "Rankings and seasons"),
    "boards": (("boards", "solutions"), "The second game: lowering the cost of a set of constraints"),
    "cohorts": (("cohorts",), "Joining a class or a study"),
    "staff": (("staff",), "Reviewing, uploading, exporting, webhooks and running cohorts"),
}
ERRORS = {
    400: "The request, or the assertion in it, cannot be read.",
    401: "The token or password is missing or wrong.",
    403: "The player may not do this.",
    404: "There is no such thing.",
    406: "The Accept header rules out the answer's type.",
    409: "The request clashes with how things stand.",
    503: "The database is not answering.",
}
WRITING_ERRORS = {
    413: "The body is too large.",
    415: "The body is not application/json.",
    429: "A limit has been reached. See Retry-After.",
}


def introduce(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result["info"]["description"] = INTRODUCTION
    return result | {"tags": [{"name": name, "description": purpose} for name, (_, purpose) in SECTIONS.items()]}


class AutoSchema(openapi.AutoSchema):
    def get_tags(self) -> list[str]:
        (first,) = super().get_tags()
        return [next((name for name, (routes, _) in SECTIONS.items() if first in routes), first)]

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
