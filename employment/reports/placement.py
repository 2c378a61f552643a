"""The report `placement`: the three rates, for the whole and for each group."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any

from django.utils.translation import gettext, gettext_lazy

from employment.placement_rates import (
    STANDARDS,
    Placement,
    placements_by,
    regrouped,
    undecided_classes,
)
from employment.population import Population
from employment.reports.base import DATED, Keys, Report
from employment.reports.months import months_table
from employment.reports.small_groups import hidden_note, is_few, to_pool
from employment.reports.tables import Column, Row, Table

_KEY = ("cohort_id", "college_id", "major_id", "counsellor_id")
_COLLEGE, _MAJOR = 1, 2
_GROUPINGS = {
    "cohort_id": (gettext_lazy("By cohort"), gettext_lazy("Cohort"), gettext_lazy("No cohort")),
    "college_id": (gettext_lazy("By college"), gettext_lazy("College"), gettext_lazy("No college")),
    "major_id": (gettext_lazy("By major"), gettext_lazy("Major"), gettext_lazy("No major")),
    "counsellor_id": (
        gettext_lazy("By counsellor"),
        gettext_lazy("Counsellor"),
        gettext_lazy("No counsellor"),
    ),
}
_LAST_YEAR = gettext_lazy("Same date last year")
_CHANGE = Column("change", gettext_lazy("Change, points"), "change")
_COLUMNS = [
    Column("graduates", gettext_lazy("Graduates"), where={}),
    Column("known", gettext_lazy("Known"), where={"figure": "known"}),
    Column("placed", gettext_lazy("Placed"), where={"figure": "placed"}),
    Column("not_seeking", gettext_lazy("Not seeking"), where={"figure": "not_seeking"}),
    Column("pending", gettext_lazy("Pending"), where={"figure": "pending"}),
    Column("knowledge_rate", gettext_lazy("Knowledge rate"), "share"),
    Column("nace_rate", gettext_lazy("Career outcomes rate"), "share"),
    Column("rate", gettext_lazy("Placement rate"), "share", {"figure": "placed"}),
    Column("last_year", _LAST_YEAR, "share", {"figure": "placed", "last_year": 1}),
    _CHANGE,
]


class PlacementReport(Report):
    name = "placement"
    title = gettext_lazy("Placement")
    purpose = gettext_lazy("The three rates, beside the same date last year.")
    takes = DATED

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.population = self.scope.population()

    @cached_property
    def _groups(self) -> dict[tuple[Any, ...], Placement]:
        return placements_by(self.population, *_KEY)

    @cached_property
    def _last_years(self) -> dict[tuple[Any, ...], Placement]:
        """Empty if nothing was known by then, as when last year's reports bore no dates."""
        groups = placements_by(self.scope.last_years_population(), *_KEY) if self.scope.year else {}
        whole = Placement.sum(groups.values())
        is_too_small = self.scope.public and tells_of_few(whole)
        return groups if whole.known and not is_too_small else {}

    @cached_property
    def whole(self) -> Placement:
        return Placement.sum(self._groups.values())

    def make_tables(self) -> list[Table]:
        if not self.whole.graduates:
            return []
        if self.scope.public and tells_of_few(self.whole):
            self.notes.append(hidden_note())
            return []
        self._add_notes()
        if self.scope.public:
            return [self._rates(), *self._public_tables()]
        tables = [self._by(column) for column in _KEY[bool(self.scope.year) :]]
        months = [months_table(self.scope)] if self.scope.year and not self.scope.snapshot else []
        # A table of one nameless row would only repeat the whole.
        telling = [t for t in tables if len(t.rows) > 1 or all((t.rows[0].where or {}).values())]
        return [self._rates(), *months, *telling]

    def students(self, where: Mapping[str, str]) -> Keys:
        day = date.fromisoformat(where["on"]) if "on" in where else self.scope.as_of
        return Report(replace(self.scope, as_of=day)).students(where)

    def _add_notes(self) -> None:
        if self.whole.undecided:
            self.notes.append(_undecided_note(self.population))
        if self.scope.public:
            self.notes.append(hidden_note())
        elif self.whole.pending:
            note = gettext("Outcomes that wait for approval, and count in no rate yet: %(count)s.")
            self.notes.append(note % {"count": self.whole.pending})

    def _rates(self) -> Table:
        now, then = self.whole, Placement.sum(self._last_years.values())
        placed, known = {"figure": "placed"}, {"figure": "known"}
        rates = [
            ("moe", gettext("Placement rate"), STANDARDS["moe"], placed, {}),
            (
                "knowledge",
                gettext("Knowledge rate"),
                gettext("known outcome / all graduates"),
                known,
                {},
            ),
            (
                "nace",
                gettext("Career outcomes rate"),
                STANDARDS["nace"],
                placed,
                {"figure": "in_nace_base"},
            ),
        ]
        rows = []
        for standard, name, formula, part, base in rates:
            # Its base gives away how many are not seeking.
            hides = self.scope.public and standard == "nace"
            if hides and is_few(now.not_seeking):
                continue
            earlier = None if hides and is_few(then.not_seeking) else then.rate(standard)
            cells: dict[str, Any] = {"formula": str(formula)}
            cells |= dict(zip(("part", "base"), now.fraction(standard), strict=True))
            cells |= _beside_last_year(now.rate(standard), earlier)
            wheres: dict[str, Any] = {
                "part": part,
                "base": base,
                "last_year": part | {"last_year": 1},
            }
            rows.append(Row(name, cells, {}, wheres))
        columns = [
            Column("formula", gettext("Formula"), "text"),
            Column("part", gettext("Counted")),
            Column("base", gettext("Out of")),
            Column("rate", gettext("Rate"), "share"),
            *([Column("last_year", _LAST_YEAR, "share"), _CHANGE] if self._last_years else []),
        ]
        note = gettext(
            "Deferred and withdrawn students are left out. An unknown outcome is never counted as "
            "unplaced."
        )
        return Table("rates", gettext("Rates"), gettext("Measure"), columns, rows, note)

    def _by(self, column: str) -> Table:
        position = _KEY.index(column)
        groups, earlier = regrouped(self._groups, position), regrouped(self._last_years, position)
        names = self._names(column)
        rows = [
            Row(names[key[0]], _cells(group, earlier.get(key)), {column: key[0]})
            for key, group in groups.items()
        ]
        rows.sort(key=lambda row: (not (row.where or {})[column], row.name))
        return self._table(column, rows, [] if earlier else ["last_year", "change"])

    def _public_tables(self) -> list[Table]:
        """Majors are pooled within their college, or the college's total would give one away."""
        colleges = {key[0]: each for key, each in regrouped(self._groups, _COLLEGE).items()}
        cells = regrouped(self._groups, _COLLEGE, _MAJOR)
        college_names, major_names = self._names("college_id"), self._names("major_id")
        pooled = _to_pool(colleges)
        colleges_of_major = Counter(major for _, major in cells)
        by_college, by_major = [], []
        for college in sorted(colleges.keys() - pooled, key=college_names.__getitem__):
            by_college.append(Row(college_names[college], _cells(colleges[college])))
            majors = {major: each for (its, major), each in cells.items() if its == college}
            small = _to_pool(majors)
            suffix = f" ({college_names[college]})" * (len(colleges) > 1)
            for major in sorted(majors.keys() - small, key=major_names.__getitem__):
                name = major_names[major] + suffix * (colleges_of_major[major] > 1)
                by_major.append(Row(name, _cells(majors[major])))
            by_major += _pool(gettext("Other majors") + suffix, [majors[key] for key in small])
        others = _pool(gettext("Other colleges"), [colleges[key] for key in pooled])
        unshown = ["pending", "last_year", "change"]
        # The whole column goes, or the total less the other rows would fill the gap.
        if is_few(*(row.cells["not_seeking"] for row in by_college + by_major + others)):
            unshown += ["not_seeking", "nace_rate"]
        return [
            self._table("college_id", by_college + others, unshown),
            self._table("major_id", by_major + others, unshown),
        ]

    def _names(self, column: str) -> dict[Any, str]:
        keys = (key[_KEY.index(column)] for key in self._groups)
        return self.population.names(column, keys) | {None: str(_GROUPINGS[column][2])}

    def _table(self, column: str, rows: list[Row], unshown: list[str]) -> Table:
        title, heading, _ = map(str, _GROUPINGS[column])
        columns = [each for each in _COLUMNS if each.key not in unshown]
        key = f"by_{column.removesuffix('_id')}"
        return Table(key, title, heading, columns, rows, drawn=["rate", "last_year"])


