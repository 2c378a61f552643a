from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from employment.models import (
    Destination,
    Employer,
    EmployerSize,
    EmployerType,
    GivenSummary,
    Outcome,
    OutcomeClass,
    SummaryRules,
)
from graduates.admin_bases import RecordAdmin, RuleAdmin


@admin.register(Outcome)
class OutcomeAdmin(RecordAdmin):
    list_display = ["student", "reported_on", "destination", "stated_class", "employer"]
    list_select_related = ["student", "destination", "stated_class", "employer"]
    list_filter = ["student__cohort", "destination"]
    search_fields = ["student__number", "student__name", "employer__name"]
    autocomplete_fields = ["student", "employer"]


@admin.register(Employer)
class EmployerAdmin(RecordAdmin):
    list_display = ["name", "type", "size"]
    list_select_related = ["type", "size"]
    list_filter = ["type", "size"]
    search_fields = ["name"]


@admin.register(GivenSummary)
class GivenSummaryAdmin(RecordAdmin):
    list_display = [
        *("student", "professional_grade", "basic_grade", "practical_grade", "competition_ability")
    ]
    search_fields = ["student__number", "student__name"]
    autocomplete_fields = ["student"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["student"] if obj else []


@admin.register(OutcomeClass)
class OutcomeClassAdmin(RuleAdmin):
    list_display = ["name", "code", "placed", "position"]
    fixed_fields = ("code",)


@admin.register(Destination, EmployerType, EmployerSize)
class CodeAdmin(RuleAdmin):
    list_display = ["code", "name", "outcome_class", "aliases"]
    list_select_related = ["outcome_class"]
    fixed_fields = ("code",)


@admin.register(SummaryRules)
class SummaryRulesAdmin(RuleAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
