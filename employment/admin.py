from datetime import date
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from employment.models import (
    Destination,
    Employer,
    EmployerSize,
    EmployerType,
    GivenSummary,
    Outcome,
    OutcomeClass,
    Source,
    SummaryRules,
)
from employment.review import check_not_in_future, make_way, note_arrived, note_withdrawn
from gradcast.accounts.access import account_of
from graduates.admin_bases import RecordAdmin, RuleAdmin, StudentsRecordAdmin


class OutcomeForm(forms.ModelForm):
    def clean_reported_on(self) -> date:
        day: date = self.cleaned_data["reported_on"]
        if "reported_on" in self.changed_data:
            check_not_in_future(day)
        return day

    def clean(self) -> None:
        super().clean()
        stated, destination = (self.cleaned_data.get(f) for f in ("stated_class", "destination"))
        if (
            stated
            and stated.placed is not None
            and (destination or self.cleaned_data.get("employer"))
        ):
            implied = destination.implied_class if destination else None
            if stated.placed != (implied.placed if implied else True):
                self.add_error(
                    "stated_class",
                    gettext(
                        "This contradicts the destination or employer, and would overrule them. "
                        "Empty it to have it derived."
                    ),
                )


@admin.register(Outcome)
class OutcomeAdmin(StudentsRecordAdmin):
    form = OutcomeForm
    list_display = ["student", "reported_on", "destination", "stated_class", "employer"]
    list_select_related = ["student", "destination", "stated_class", "employer"]
    list_filter = ["student__cohort", "destination"]
    autocomplete_fields = ["student", "employer"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change and form.has_changed():
            vars(obj).update(make_way(Outcome.objects.get(pk=obj.pk), account_of(request)))
        if form.has_changed():
            obj.source = Source.ADMIN
            note_arrived(obj)
        super().save_model(request, obj, form, change)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Outcome]) -> None:
        for outcome in queryset:
            note_withdrawn(outcome, account_of(request))
        super().delete_queryset(request, queryset)


@admin.register(Employer)
class EmployerAdmin(RecordAdmin):
    list_display = ["name", "type", "size", "industry"]
    list_select_related = ["type", "size"]
    list_filter = ["type", "size"]
    search_fields = ["name"]


@admin.register(GivenSummary)
class GivenSummaryAdmin(StudentsRecordAdmin):
    list_display = [
        *("student", "professional_grade", "basic_grade", "practical_grade", "competition_ability")
    ]
    autocomplete_fields = ["student"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["student"] if obj else []


@admin.register(OutcomeClass)
class OutcomeClassAdmin(RuleAdmin):
    list_display = ["name", "code", "placed", "position"]
    fixed_fields = ("code",)


@admin.register(Destination, EmployerType)
class CodeAdmin(RuleAdmin):
    list_display = ["code", "name", "outcome_class", "aliases"]
    list_select_related = ["outcome_class"]
    fixed_fields = ("code",)


@admin.register(EmployerSize)
class EmployerSizeAdmin(CodeAdmin):
    """One size is always the assumed one: choosing another is the only way to unset it."""

    list_display = [*CodeAdmin.list_display, "assumed"]
    actions = ["assume"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return not (obj and obj.assumed)

    @admin.action(description=_("Assume this size where none is reported"))
    def assume(self, request: HttpRequest, sizes: QuerySet[EmployerSize]) -> None:
        chosen = sizes[0]
        EmployerSize.objects.update(assumed=False)
        EmployerSize.objects.filter(pk=chosen.pk).update(assumed=True)
        self.log_change(request, chosen, [{"changed": {"fields": ["assumed"]}}])
        self.changed(request, set())


@admin.register(SummaryRules)
class SummaryRulesAdmin(RuleAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
