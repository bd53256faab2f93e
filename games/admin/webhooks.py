"""Webhooks and their deliveries. A cohort's owner sees that cohort's alone."""

import json
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.utils.html import format_html

from games.admin.pages import Record, address, badge, column, minute, require, staff
from games.models import Delivery, Player, Webhook
from games.models.webhooks import EventType
from games.services.cohorts import admitting
from games.services.webhooks import addresses, managing, payloads


def _manages(request: HttpRequest) -> bool:
    return isinstance(request.user, Player) and managing.manages_any(request.user)


class WebhookForm(forms.ModelForm):
    url = forms.CharField(
        label="Address", max_length=2000, validators=[addresses.validate_url], widget=forms.URLInput({"size": 60})
    )
    events = forms.MultipleChoiceField(
        choices=EventType.choices, initial=EventType.values, widget=forms.CheckboxSelectMultiple
    )


@admin.register(Webhook)
class WebhookAdmin(admin.ModelAdmin):
    form = WebhookForm
    list_display = ("url", "scope", "active", "delivered_at", "deliveries")
    list_select_related = ("cohort",)
    ordering = ("-pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        require(_manages(request))
        waiting = Count("deliveries", filter=Q(deliveries__state=Delivery.State.WAITING))
        return managing.webhooks_of(staff(request)).annotate(waiting=waiting)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return _manages(request)

    has_module_permission = has_add_permission = has_change_permission = has_delete_permission = has_view_permission

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        if obj is None:
            return ["url", "cohort", "events"]
        return ["url", "scope", "events", "active", "secret", "delivered_at", "deliveries"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["scope", "secret", "delivered_at", "deliveries"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "cohort":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        public = managing.manages_public(staff(request))
        return forms.ModelChoiceField(
            admitting.managed_by(staff(request)).order_by("slug"),
            required=not public,
            empty_label="None: the public game" if public else None,
        )

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> Any:
        messages.success(request, "Added. Give the receiver the secret below, to check the signatures with.")
        return redirect(address("webhook_change", obj.pk))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would list every delivery.
        names = [f"The webhook to {each.url}, and its deliveries." for each in objs]
        return names, {"webhooks": len(names)}, set(), []

    @admin.display(description="cohort")
    def scope(self, webhook: Webhook) -> str:
        return webhook.cohort.slug if webhook.cohort else "none: the public game"

    def deliveries(self, webhook: Any) -> str:
        listed = address("delivery_changelist", webhook=webhook.pk)
        return format_html('<a href="{}">list</a> ({} waiting)', listed, webhook.waiting)


@admin.register(Delivery)
class DeliveryAdmin(Record):
    list_display = ("made", "standing", "kind", "receiver", "attempts", "answer", "next_try")
    fields = ("event", *list_display, "body")
    list_filter = ("state", "type")
    search_fields = ("=event",)
    ordering = ("-pk",)
    actions = ("repeat",)

    made = column("made", "created_at", minute, ordering="pk")
    kind = column("type", "type", ordering="type")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Delivery]:
        require(_manages(request))
        return managing.deliveries_of(staff(request)).select_related("webhook__cohort")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return _manages(request)

    def next_try(self, delivery: Delivery) -> str:
        return minute(delivery.due_at) if delivery.due_at and managing.standing(delivery) == "waiting" else ""

    def receiver(self, delivery: Delivery) -> str:
        return format_html('<a href="{}">{}</a>', address("webhook_change", delivery.webhook_id), delivery.webhook.url)

    @admin.display(description="state", ordering="state")
    def standing(self, delivery: Delivery) -> str:
        return badge(managing.standing(delivery))

    @admin.display(description="body, as it would be sent now")
    def body(self, delivery: Delivery) -> str:
        payload = payloads.payload(delivery)
        if payload is None:
            return "None. Its player is hidden, or its level is not public."
        return format_html("<pre>{}</pre>", json.dumps(payload, indent=2, ensure_ascii=False))

    @admin.action(description="Send again", permissions=["view"])
    def repeat(self, request: HttpRequest, chosen: QuerySet[Delivery]) -> None:
        if chosen.filter(webhook__active=False).exists():
            messages.warning(request, "A webhook that is off gets nothing until it is switched on.")
        count = managing.repeat(chosen)
        messages.success(request, f"{count} deliver{pluralize(count, 'y,ies')} will be sent again.")
