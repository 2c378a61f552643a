"""The parts of a student's page that this app serves."""

from typing import Any

from django import template

from employment.models import Summary
from graduates.models import Student

register = template.Library()


@register.inclusion_tag("employment/summary_panel.html")
def summary_panel(student: Student) -> dict[str, Any]:
    summary = Summary.objects.filter(student=student).first() or Summary()
    lines = [
        ("Professional courses", summary.professional_score, summary.professional_grade),
        ("Public basic courses", summary.basic_score, summary.basic_grade),
        ("Practical courses", summary.practical_score, summary.practical_grade),
        ("All courses", summary.overall_score, ""),
        ("Courses failed", summary.failed_courses, ""),
    ]
    if summary.competition_points != 0:
        lines.append(("Competitions", summary.competition_points, summary.competition_ability))
    return {"lines": [line for line in lines if line[1] is not None or line[2]]}


@register.inclusion_tag("employment/outcomes_panel.html")
def outcomes_panel(student: Student) -> dict[str, Any]:
    related = ["destination", "stated_class", "employer", "employer_type"]
    return {"outcomes": student.outcomes.select_related(*related).order_by("-reported_on")}
