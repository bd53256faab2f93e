"""Webhooks and their deliveries, for the same people as at the desk."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from games.api import paging
from games.api.requests import TextField, signed_in, valid, viewer
from games.models import Delivery, Webhook
from games.models.webhooks import EventType
from games.services.cohorts import admitting
from games.services.webhooks import addresses, managing


class HasWebhooks(BasePermission):
    message = "This needs a cohort's owner, or a member of staff who has the permission for it."

    def has_permission(self, request: Request, view: Any) -> bool:
        player = viewer(request)
        return player is not None and managing.manages_any(player)


class NewWebhookSerializer(serializers.Serializer):
    url = TextField(max_length=2000, validators=[addresses.validate_url])
    cohort = TextField(max_length=50, required=False, help_text="A slug. Without it, the public game.")
    events = serializers.ListField(
        child=serializers.ChoiceField(EventType.values), min_length=1, required=False, help_text="By default, all."
    )


class WebhookSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    url = serializers.CharField()
    cohort = serializers.CharField(source="cohort.slug", allow_null=True)
    events = serializers.ListField(child=serializers.ChoiceField(EventType.values))
    secret = serializers.CharField()
    active = serializers.BooleanField()


class DeliverySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    event = serializers.CharField(help_text="Its `webhook-id`.")
    type = serializers.ChoiceField(EventType.values)
    state = serializers.SerializerMethodField(help_text="waiting, held, delivered, failed or withheld")
    attempts = serializers.IntegerField()
    answer = serializers.CharField(allow_blank=True, help_text="How the last try went.")
    created_at = serializers.DateTimeField()

    def get_state(self, delivery: Delivery) -> str:
        return managing.standing(delivery)


class _ManagerView(APIView):
    permission_classes = (HasWebhooks,)


class WebhooksView(_ManagerView):
    @extend_schema(operation_id="webhooks", parameters=[paging.PageQuery], responses=paging.page_of(WebhookSerializer))
    def get(self, request: Request) -> Response:
        rows = managing.webhooks_of(signed_in(request)).select_related("cohort")
        return Response(paging.page(request, rows, WebhookSerializer().to_representation))

    @extend_schema(operation_id="add_webhook", request=NewWebhookSerializer, responses={201: WebhookSerializer})
    def post(self, request: Request) -> Response:
        player, given = signed_in(request), valid(NewWebhookSerializer, request.data)
        cohort = admitting.managed(given["cohort"], player) if "cohort" in given else None
        if cohort is None and not managing.manages_public(player):
            raise exceptions.PermissionDenied("Name one of your cohorts. The public game's webhooks need a permission.")
        events = [each for each in EventType.values if each in given.get("events", EventType.values)]
        webhook = Webhook.objects.create(url=given["url"], cohort=cohort, events=events)
        return Response(WebhookSerializer(webhook).data, 201)


class WebhookView(_ManagerView):
    @extend_schema(operation_id="delete_webhook", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Its deliveries go with it."""
        get_object_or_404(managing.webhooks_of(signed_in(request)), pk=id).delete()
        return Response(status=204)


class DeliveriesView(_ManagerView):
    @extend_schema(
        operation_id="deliveries", parameters=[paging.PageQuery], responses=paging.page_of(DeliverySerializer)
    )
    def get(self, request: Request, id: int) -> Response:
        """Newest first."""
        rows = get_object_or_404(managing.webhooks_of(signed_in(request)), pk=id).deliveries.all()
        return Response(paging.page(request, rows, DeliverySerializer().to_representation, newest_first=True))


class RepeatView(_ManagerView):
    @extend_schema(operation_id="repeat_delivery", request=None, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Send it again, with the same `webhook-id`."""
        if not managing.repeat(managing.deliveries_of(signed_in(request)).filter(pk=id)):
            raise exceptions.NotFound("You have no delivery with that id.")
        return Response(status=204)
