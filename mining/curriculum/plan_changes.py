"""A major's outcomes before and after a change of plan."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pandas as pd
from django.db.models import Count
from django.utils.translation import gettext

from courses.models import Course, CourseGroup
from courses.plans import Plan, Plans
from employment.open_outcomes import UNKNOWN, in_open_cohort
from graduates.models import Major
from graduates.models.students import StudentQuerySet
from mining.curriculum.rating import rated
from mining.learners.intervals import difference_interval, median_interval, share_interval


@dataclass
class Side:
    value: float | None
    interval: list[float] | None
    graduates: int


@dataclass
class Measure:
    label: str
    before: Side
    after: Side
    is_share: bool = True
    # Of after less before. Salaries have none: their own intervals are compared.
    difference: list[float] | None = None

    @property
    def direction(self) -> int | None:
        """1 for a rise and -1 for a fall that chance would not explain, else 0."""
        before, after = self.before.interval, self.after.interval
        if not (before and after):
            return None
        low, high = self.difference or (after[0] - before[1], after[1] - before[0])
        return (low > 0) - (high < 0)


class PlanChanges:
    def __init__(self, major: Major, students: StudentQuerySet) -> None:
        self._major, self._plans = major, Plans([major.pk])
        self._students = students.counted().filter(major=major).exclude(cohort=None)
        self.years = sorted(self._students.values_list("cohort", flat=True).distinct())

    def changed_years(self) -> list[int]:
        return [later for _, later in pairwise(self.years) if any(self.differences(later).values())]

    def differences(self, year: int) -> dict[str, list[tuple[Any, ...]]]:
        """What this cohort's plan has that the one before had not: triples of name, old and new."""
        before, after = (
            self._plan(each) for each in (self.years[self.years.index(year) - 1], year)
        )
        groups = dict(CourseGroup.objects.values_list("pk", "name"))
        moved = [pk for pk, group in after.groups.items() if before.groups[pk] != group]
        return {
            "hours": [
                (groups[pk], before.hours.get(pk), hours)
                for pk, hours in after.hours.items()
                if hours != before.hours.get(pk)
            ],
            "courses": [
                (
                    str(each),
                    groups.get(before.groups[each.pk] or 0),
                    groups.get(after.groups[each.pk] or 0),
                )
                for each in Course.objects.filter(pk__in=moved)
            ],
        }

    def measures(self, year: int) -> list[Measure]:
        """Of closed cohorts only: an open one's outcomes so far are not its final ones."""
        finished = self._students.exclude(in_open_cohort())
        sizes = dict(finished.values_list("cohort").annotate(n=Count("*")).order_by())
        rows, _ = rated(finished.exclude(UNKNOWN))
        is_after = (rows["cohort"] >= year).astype(bool)
        sides = [rows[~is_after], rows[is_after]]
        everyone = [
            sum(n for y, n in sizes.items() if (y >= year) == after) for after in (False, True)
        ]
        # There is no rate until the office has said which classes count as placed.
        placed = [
            (0, 0) if side["placed"].hasnans else (int(side["placed"].eq(True).sum()), n)
            for side, n in zip(sides, everyone, strict=True)
        ]
        good = [(int(side["good"].eq(True).sum()), int(side["good"].count())) for side in sides]
        return [
            _of_shares(gettext("Placement rate"), *placed),
            Measure(
                gettext("Median monthly salary"),
                _salaries(sides[0]),
                _salaries(sides[1]),
                is_share=False,
            ),
            _of_shares(gettext("Good outcomes"), *good),
        ]

    def _plan(self, year: int) -> Plan:
        return self._plans.of(self._major.pk, year)


def _of_shares(label: str, before: tuple[int, int], after: tuple[int, int]) -> Measure:
    first, second = (
        Side(hits / n if n else None, share_interval(hits, n), n) for hits, n in (before, after)
    )
    return Measure(label, first, second, difference=difference_interval(after, before))


def _salaries(rows: pd.DataFrame) -> Side:
    known = rows["salary"].dropna()
    return Side(
        float(known.median()) if len(known) else None, median_interval(known.to_numpy()), len(known)
    )
