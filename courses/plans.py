"""A major's plan for a cohort: which group each course is in, and each group's class hours."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
from django.db.models import QuerySet

from courses.models import Course, GroupHours, PlannedCourse
from gradcast.frames import read_frame
from graduates.models import Student

# Stands for the cohort of students who have none. It comes before every other.
NO_YEAR = 0


@dataclass
class Plan:
    # By course, its group, or None for a course that is in no group.
    groups: dict[int, int | None]
    hours: dict[int, float | None]


class Plans:
    """A cohort follows the one before in whatever is not set for it, and else the course's own."""

    def __init__(self, majors: Iterable[int | None]) -> None:
        keys = [each for each in set(majors) if each]
        self._usual = dict(Course.objects.values_list("pk", "group"))
        courses = PlannedCourse.objects.filter(major__among=keys)
        self._courses = _by_major(courses.values_list("major", "cohort", "course", "group"))
        hours = GroupHours.objects.filter(major__among=keys)
        self._hours = _by_major(hours.values_list("major", "cohort", "group", "hours"))

    def of(self, major: int | None, cohort: int | None) -> Plan:
        def settled(rows: list[tuple]) -> dict:
            return {key: value for year, key, value in rows if year <= (cohort or NO_YEAR)}

        return Plan(self._usual | settled(self._courses[major]), settled(self._hours[major]))


def _by_major(rows: QuerySet) -> defaultdict[int | None, list[tuple]]:
    by_major = defaultdict[int | None, list[tuple]](list)
    for major, *rest in rows.order_by("cohort"):
        by_major[major].append(tuple(rest))
    return by_major


def whose_plans(students: list[int]) -> pd.DataFrame:
    """Each student's `major` and `cohort`, by primary key."""
    return read_frame(Student.objects.among(students), "pk", "major", "cohort").set_index("pk")
