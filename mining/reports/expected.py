"""The report `expected`: each major's final placement rate, while there is time to act."""

from typing import Any

from django.utils.translation import gettext, gettext_lazy

from employment.reports.base import Report
from employment.reports.tables import Column, Row, Table
from gradcast.templatetags.display import percent
from mining.learners.final_rates import LEVEL
from mining.models import Listing, ListingQuerySet, TrainedModel
from mining.outlook import Outlook, outlook_of
from mining.wording import Wording

# A backtest that covered less often than this has not borne the interval out.
_LEAST_COVERAGE = 0.8


class ExpectedReport(Report):
    name = "expected"
    title = gettext_lazy("Expected rates")
    purpose = gettext_lazy("Where each major is likely to end the year.")
    takes = ("target",)

    def make_tables(self) -> list[Table]:
        model = TrainedModel.objects.light().published()
        if model is None:
            self.notes.append(gettext("Expected rates need a published model."))
            return []
        wording = Wording(model)
        self.notes += wording.warnings
        whole, majors = outlook_of(self._listed(self.scope.groups()), wording)
        if whole.students and whole.expected_rate is None:
            self.notes.append(gettext("Expected rates need both placed and unplaced classes."))
        if whole.expected_rate is None:
            return []
        target = self._target()
        rows = [Row(gettext("All majors"), _cells(whole, target), {})]
        rows += [Row(m.name, _cells(m, target), {"major_id": m.major_id}) for m in majors]
        columns = [
            Column("graduates", gettext("Graduates"), where={}),
            Column("placed", gettext("Placed"), where={"figure": "placed"}),
            Column("rate_so_far", gettext("Placed so far"), "share"),
            Column("expected", gettext("Expected at the end"), "share"),
            Column("low", gettext("Likely from"), "share"),
            Column("high", gettext("Likely up to"), "share"),
            *[Column("outlook", gettext("Against the target"), "text")] * bool(target),
        ]
        note, drawn = self._how_tested(model.rate_backtest), ["rate_so_far", "expected"]
        title = gettext("Expected final placement rate")
        return [Table("by_major", title, gettext("Major"), columns, rows, note, drawn)]

    def _listed(self, groups: dict[str, int | None]) -> ListingQuerySet:
        return Listing.objects.visible_to(self.scope.account).filter(**groups)

    def _target(self) -> float | None:
        if self.scope.target:
            return self.scope.target
        last_year = outlook_of(self._listed(self.scope.last_years_groups()), None)[0].rate_so_far
        if last_year:
            note = gettext("The target is the rate that the cohort before has reached: %(rate)s.")
            self.notes.append(note % {"rate": percent(last_year, 1)})
        return last_year

    def _how_tested(self, tested: dict[str, Any] | None) -> str:
        meant = gettext("The interval is meant to hold the final rate %(level)s of the time.")
        meant %= {"level": percent(LEVEL)}
        if not tested:
            untested = gettext(
                "It has not been tested: that needs a model trained on two closed cohorts or more."
            )
            return f"{meant} {untested}"
        coverage = tested["covered"] / tested["trials"]
        if coverage < _LEAST_COVERAGE:
            self.notes.append(gettext("In the backtest the intervals missed too often to rely on."))
        found = gettext(
            "Replayed at four points of the year on the majors of %(years)s, which the model had "
            "not seen, it did in %(covered)s of %(trials)s cases (%(share)s)."
        )
        years = ", ".join(map(str, tested["cohorts"]))
        return f"{meant} {found % (tested | {'years': years, 'share': percent(coverage)})}"


def _cells(group: Outlook, target: float | None) -> dict[str, Any]:
    low, high = group.interval or (None, None)
    if not target or group.expected_rate is None or low is None or high is None:
        outlook = None
    elif high < target:
        outlook = gettext("Likely to fall short") if group.open else gettext("Fell short")
    else:
        # Inside the interval, the side that the estimate falls on is within its error.
        outlook = gettext("On course") if low >= target else gettext("Too close to call")
    return {
        "graduates": group.students,
        "placed": group.placed,
        "rate_so_far": group.rate_so_far,
        "expected": group.expected_rate,
        "low": low,
        "high": high,
        "outlook": outlook,
    }
