"""The parts of pages that this app serves."""

from typing import Any

from django import template
from django.utils.translation import gettext

from employment.models import Summary
from employment.review import waiting_for
from gradcast.accounts.models import Account
from graduates.models import Student

register = template.Library()


@register.inclusion_tag("employment/summary_panel.html")
def summary_panel(student: Student) -> dict[str, Any]:
    row = Summary.objects.filter(student=student).first() or Summary()
    lines = [
        (
            gettext("Professional courses"),
            row.professional_score,
            row.get_professional_grade_display(),
        ),
        (gettext("Public basic courses"), row.basic_score, row.get_basic_grade_display()),
        (gettext("Practical courses"), row.practical_score, row.get_practical_grade_display()),
        (gettext("All courses"), row.overall_score, ""),
        (gettext("Courses failed"), row.failed_courses, ""),
    ]
    if row.competition_points != 0:
        ability = row.get_competition_ability_display()
        lines.append((gettext("Competitions"), row.competition_points, ability))
    return {"lines": [line for line in lines if line[1] is not None or line[2]]}


@register.simple_tag
def approvals_waiting(account: Account) -> int:
    return waiting_for(account).count()
