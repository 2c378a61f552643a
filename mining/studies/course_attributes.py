"""A named course, or a group of courses, as an attribute."""

from collections import defaultdict
from functools import cache
from typing import Any

import pandas as pd
from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from courses.models import Course, CourseGroup
from courses.plans import Plans, whose_plans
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
    names = tuple(_named_by(key).values_list("pk", "name"))
    if key.startswith(_COURSE):
        name = next((title for _, title in names if title), name)
        label = (
            Phrase("%(name)s grade", name=name) if as_band else Phrase("%(name)s score", name=name)
        )
    else:
        label = (
            Phrase("%(name)s courses' grade", name=name)
            if as_band
            else Phrase("%(name)s courses' average", name=name)
        )
    return Attribute(key, label, "category" if as_band else "number", names=names)


def course_values(attribute: Attribute, students: list[int]) -> pd.Series:
    rules = SummaryRules.objects.get()
    # By the record that the model was trained on, whatever it is called now.
    keys = {pk for pk, _ in attribute.names or _named_by(attribute.key).values_list("pk", "name")}
    is_course = attribute.key.startswith(_COURSE)
    takers = {frozenset(keys): students} if is_course else _by_courses_in(keys, students)
    averages = pd.Series(float("nan"), students)
    for courses, theirs in takers.items():
        averages.loc[theirs] = averages_under(rules, theirs, Q(course__in=courses))["overall"]
    if attribute.kind == "number":
        return averages
    return each_distinct(averages, lambda score: rules.band_of("basic_grade", score))


def _named_by(key: str) -> QuerySet[Any]:
    name = key.partition(":")[2]
    if key.startswith(_COURSE):
        return Course.objects.filter(code=name)
    return CourseGroup.objects.filter(name=name)


def _by_courses_in(groups: set[int], students: list[int]) -> dict[frozenset[int], list[int]]:
    """The students, by the courses that their plan puts in these groups."""
    whose = whose_plans(students)
    plans = Plans(whose["major"])

    @cache
    def courses(major: int | None, cohort: int | None) -> frozenset[int]:
        planned = plans.of(major, cohort).groups
        return frozenset(course for course, group in planned.items() if group in groups)

    takers = defaultdict(list)
    for student, major, cohort in whose.itertuples():
        takers[courses(major, cohort)].append(student)
    return takers
