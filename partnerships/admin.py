from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from gradcast.admin import AuditedAdmin
from partnerships.models import Indicator


@admin.register(Indicator)
class IndicatorAdmin(AuditedAdmin):
    """For renaming, and for the headers that files use. A scheme or an import adds one."""

    list_display = ["name", "code", "aliases"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is not None and not Indicator.used_among([obj.pk])
