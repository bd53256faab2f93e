"""Lists are {results, next}. A page starts after a key, not at an offset, so new rows never repeat or hide one."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import remove_query_param, replace_query_param

from scoring.judging.moves import Json

Row = TypeVar("Row", bound=Model)
LARGEST_ID = 2**63 - 1


class PageQuery(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=500, default=100)
    cursor = serializers.IntegerField(min_value=0, max_value=LARGEST_ID, required=False, help_text="From `next`.")


def page_of(item: type[serializers.Serializer]) -> Any:
    fields: Json = {"results": item(many=True), "next": serializers.CharField(allow_null=True, help_text="A URL.")}
    return inline_serializer(item.__name__.removesuffix("Serializer") + "Page", fields)


def link(request: Request, cursor: object) -> str:
    return replace_query_param(remove_query_param(request.build_absolute_uri(), "around"), "cursor", str(cursor))


def page(
    request: Request, query: Json, rows: QuerySet[Row], show: Callable[[list[Row]], Any], *, newest_first: bool = False
) -> Json:
    if "cursor" in query:
        rows = rows.filter(pk__lt=query["cursor"]) if newest_first else rows.filter(pk__gt=query["cursor"])
    found = list(rows.order_by("-pk" if newest_first else "pk")[: query["limit"] + 1])
    shown = found[: query["limit"]]
    return {"results": show(shown), "next": link(request, shown[-1].pk) if len(found) > len(shown) else None}
