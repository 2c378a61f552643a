from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from gradcast.accounts.access import account_of
from gradcast.admin import show_once
from gradcast.audit import audit
from gradcast.encryption import decrypt_text
from graduates.admin_bases import RecordAdmin, RuleAdmin
from graduates.admin_forms import StudentForm
from graduates.models import (
    Award,
    AwardWeight,
    Cohort,
    College,
    Competition,
    ExtraAttribute,
    Major,
    Student,
)


@admin.register(Student)
class StudentAdmin(RecordAdmin):
    list_display = ["number", "name", "major", "cohort", "standing", "counsellor"]
    list_select_related = ["major", "cohort", "counsellor"]
    list_filter = ["cohort", "standing", "college", "major"]
    search_fields = ["number", "name"]
    ordering = ["number"]
    readonly_fields = ["id_number"]
    actions = ["reveal_id_numbers"]

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return super().get_form(request, *args, form=StudentForm.with_extra_attributes(), **kwargs)

    @admin.display(description="ID number")
    def id_number(self, student: Student) -> str:
        return student.masked_id_card or "Not stored"

    @admin.action(description="Reveal ID numbers (this is logged)")
    def reveal_id_numbers(self, request: HttpRequest, students: QuerySet[Student]) -> HttpResponse:
        chosen = list(students.exclude(id_card=""))
        audit(account_of(request), "Revealed ID numbers", ", ".join(s.number for s in chosen))
        rows = [(str(student), decrypt_text(student.id_card)) for student in chosen]
        return show_once(self, request, "ID numbers", rows)


@admin.register(College, Major, Competition)
class NamedAdmin(RecordAdmin):
    search_fields = ["name"]


@admin.register(Cohort)
class CohortAdmin(RecordAdmin):
    list_display = ["year", "state"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["year"] if obj else []


@admin.register(Award)
class AwardAdmin(RecordAdmin):
    list_display = ["student", "competition", "level", "points", "awarded_on"]
    search_fields = ["student__number", "student__name", "competition__name"]
    autocomplete_fields = ["student", "competition"]


@admin.register(AwardWeight)
class AwardWeightAdmin(RuleAdmin):
    list_display = ["name", "part", "weight", "aliases"]


@admin.register(ExtraAttribute)
class ExtraAttributeAdmin(RuleAdmin):
    list_display = ["name", "kind", "use"]
    fixed_fields = ("name",)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change and "use" in form.changed_data:
            audit(account_of(request), "Changed an attribute's use", f"{obj.name}: {obj.use}")
        super().save_model(request, obj, form, change)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[ExtraAttribute]) -> None:
        from gradcast.frames import objects, read_frame, update_frame

        names = set(queryset.values_list("name", flat=True))
        students = read_frame(
            Student.objects.filter(extra__has_any_keys=list(names)), "id", "extra"
        )
        students["extra"] = objects(
            {name: extra[name] for name in extra.keys() - names} for extra in students["extra"]
        )
        update_frame(Student, students)
        super().delete_queryset(request, queryset)
