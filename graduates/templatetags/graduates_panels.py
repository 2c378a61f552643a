"""The parts of a student's page that this app serves."""

from typing import Any

from django import template
from django.utils.translation import gettext

from graduates.models import AwardWeight, ExtraAttribute, Student

register = template.Library()


@register.inclusion_tag("graduates/details_panel.html")
def details_panel(student: Student) -> dict[str, Any]:
    cadre = {True: gettext("Yes"), False: gettext("No"), None: ""}[student.class_cadre]
    details = [
        (gettext("Gender"), student.get_gender_display()),
        (gettext("Class cadre"), cadre),
        (
            gettext("English level"),
            gettext("None") if student.english_level == "none" else student.english_level,
        ),
        (gettext("Political status"), student.political_status),
        (gettext("Origin"), student.origin),
        (gettext("ID number"), student.masked_id_card),
        (gettext("Former IDs"), ", ".join(map(str, student.former_numbers.all()))),
        (gettext("Email"), student.email),
        (gettext("Phone"), student.phone),
        (gettext("Enrolled on"), student.enrolled_on),
        (gettext("Graduation"), student.graduated_on or student.get_graduation_status_display()),
        (gettext("Standing"), student.get_standing_display()),
        (gettext("Counsellor"), student.counsellor),
        *((each.name, student.extra.get(each.name)) for each in ExtraAttribute.objects.all()),
    ]
    return {"details": [(label, value) for label, value in details if value]}


@register.inclusion_tag("graduates/awards_panel.html")
def awards_panel(student: Student) -> dict[str, Any]:
    points_of = AwardWeight.scale()
    awards = student.awards.select_related("competition").order_by("-awarded_on")
    return {"awards": [(a, points_of(a.level) if a.points is None else a.points) for a in awards]}
