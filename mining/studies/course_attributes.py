"""A named course, or a group of courses, as an attribute."""

import pandas as pd
from django.db.models import Q
from django.utils.translation import gettext

from courses.models import Course, CourseGroup
from employment.models import SummaryRules
from employment.summarising import averages_under
from gradcast.errors import RefusalError
from gradcast.frames import each_distinct
from gradcast.phrases import Phrase
from gradcast.spelling import fold
from mining.studies.base import Attribute

_COURSE, _GROUP = "course:", "group:"


def course_key(name: str) -> str:
    """The key of what someone named: by a course's code or name, a group's name, or a key."""
    courses = list(Course.objects.values_list("code", "name"))
    groups = [(_GROUP + each, each) for each in CourseGroup.objects.values_list("name", flat=True)]
    by_code = [(_COURSE + code, code) for code, _ in courses]
    by_name = [(_COURSE + code, title) for code, title in courses]
    for candidates in (by_code, [*by_name, *groups]):
        keys = [key for key, text in candidates if name == key or fold(name) == fold(text)]
        if len(keys) > 1:
            raise RefusalError(
                Phrase(
                    "“%(name)s” may be %(keys)s. Give one of these.",
                    name=name,
                    keys=gettext(" or ").join(keys[:8]),
                )
            )
        if keys:
            return keys[0]
    raise RefusalError(Phrase("There is no course or course group “%(name)s”.", name=name))


def course_attribute(key: str, *, as_band: bool) -> Attribute:
    name = key.partition(":")[2]
    if key.startswith(_COURSE):
        name = str(Course.objects.filter(code=name).first() or name)
        label = (
            Phrase("%(name)s grade", name=name) if as_band else Phrase("%(name)s score", name=name)
        )
    else:
        label = (
            Phrase("%(name)s courses' grade", name=name)
            if as_band
            else Phrase("%(name)s courses' average", name=name)
        )
    return Attribute(key, label, "category" if as_band else "number")


def course_values(attribute: Attribute, students: list[int]) -> pd.Series:
    rules, name = SummaryRules.objects.get(), attribute.key.partition(":")[2]
    courses = (
        Q(course__code=name) if attribute.key.startswith(_COURSE) else Q(course__group__name=name)
    )
    averages = averages_under(rules, students, courses)["overall"]
    if attribute.kind == "number":
        return averages
    return each_distinct(averages, lambda score: rules.band_of("basic_grade", score))
