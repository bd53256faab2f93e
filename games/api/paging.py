"""Lists are {results, next}. A page starts after a key, not at an offset, so new rows never repeat or hide one."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request
from rest_framework.utils.urls import remove_query_param, replace_query_param

from games.api.requests import valid
from scoring.judging.moves import Json

LARGEST_ID = 2**63 - 1


class PageQuery(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=500, default=100)
    cursor = serializers.IntegerField(min_value=0, max_value=LARGEST_ID, required=False, help_text="From `next`.")


class ById(CursorPagination):
    """Ids are unique, so a cursor is the plain id of the last row shown."""

    request: Request

    def __init__(self, query: Json, newest_first: bool) -> None:
        self.query, self.page_size, self.ordering = query, query["limit"], "-pk" if newest_first else "pk"

    def decode_cursor(self, request: Request) -> Cursor:
        return Cursor(offset=0, reverse=False, position=self.query.get("cursor"))

    def encode_cursor(self, cursor: Cursor) -> str:
        return link(self.request, cursor.position)


def page_of(item: type[serializers.Serializer]) -> Any:
    fields: Json = {"results": item(many=True), "next": serializers.CharField(allow_null=True, help_text="A URL.")}
    return inline_serializer(item.__name__.removesuffix("Serializer") + "Page", fields)


def link(request: Request, cursor: object) -> str:
    return replace_query_param(remove_query_param(request.build_absolute_uri(), "around"), "cursor", str(cursor))


def page(request: Request, rows: QuerySet[Any], show: Callable[[Any], Any], *, newest_first: bool = False) -> Json:
    pages = ById(valid(PageQuery, request.query_params), newest_first)
    return {"results": [*map(show, pages.paginate_queryset(rows, request) or ())], "next": pages.get_next_link()}
