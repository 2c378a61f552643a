"""Admin pages whose edits keep summaries and forecasts current."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy

from gradcast.admin import AuditedAdmin
from gradcast.database import writing_records
from graduates.changes import announce_everyone, announce_students, students_of
from graduates.models import Student


def _turn_to_write(request: HttpRequest) -> AbstractContextManager[None]:
    return writing_records() if request.method == "POST" else nullcontext()


class RecordAdmin(AuditedAdmin):
    """For records of particular students, who are refreshed within the edit."""

    def student_number(self, obj: Model) -> str:
        student = getattr(obj, "student", obj)
        return student.number if isinstance(student, Student) else ""

    def changed(self, request: HttpRequest, students: set[int]) -> None:
        announce_students(students)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with _turn_to_write(request):
            return super().changeform_view(request, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with _turn_to_write(request):
            return super().changelist_view(request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with _turn_to_write(request):
            return super().delete_view(request, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        # An edit can move a record from one student to another.
        before = students_of(self.model, [obj.pk]) if change else set()
        super().save_model(request, obj, form, change)
        self.changed(request, before | students_of(self.model, [obj.pk]))

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model._default_manager.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        students = students_of(self.model, list(queryset.values_list("pk", flat=True)))
        super().delete_queryset(request, queryset)
        self.changed(request, students)


class StudentsRecordAdmin(RecordAdmin):
    """For the many rows that each belong to one student, and are found by that student."""

    search_fields = ["student__number"]
    search_help_text = gettext_lazy("Part of a student's name or ID.")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        if not search_term.strip():
            return queryset, False
        # Searching the students first is far quicker than searching through a join.
        found = Student.objects.search(search_term).values_list("pk", flat=True)
        return queryset.filter(student__among=list(found)), False


class RuleAdmin(RecordAdmin):
    """For rules that bear on everyone, who are all refreshed: two rules must never mix."""

    # Fields that files and stored models refer to, so they are set once.
    fixed_fields: tuple[str, ...] = ()

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return self.fixed_fields if obj else ()

    def changed(self, request: HttpRequest, students: set[int]) -> None:
        announce_everyone()
