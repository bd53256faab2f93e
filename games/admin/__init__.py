"""The models in Django's admin. What the judge writes is read-only here."""

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.http import HttpRequest

from games import models


@admin.register(models.Player)
class PlayerAdmin(UserAdmin):
    fieldsets = (*(UserAdmin.fieldsets or ()), ("Play", {"fields": ("hidden", "banned")}))


@admin.register(models.Level)
class LevelAdmin(admin.ModelAdmin):
    list_display = ("slug", "title", "state", "goal", "difficulty", "machines_prove")
    fields = ("slug", "title", "difficulty", "hint", "tutorial", "hide_source", "state", "error", "reports")
    readonly_fields = ("state", "error", "reports")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


@admin.register(models.Submission, models.Award, models.Decision, models.Upload, models.Rescoring)
class RecordAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


admin.site.register([models.Season, models.Weight])
