"""Whose outcome is still open, and whose is final."""

from django.db.models import Q

from graduates.models import Cohort, Student
from graduates.models.students import StudentQuerySet

UNKNOWN = Q(summary__outcome_class=None)


def in_open_cohort() -> Q:
    return Q(cohort__in=Cohort.objects.open().years())


def provisional() -> Q:
    """Unplaced so far, in a cohort that is open."""
    return Q(summary__placed=False) & in_open_cohort()


def outcome_is_open() -> Q:
    return UNKNOWN | provisional()


def open_to_advice() -> StudentQuerySet:
    """Those who get forecasts and are matched with jobs."""
    return Student.objects.counted().filter(outcome_is_open(), opted_out=False)
