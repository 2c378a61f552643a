"""The signal "these students changed", and how writers work out whom to name in it."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Any

from django.dispatch import Signal

from graduates.models import Student


class Bearing(IntEnum):
    """What a change bears on. Each includes those before it."""

    LISTS = 1  # A counsellor or an ID.
    FORECASTS = 2  # Anything else on the roster. Reports follow it too.
    SUMMARIES = 3  # A grade, an award, an outcome or a rule.


# Sent once for a whole write, inside its transaction, with `bears_on` and `students`: a list of
# primary keys, or None for everyone. Receivers run in the order of INSTALLED_APPS, so summaries
# are fresh by the time forecasts are made.
students_changed = Signal()
# Sent inside an erasure's transaction with its `traces`, for apps that keep files of their own.
student_erased = Signal()


def announce_students(students: Iterable[int], bears_on: Bearing = Bearing.SUMMARIES) -> None:
    if ids := sorted(students):
        students_changed.send(Student, students=ids, bears_on=bears_on)


def students_of(model: Any, ids: list[Any]) -> set[int]:
    """The students whom these rows describe, by the model's `students_path`."""
    if not ids or not hasattr(model, "students_path"):
        return set()
    lookup = "__".join(filter(None, [model.students_path, "pk", "among"]))
    return set(Student.objects.filter(**{lookup: ids}).values_list("pk", flat=True).distinct())


def announce_everyone(bears_on: Bearing = Bearing.SUMMARIES) -> None:
    students_changed.send(Student, students=None, bears_on=bears_on)
