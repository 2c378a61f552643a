from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy

from courses.models import Course, CourseGroup, Grade, GradeWord
from graduates.admin import NamedAdmin
from graduates.admin_bases import RecordAdmin, RuleAdmin, StudentsRecordAdmin
from graduates.models import Student

_MOST_STUDENTS = 200

admin.site.register(CourseGroup, NamedAdmin)


@admin.register(Course)
class CourseAdmin(RecordAdmin):
    list_display = ["code", "name", "type", "group", "credits"]
    list_editable = ["type"]
    list_select_related = ["group"]
    list_filter = ["type", "group"]
    search_fields = ["code", "name"]


@admin.register(Grade)
class GradeAdmin(StudentsRecordAdmin):
    list_display = ["student", "course", "term", "attempt", "score", "word"]
    list_select_related = ["student", "course", "word"]
    search_help_text = gettext_lazy(
        "Search for a student by name or ID to list their grades. The first 200 who match count."
    )
    autocomplete_fields = ["student", "course"]
    ordering = ["student_id", "course_id", "term", "attempt"]  # As the unique index has them.

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Grade], search_term: str
    ) -> tuple[QuerySet[Grade], bool]:
        # Merely counting millions of grades takes longer than a page may.
        students = Student.objects.search(search_term).order_by("pk").values_list("pk", flat=True)
        found = list(students[:_MOST_STUDENTS]) if search_term.strip() else []
        return queryset.filter(student__in=found), False


@admin.register(GradeWord)
class GradeWordAdmin(RuleAdmin):
    list_display = ["word", "meaning", "score"]
    list_filter = ["meaning"]
