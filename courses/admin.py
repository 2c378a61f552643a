from django.contrib import admin

from courses.models import Course, CourseGroup, Grade, GradeWord
from graduates.admin import NamedAdmin
from graduates.admin_bases import RecordAdmin, RuleAdmin

admin.site.register(CourseGroup, NamedAdmin)


@admin.register(Course)
class CourseAdmin(RecordAdmin):
    list_display = ["code", "name", "type", "group", "credits"]
    list_editable = ["type"]
    list_select_related = ["group"]
    list_filter = ["type", "group"]
    search_fields = ["code", "name"]


@admin.register(Grade)
class GradeAdmin(RecordAdmin):
    list_display = ["student", "course", "term", "attempt", "score", "word"]
    list_select_related = ["student", "course", "word"]
    search_fields = ["student__number", "student__name", "course__code", "course__name"]
    autocomplete_fields = ["student", "course"]


@admin.register(GradeWord)
class GradeWordAdmin(RuleAdmin):
    list_display = ["word", "meaning", "score"]
    list_filter = ["meaning"]
