"""The indicators that follow from Gradcast's own records. A year is a graduating cohort."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q

from employment.models import Outcome
from employment.reports.small_groups import SMALLEST_GROUP
from graduates.models import Student
from graduates.models.students import COUNTED_STANDINGS
from partnerships.models import Participant
from postings.models import Posting

HIRED, SALARY = "graduates_hired", "median_salary"
PLACEMENT, POSTINGS = "placement_rate", "postings_offered"
COMPUTED = (HIRED, SALARY, PLACEMENT, POSTINGS)


class Case(NamedTuple):
    year: int
    partnership: int
    employer: int


def computed_values(cases: Sequence[Case]) -> list[dict[str, float]]:
    """For each case. What the records cannot tell is left out, and is not zero."""
    if not cases:
        return []
    years = sorted({each.year for each in cases})
    employers = sorted({each.employer for each in cases})
    salaries, postings = _salaries(employers, years), _postings(employers, years)
    rates = _placement_rates([each.partnership for each in cases], years)
    named = Outcome.objects.filter(student=OuterRef("pk"), employer__isnull=False)
    with_employers = {y for y in years if Student.objects.filter(Exists(named), cohort=y).exists()}
    with_postings = {y for y in years if Posting.objects.filter(added_on__year=y).exists()}

    def of(case: Case) -> dict[str, float]:
        year, key = case.year, (case.employer, case.year)
        paid = list(filter(None, salaries[key]))
        values = {
            HIRED: len(salaries[key]) if year in with_employers else None,
            # Of fewer, it would tell what someone earns.
            SALARY: median(paid) if len(paid) >= SMALLEST_GROUP else None,
            PLACEMENT: rates.get((case.partnership, year)),
            POSTINGS: postings.get(key, 0) if year in with_postings else None,
        }
        return {code: float(value) for code, value in values.items() if value is not None}

    return [of(each) for each in cases]


def _salaries(employers: list[int], years: list[int]) -> dict[Any, list[float | None]]:
    """One for each graduate hired, by employer and year."""
    hired = Outcome.objects.filter(
        employer__among=employers,
        summary__placed=True,
        student__cohort__in=years,
        student__standing__in=COUNTED_STANDINGS,
    )
    salaries = defaultdict(list)
    for employer, year, salary in hired.values_list(
        "employer", "student__cohort", "monthly_salary"
    ):
        salaries[employer, year].append(salary)
    return salaries


def _postings(employers: list[int], years: list[int]) -> dict[Any, int]:
    offered = Posting.objects.filter(employer__among=employers, added_on__year__gte=years[0])
    counts = offered.values_list("employer", "added_on__year").annotate(Count("pk")).order_by()
    return {(employer, year): count for employer, year, count in counts}


def _placement_rates(partnerships: list[int], years: list[int]) -> dict[Any, float]:
    """Placed among those whose outcome is known: an unknown outcome is not a bad one."""
    known = Participant.objects.filter(
        partnership__among=partnerships,
        student__cohort__in=years,
        student__standing__in=COUNTED_STANDINGS,
        student__summary__placed__isnull=False,
    )
    counts = known.values_list("partnership", "student__cohort").annotate(
        known=Count("pk"), placed=Count("pk", filter=Q(student__summary__placed=True))
    )
    return {
        (partnership, year): round(100 * placed / everyone, 1)
        for partnership, year, everyone, placed in counts.order_by()
        if everyone >= SMALLEST_GROUP
    }
