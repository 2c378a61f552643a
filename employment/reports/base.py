"""What a report declares. Pages, drill-down, the API and the workbook do the rest."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

from django.db.models import Q, QuerySet
from django.utils.functional import Promise

from employment.placement_rates import figure_tests
from employment.population import LINKS, Population
from employment.reports.scope import Scope
from employment.reports.tables import Table
from gradcast.forms import key_in
from graduates.models import Cohort
from graduates.models.students import CohortQuerySet

# A subquery of students' primary keys.
Keys = QuerySet[Any, Any]
# What a report takes if it needs nothing but a Population.
DATED = ("as_of", "snapshot", "public")


class Report:
    name: ClassVar[str]
    title: ClassVar[str | Promise]
    purpose: ClassVar[str | Promise]
    # Which parts of a Scope it heeds, besides cohort, college and major.
    takes: ClassVar[tuple[str, ...]] = ()

    do_not_call_in_templates = True

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        # What the reader must know of the whole. Filled while the tables are made.
        self.notes: list[str] = []

    @classmethod
    def usual_cohort(cls, cohorts: CohortQuerySet) -> Cohort | None:
        return cohorts.graduating()

    @classmethod
    def covers(cls, cohort: str) -> bool:
        """Whether a cohort that was chosen for another report is worth keeping for this one."""
        return True

    @classmethod
    def suits(cls, scope: Scope) -> bool:
        return all(option in cls.takes for option in DATED if getattr(scope, option))

    @cached_property
    def tables(self) -> list[Table]:
        return [table for table in self.make_tables() if table.rows]

    def make_tables(self) -> list[Table]:
        raise NotImplementedError

    def students(self, where: Mapping[str, str]) -> Keys:
        """Those behind a figure. Raises ValueError or KeyError if no figure has this `where`."""
        scope = self.scope
        population = scope.last_years_population() if "last_year" in where else scope.population()
        return population.students(picked(population, where))


class AllReports(Report):
    """Stands for the reports together, where a scope is chosen for all of them."""

    takes = (*DATED, "target")


def picked(population: Population, where: Mapping[str, str]) -> Q:
    """The test for a `where` that names values of columns, and perhaps a figure."""
    tests = figure_tests(population)
    tests["in_nace_base"] = tests["known"] & population.q(not_seeking=False)
    tests["salaried"] = tests["placed"] & population.q(monthly_salary__gt=0)
    test = tests[where["figure"]] if "figure" in where else Q()
    for column in where.keys() & {"cohort_id", *LINKS}:
        test &= population.q(**{column: key_in(where[column])})
    for column in where.keys() & {"industry", "city"}:
        test &= population.q(**{column: where[column]})
    return test
