"""The campaign's baseline: URLs and a task that do nothing but one insert and one message."""

from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from config.celery import app


@app.task(queue="live")
def nothing() -> None:
    """The cost of a task, and no more."""


@csrf_exempt
def insert(request: HttpRequest) -> JsonResponse:
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO empty DEFAULT VALUES")
    nothing.delay()
    return JsonResponse({}, status=202)


urlpatterns = [path("empty/", insert)]
