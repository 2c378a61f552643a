"""The parts of a student's page that this app serves."""

from typing import Any

from django import template

from graduates.models import AwardWeight, ExtraAttribute, Student

register = template.Library()


@register.inclusion_tag("graduates/details_panel.html")
def details_panel(student: Student) -> dict[str, Any]:
    cadre = {True: "Yes", False: "No", None: ""}[student.class_cadre]
    details = [
        ("Gender", student.get_gender_display()),
        ("Class cadre", cadre),
        ("English level", student.english_level),
        ("Political status", student.political_status),
        ("Origin", student.origin),
        ("ID number", student.masked_id_card),
        ("Email", student.email),
        ("Phone", student.phone),
        ("Standing", student.get_standing_display()),
        ("Counsellor", student.counsellor),
        *((each.name, student.extra.get(each.name)) for each in ExtraAttribute.objects.all()),
    ]
    return {"details": [(label, value) for label, value in details if value]}


@register.inclusion_tag("graduates/awards_panel.html")
def awards_panel(student: Student) -> dict[str, Any]:
    points_of = AwardWeight.scale()
    awards = student.awards.select_related("competition").order_by("-awarded_on")
    return {"awards": [(a, points_of(a.level) if a.points is None else a.points) for a in awards]}
