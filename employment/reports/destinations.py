"""The report `destinations`: where graduates went, and what they earn."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
from django.utils.translation import gettext, gettext_lazy

from employment.reports.base import DATED, Report
from employment.reports.small_groups import SMALLEST_GROUP, hidden_note, rounded
from employment.reports.tables import Column, Row, Table, share

_LISTED = 20
# Among fewer, a quartile is close to being one person's salary.
_FEWEST_PUBLIC_SALARIES = 2 * SMALLEST_GROUP
_TITLES = {
    "outcome_class_id": ("classes", gettext_lazy("By outcome"), gettext_lazy("Outcome")),
    "destination_id": ("destinations", gettext_lazy("Destinations"), gettext_lazy("Destination")),
    "employer_type_id": ("employer_types", gettext_lazy("Employer types"), gettext_lazy("Type")),
    "industry": ("industries", gettext_lazy("Industries"), gettext_lazy("Industry")),
    "city": ("cities", gettext_lazy("Cities"), gettext_lazy("City")),
    "employer_id": ("employers", gettext_lazy("Top employers"), gettext_lazy("Employer")),
}
# Columns with few values between them are counted in one query.
_TOGETHER = [
    ("known", ["outcome_class_id", "destination_id"]),
    ("placed", ["employer_type_id", "industry", "city"]),
    ("placed", ["employer_id"]),
]


class DestinationsReport(Report):
    name = "destinations"
    title = gettext_lazy("Destinations")
    purpose = gettext_lazy("Where graduates went, and what they earn.")
    takes = DATED

    def make_tables(self) -> list[Table]:
        self._population = population = self.scope.population()
        tables, any_outcomes = [], False
        for figure, columns in _TOGETHER:
            groups = population.outcomes_by(
                *columns, **{"placed": True} if figure == "placed" else {}
            )
            any_outcomes = any_outcomes or bool(groups)
            for position, column in enumerate(columns):
                counts: Counter[Any] = Counter()
                for group in groups:
                    counts[group[position] or None] += group[-1]
                tables.append(self._distribution(column, figure, counts))
        if self.scope.public and any_outcomes:
            self.notes += [hidden_note(), gettext("Counts are rounded to the nearest five.")]
        return [*tables, self._salaries()]

    def _distribution(self, column: str, figure: str, counts: Counter[Any]) -> Table:
        public, unstated = self.scope.public, counts.pop(None, 0)
        shown = rounded if public else int
        total = shown(counts.total())
        top = [(k, n) for k, n in counts.most_common() if not public or n >= SMALLEST_GROUP]
        # Ties at the cut go by key, so that every interface lists the same ones.
        top = sorted(top, key=lambda each: (-shown(each[1]), each[0]))[:_LISTED]
        names = self._population.names(column, dict(top))
        lines = [(names[k], n, None if public else {column: k, "figure": figure}) for k, n in top]
        rest = counts.total() - sum(n for _, n in top)
        if rest >= (SMALLEST_GROUP if public else 1) and top:
            lines.append((gettext("All others"), rest, None))
        rows = [
            Row(name, {"students": shown(n), "share": share(shown(n), total)}, where)
            for name, n, where in lines
        ]
        columns = [
            Column("students", gettext("Students"), where={}),
            Column("share", gettext("Share"), "share"),
        ]
        note = gettext(
            "Shares are of the %(stated)s for whom it is known, and leave out %(unstated)s."
        )
        note = (
            note % {"stated": f"{total:,}", "unstated": f"{shown(unstated):,}"} if unstated else ""
        )
        key, title, heading = map(str, _TITLES[column])
        return Table(
            key, title, heading, columns, rows, note, drawn=["students"], rows_drawn=len(top)
        )

    def _salaries(self) -> Table:
        salaried = {"figure": "salaried"}
        groups = self._population.outcomes_by(
            "major_id", "monthly_salary", placed=True, monthly_salary__gt=0
        )
        by_major = defaultdict(list)
        for major, salary, count in groups:
            by_major[major].append((salary, count))
        names = self._population.names("major_id", by_major)
        lines: list[Any] = [
            (gettext("All majors"), [each[1:] for each in groups], salaried)
        ] * bool(groups)
        lines += sorted(
            (name, by_major[k], salaried | {"major_id": k}) for k, name in names.items()
        )
        rows = []
        for name, counted, where in lines:
            amounts, counts = np.array(counted).T
            salaries = np.repeat(amounts, counts.astype(int))
            quartiles, count = np.quantile(salaries, [0.25, 0.5, 0.75]), len(salaries)
            if self.scope.public:
                if count < _FEWEST_PUBLIC_SALARIES:
                    continue
                quartiles, count, where = quartiles.round(-2), rounded(count), None
            cells = dict(zip(("lower", "median", "upper"), quartiles.tolist(), strict=True))
            rows.append(Row(name, {"students": count, **cells}, where))
        columns = [
            Column("students", gettext("Salaries known"), where={}),
            Column("lower", gettext("Lower quartile"), "money"),
            Column("median", gettext("Median"), "money"),
            Column("upper", gettext("Upper quartile"), "money"),
        ]
        title, drawn = gettext("Monthly salary"), ["lower", "median", "upper"]
        return Table("salaries", title, gettext("Major"), columns, rows, drawn=drawn)
