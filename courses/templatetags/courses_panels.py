"""The part of a student's page that this app serves."""

from typing import Any

from django import template

from courses.models import written_score
from courses.terms import attempt_order, term_order
from graduates.models import Student

register = template.Library()


@register.inclusion_tag("courses/grades_panel.html")
def grades_panel(student: Student) -> dict[str, Any]:
    grades = sorted(
        student.grades.select_related("course", "word"),
        key=lambda g: (term_order(g.term), g.course.code, attempt_order(g.attempt)),
    )
    return {
        "grades": [(g, written_score(g.score, g.word.word if g.word else None)) for g in grades]
    }
