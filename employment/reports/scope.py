"""Whom a report is about, and on what date."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Q
from django.utils import formats, timezone
from django.utils.translation import gettext

from employment.models import Snapshot
from employment.population import FrozenPopulation, LivePopulation, Population
from gradcast.accounts.models import Account
from graduates.cohort_choice import EVERYONE, cohort_label
from graduates.models import College, Major, Student
from graduates.models.students import StudentQuerySet


def a_year_before(day: date) -> date:
    day -= timedelta(days=(day.month, day.day) == (2, 29))
    return day.replace(year=day.year - 1)


@dataclass(frozen=True)
class Scope:
    account: Account | None
    cohort: str = EVERYONE
    college: int | None = None
    major: int | None = None
    # Count only the reports that are dated up to this day.
    as_of: date | None = None
    snapshot: Snapshot | None = None
    # For readers outside the office, so that no figure tells of fewer than five students.
    public: bool = False
    # The rate that the office aims for, from 0 to 1.
    target: float | None = None

    @property
    def year(self) -> int | None:
        if self.snapshot:
            return self.snapshot.cohort
        return int(self.cohort) if self.cohort.isdecimal() else None

    @property
    def day(self) -> date:
        return self.snapshot.as_of if self.snapshot else self.as_of or timezone.localdate()

    def groups(self) -> dict[str, int | None]:
        """Lookups for any table that has a `cohort_id`, a `college_id` and a `major_id`."""
        cohort = {} if self.cohort == EVERYONE else {"cohort_id": self.year}
        return self._within_cohort() | cohort

    def last_years_groups(self) -> dict[str, int | None]:
        """Of nobody, unless the scope is one year's."""
        return self._within_cohort() | {"cohort_id": (self.year or 1) - 1}

    def students(self) -> StudentQuerySet:
        return Student.objects.visible_to(self.account).filter(**self.groups())

    def population(self) -> Population:
        if self.snapshot:
            return self._frozen(self.snapshot, is_last_years=False)
        return LivePopulation(self.account, self.as_of, **self.groups())

    def last_years_population(self) -> Population:
        """The cohort before, as it stood on the same date a year earlier."""
        if self.snapshot:
            return self._frozen(self.snapshot, is_last_years=True)
        return LivePopulation(self.account, a_year_before(self.day), **self.last_years_groups())

    def query(self) -> dict[str, str]:
        """What ScopeForm reads back as this scope."""
        chosen = {
            "cohort": self.cohort,
            "college": self.college,
            "major": self.major,
            "as_of": self.as_of,
            "snapshot": self.snapshot and self.snapshot.pk,
            "public": self.public and "on",
            "target": self.target and f"{self.target * 100:g}",
        }
        return {name: str(value) for name, value in chosen.items() if value}

    @property
    def description(self) -> str:
        cohort = str(self.year or EVERYONE) if self.snapshot else self.cohort
        colleges = [self.college] if self.college else self._own_colleges() or []
        parts = [
            cohort_label(cohort),
            *College.objects.filter(pk__in=colleges).values_list("name", flat=True),
            *Major.objects.filter(pk=self.major or 0).values_list("name", flat=True),
        ]
        if self.account and not (self.account.reaches_everyone or self.account.limited_at):
            parts.append(gettext("Your own students"))
        facts = {"date": formats.date_format(self.day), "name": self.snapshot}
        if self.snapshot:
            return " · ".join([*parts, gettext("Frozen on %(date)s as “%(name)s”") % facts])
        return " · ".join([*parts, gettext("As of %(date)s") % facts])

    def _own_colleges(self) -> list[int] | None:
        return self.account.college_ids if self.account and self.account.limited_at else None

    def _within_cohort(self) -> dict[str, int | None]:
        chosen = {"college_id": self.college, "major_id": self.major}
        return {name: pk for name, pk in chosen.items() if pk}

    def _frozen(self, snapshot: Snapshot, *, is_last_years: bool) -> Population:
        # By the college of that day, or a student's later move would change the figures.
        own = self._own_colleges()
        reached = Q() if own is None else Q(college_id__in=own)
        return FrozenPopulation(
            snapshot, reached, Q(is_last_years=is_last_years, **self._within_cohort())
        )
