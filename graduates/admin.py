from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from gradcast.accounts.access import account_of
from gradcast.admin import ListedAdmin
from gradcast.audit import audit
from gradcast.change_clock import note_reach_changed, note_students_left
from gradcast.phrases import Phrase
from graduates.admin_bases import RecordAdmin, RuleAdmin, StudentsRecordAdmin
from graduates.admin_forms import StudentForm
from graduates.models import (
    Award,
    AwardWeight,
    Cohort,
    College,
    Competition,
    Erasure,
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

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return super().get_form(request, *args, form=StudentForm.with_extra_attributes(), **kwargs)

    @admin.display(description=_("ID number"))
    def id_number(self, student: Student) -> str:
        return student.masked_id_card or gettext("Not stored")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # These are changed on the student's own page, which keeps their history.
        return ["id_number", *(["number", "standing", "counsellor"] if obj else [])]

    def get_search_results(
        self, request: HttpRequest, queryset: Any, search_term: str
    ) -> tuple[QuerySet[Student], bool]:
        return queryset.search(search_term), False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if change and "college" in form.changed_data:
            note_reach_changed()

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Student]) -> None:
        super().delete_queryset(request, queryset)
        note_students_left()


@admin.register(Erasure)
class ErasureAdmin(ListedAdmin):
    """Deleting one lets imports bring that ID again."""

    list_display = ["at", "digest"]


@admin.register(College, Major, Competition)
class NamedAdmin(RecordAdmin):
    search_fields = ["name"]


@admin.register(Cohort)
class CohortAdmin(RecordAdmin):
    list_display = ["year", "state"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["year"] if obj else []


@admin.register(Award)
class AwardAdmin(StudentsRecordAdmin):
    list_display = ["student", "competition", "level", "points", "awarded_on"]
    list_filter = ["competition"]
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
            audit(
                account_of(request),
                gettext_noop("Changed an attribute's use"),
                Phrase("%(name)s: %(use)s", name=obj.name, use=Phrase(obj.use)),
            )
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