def tells_of_few(group: Placement) -> bool:
    return is_few(group.graduates, group.known, group.surely_placed)


def _to_pool(groups: Mapping[Any, Placement]) -> set[Any]:
    return to_pool(
        {key: each.graduates for key, each in groups.items()},
        lambda keys: tells_of_few(Placement.sum(groups[key] for key in keys)),
    )


def _undecided_note(population: Population) -> str:
    names = ", ".join(each.label for each in undecided_classes(population))
    return gettext("An admin must say which of these count as placed: %(names)s.") % {
        "names": names
    }


def _pool(name: str, groups: list[Placement]) -> list[Row]:
    return [Row(name, _cells(Placement.sum(groups)))] if groups else []


def _cells(now: Placement, then: Placement | None = None) -> dict[str, Any]:
    counts = ("graduates", "known", "placed", "not_seeking", "pending")
    return {name: getattr(now, name) for name in counts} | {
        "knowledge_rate": now.rate("knowledge"),
        "nace_rate": now.rate("nace"),
        **_beside_last_year(now.rate(), then.rate() if then else None),
    }


def _beside_last_year(rate: float | None, earlier: float | None) -> dict[str, Any]:
    change = None if rate is None or earlier is None else rate - earlier
    return {"rate": rate, "last_year": earlier, "change": change}
