from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from gradcast.admin import AuditedAdmin, ListedAdmin
from mining.models import CityTier, SalaryLimits, UploadedTable


@admin.register(UploadedTable)
class UploadedTableAdmin(ListedAdmin):
    list_display = ["file_name", "owner", "created_at"]


@admin.register(CityTier)
class CityTierAdmin(AuditedAdmin):
    list_display = ["name", "good_salary", "cities"]


@admin.register(SalaryLimits)
class SalaryLimitsAdmin(AuditedAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
