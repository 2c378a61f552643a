"""The students whom a report counts, each with one outcome: live, on a past date, or frozen."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from django.db.models import Count, FilteredRelation, Model, Q, QuerySet

from employment.default_names import shown_name
from employment.models import Destination, Employer, EmployerType, OutcomeClass, Snapshot, Spell
from employment.models.spells import OutcomeFacts
from employment.review import waiting
from gradcast.accounts.models import Account
from graduates.models import College, Major, Student
from graduates.models.students import of_visible_students

FACTS = [field.attname for field in OutcomeFacts._meta.fields]
# For each column that holds a number, what the number stands for.
LINKS: dict[str, tuple[type[Model], str]] = {
    "college_id": (College, "name"),
    "major_id": (Major, "name"),
    "counsellor_id": (Account, "username"),
    "outcome_class_id": (OutcomeClass, "name"),
    "destination_id": (Destination, "name"),
    "employer_id": (Employer, "name"),
    "employer_type_id": (EmployerType, "name"),
}
_CODED = {"outcome_class_id", "destination_id", "employer_type_id"}


class Population:
    """Its columns are `cohort_id`, LINKS and FACTS, whichever kind it is."""

    rows: QuerySet[Any]
    # Those of them who have an outcome, with plain column names. Quicker, where that is enough.
    outcomes: QuerySet[Any]
    student_key: str
    is_pending: Q

    def column(self, lookup: str) -> str:
        return lookup

    def q(self, **lookups: Any) -> Q:
        return Q(**{self.column(lookup): value for lookup, value in lookups.items()})

    def grouped(self, *columns: str, **counted: Q) -> list[tuple[Any, ...]]:
        """Each distinct set of values, its number of students, and how many meet each test."""
        counts = {f"n_{name}": Count("pk", filter=test) for name, test in counted.items()}
        groups = self.rows.values_list(*map(self.column, columns))
        return list(groups.annotate(n=Count("*"), **counts).order_by())

    def outcomes_by(self, *columns: str, **only: Any) -> list[tuple[Any, ...]]:
        """Each distinct set of values among those with an outcome, and its number of students."""
        groups = self.outcomes.filter(**only).values_list(*columns)
        return list(groups.annotate(n=Count("*")).order_by())

    def students(self, where: Q) -> QuerySet[Any, Any]:
        """Their primary keys, as a subquery."""
        return self.rows.filter(where).values(self.student_key)

    def stored_names(self, column: str, keys: list[int]) -> dict[int, str]:
        model, field = LINKS[column]
        return dict(model._default_manager.filter(pk__among=keys).values_list("pk", field))

    def names(self, column: str, keys: Iterable[Any]) -> dict[Any, str]:
        """What people call each of a column's values. An empty value is left out."""
        filled = [key for key in set(keys) if key]
        if column not in LINKS:
            return {key: str(key) for key in filled}
        names = self.stored_names(column, filled)
        return {k: shown_name(n) for k, n in names.items()} if column in _CODED else names


class LivePopulation(Population):
    student_key = "pk"

    def __init__(self, account: Account | None, as_of: date | None, **groups: int | None) -> None:
        """`groups` may name a `cohort_id`, a `college_id` and a `major_id`."""

        def counting(path: str) -> Q:
            dated = Q(**{f"{path}until": None})
            if as_of:
                dated = Q(**{f"{path}since__lte": as_of}) & (
                    dated | Q(**{f"{path}until__gt": as_of})
                )
            return dated & Q(**{path + name: key for name, key in groups.items()})

        students = Student.objects.visible_to(account).counted().filter(**groups)
        self.rows = students.annotate(
            spell=FilteredRelation("spells", condition=counting("spells__"))
        )
        self.outcomes = of_visible_students(Spell.objects.filter(counting("")), account)
        pending = waiting().filter(reported_on__lte=as_of) if as_of else waiting()
        self.is_pending = Q(pk__in=pending.values("student"))

    def column(self, lookup: str) -> str:
        return f"spell__{lookup}" if lookup.partition("__")[0] in FACTS else lookup


class FrozenPopulation(Population):
    student_key = "student_id"
    is_pending = Q(is_pending=True)

    def __init__(self, snapshot: Snapshot, *tests: Q) -> None:
        self.rows, self._snapshot = snapshot.rows.filter(*tests), snapshot
        self.outcomes = self.rows.exclude(outcome_class_id=None)

    def stored_names(self, column: str, keys: list[int]) -> dict[int, str]:
        return {key: self._snapshot.names[column][str(key)] for key in keys}
