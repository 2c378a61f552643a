"""The placement rate at the end of each month, beside the cohort before."""

from calendar import monthrange
from collections.abc import Callable
from datetime import date

from django.db.models import Count
from django.utils import formats
from django.utils.translation import gettext

from employment.models import Spell
from employment.reports.scope import Scope, a_year_before
from employment.reports.tables import Column, Row, Table, Where, share
from graduates.cohort_choice import cohort_label
from graduates.models.students import Student, of_visible_students

# From the September before graduation to the December after it, as years on and month.
_MONTHS = [(-1, month) for month in range(9, 13)] + [(0, month) for month in range(1, 13)]


def months_table(scope: Scope) -> Table:
    year = scope.year or 0
    now, then = (_rate_on(scope, each) for each in (scope.groups(), scope.last_years_groups()))
    rows = []
    for years_on, month in _MONTHS:
        first = date(year + years_on, month, 1)
        last = first.replace(day=monthrange(first.year, month)[1])
        cells = {
            "rate": now(last) if last <= scope.day else None,
            "last_year": then(a_year_before(last)),
        }
        wheres: dict[str, Where] = {"rate": {"on": last}, "last_year": {"on": last, "last_year": 1}}
        name = formats.date_format(first, gettext("M Y"))
        rows.append(Row(name, cells, {"figure": "placed"}, wheres))
    columns = [
        Column("rate", cohort_label(str(year)), "share"),
        Column("last_year", gettext("The cohort before, a year earlier"), "share"),
    ]
    has_figures = any(any(row.cells.values()) for row in rows)
    return Table(
        "by_month",
        gettext("Placement rate through the year"),
        gettext("End of"),
        columns,
        rows * has_figures,
        gettext(
            "By the dates of the reports. One that came without a date counts from its arrival."
        ),
        drawn=["rate", "last_year"],
        drawn_as="lines",
    )


def _rate_on(scope: Scope, groups: dict[str, int | None]) -> Callable[[date], float | None]:
    spells = of_visible_students(
        Spell.objects.filter(**groups).exclude(placed=False), scope.account
    )
    counts = list(spells.values_list("since", "until", "placed").annotate(n=Count("*")).order_by())
    total = Student.objects.visible_to(scope.account).counted().filter(**groups).count()

    def rate(day: date) -> float | None:
        standing = [
            (placed, count)
            for since, until, placed, count in counts
            if since <= day and (until is None or day < until)
        ]
        is_decided = all(placed for placed, _ in standing)
        return share(sum(count for _, count in standing), total) if is_decided else None

    return rate
