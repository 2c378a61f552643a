"""The report `hindsight`: a finished cohort's forecasts beside what happened."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, Sum, When
from django.utils.translation import gettext, gettext_lazy

from employment.models import Outcome
from employment.reports.base import Keys, Report
from employment.reports.tables import Column, Row, Table
from gradcast.forms import key_in
from gradcast.frames import read_frame
from gradcast.templatetags.display import percent_range
from graduates.models import Cohort, Major
from graduates.models.students import CohortQuerySet
from mining.models import DEFAULT_STUDY, Forecast, Listing, TrainedModel

_RISK_EDGES = [0, 0.05, 0.1, 0.2, 0.4, 0.6, 1]


class HindsightReport(Report):
    name = "hindsight"
    title = gettext_lazy("Hindsight")
    purpose = gettext_lazy("Last year's forecasts beside what happened.")

    @classmethod
    def usual_cohort(cls, cohorts: CohortQuerySet) -> Cohort | None:
        return cohorts.exclude(pk__in=cohorts.open()).first()

    @classmethod
    def covers(cls, cohort: str) -> bool:
        return cohort not in map(str, Cohort.objects.open().years())

    def make_tables(self) -> list[Table]:
        if not self.covers(self.scope.cohort):
            self._note_open_cohort()
            return []
        groups = self._forecasts().values("band", "student__major_id", "student__summary__placed")
        rows = read_frame(
            groups.annotate(students=Count("*"), expected=Sum("risk")).order_by(),
            *("band", "students", "expected"),
            major_id="student__major_id",
            placed="student__summary__placed",
        )
        if rows.empty:
            return self._from_backtest()
        self.notes.append(
            gettext(
                "Each student counts with the last forecast made before their outcome was final. "
                "Help that came of a forecast may itself have changed the outcome."
            )
        )
        rows["unplaced"] = rows["students"].where(rows["placed"].eq(False), 0)
        self._note_left_out(int(rows["students"].sum()), int(rows["unplaced"].sum()))
        rows["major_id"] = rows["major_id"].fillna(0)
        bands = {i: percent_range(_RISK_EDGES[i : i + 2]) for i in range(len(_RISK_EDGES) - 1)}
        return [
            _table(
                "by_risk", gettext("By forecast risk"), gettext("Risk"), _rows(rows, "band", bands)
            ),
            _table(
                "by_major",
                gettext("By major"),
                gettext("Major"),
                _rows(rows, "major_id", _majors()),
            ),
        ]

    def students(self, where: Mapping[str, str]) -> Keys:
        picks: dict[str, Any] = {"band": key_in(where["band"])} if "band" in where else {}
        if "major_id" in where:
            picks["student__major"] = key_in(where["major_id"]) or None
        picks |= {"student__summary__placed": False} if "unplaced" in where else {}
        return self._forecasts().filter(**picks).values("student")

    def _note_open_cohort(self) -> None:
        self.notes.append(gettext("This cohort is still open, so its outcomes are not final."))
        if closed := self.usual_cohort(Cohort.objects.all()):
            note = gettext("Choose %(year)s, the last cohort to have closed.")
            self.notes.append(note % {"year": closed.year})

    def _note_left_out(self, students: int, unplaced: int) -> None:
        finished = self._finished()
        left = {
            "placed": finished.filter(placed=True).count() - (students - unplaced),
            "unplaced": finished.filter(placed=False).count() - unplaced,
        }
        if any(left.values()):
            note = gettext(
                "Left out, with no forecast from before their outcome was known: %(placed)s placed "
                "and %(unplaced)s unplaced. The rest are not typical, so a gap need not be the "
                "model's error. If early signers are missing, more of the rest end unplaced than "
                "was forecast."
            )
            self.notes.append(note % left)

    def _finished(self) -> QuerySet[Any]:
        # In an open cohort only the placed are final, which would flatter every forecast.
        listed = Listing.objects.visible_to(self.scope.account).counted()
        listed = listed.filter(**self.scope.groups())
        finished = listed.exclude(cohort_id__in=Cohort.objects.open().years())
        return finished.exclude(placed=None)

    def _forecasts(self) -> QuerySet[Any]:
        forecasts = Forecast.objects.filter(
            student__in=self._finished().values("pk"),
            study=DEFAULT_STUDY,
            risk__isnull=False,
        )
        # A model may have learnt from the very students whom it then forecast: if it has a
        # caveat, or if their cohort was opened again.
        used = Exists(Forecast.objects.filter(model=OuterRef("pk")))
        for model in TrainedModel.objects.light().filter(used, study=DEFAULT_STUDY):
            known = Outcome.objects.filter(reported_on__lte=model.created_at)
            forecasts = forecasts.exclude(
                Q(model=model)
                & _learnt_by(model)
                & Exists(known.filter(student=OuterRef("student")))
            )
        steps = (When(risk__lt=edge, then=i) for i, edge in enumerate(_RISK_EDGES[1:-1]))
        return forecasts.annotate(band=Case(*steps, default=len(_RISK_EDGES) - 2))

    def _from_backtest(self) -> list[Table]:
        """For an office's first year, when no earlier cohort was ever forecast."""
        scope, model = self.scope, TrainedModel.objects.light().published()
        tested = model and model.rate_backtest
        # The backtest's groups span all colleges.
        is_whole = (not scope.account or scope.account.reaches_everyone) and not scope.college
        groups = pd.DataFrame(tested["groups"] if tested and is_whole else [])
        for column, chosen in (("cohort", scope.year), ("group", scope.major)):
            groups = groups[groups[column] == chosen] if chosen and len(groups) else groups
        if groups.empty or not scope.students().exists():
            self.notes.append(gettext("No student of a closed cohort here was ever forecast."))
            return []
        self.notes.append(
            gettext(
                "These students were never forecast, so this is the backtest: what a model trained "
                "only on the cohorts before them would have said."
            )
        )
        rows = groups.assign(
            major_id=groups["group"],
            expected=(1 - groups["expected"]) * groups["students"],
            unplaced=((1 - groups["actual"]) * groups["students"]).round(),
        )
        unlinked = [Row(each.name, each.cells) for each in _rows(rows, "major_id", _majors())]
        return [_table("by_major", gettext("By major"), gettext("Major"), unlinked)]


def _learnt_by(model: TrainedModel) -> Q:
    if model.caveat:
        return Q()
    if "trained_cohorts" in model.headline:
        return Q(student__cohort__in=model.headline["trained_cohorts"])
    # A model that does not say: the cohorts that the calendar had closed.
    return Q(student__cohort__lt=model.created_at.year)


def _majors() -> dict[int, str]:
    return dict(Major.objects.values_list("pk", "name")) | {0: gettext("No major")}


def _rows(groups: pd.DataFrame, by: str, names: dict[int, str]) -> list[Row]:
    sums: dict[Any, Any] = (
        groups.groupby(by)[["students", "expected", "unplaced"]].sum().to_dict("index")
    )
    return [
        Row(
            name,
            {
                "students": int(each["students"]),
                "expected_unplaced": round(each["expected"]),
                "unplaced": int(each["unplaced"]),
                "forecast_risk": each["expected"] / each["students"],
                "unplaced_share": each["unplaced"] / each["students"],
            },
            {by: key},
        )
        for key, name in names.items()
        if (each := sums.get(key))
    ]


def _table(key: str, title: str, heading: str, rows: list[Row]) -> Table:
    columns = [
        Column("students", gettext("Students"), where={}),
        Column("expected_unplaced", gettext("Forecast to be unplaced")),
        Column("unplaced", gettext("Were unplaced"), where={"unplaced": 1}),
        Column("forecast_risk", gettext("Mean risk"), "share"),
        Column("unplaced_share", gettext("Share unplaced"), "share", {"unplaced": 1}),
    ]
    return Table(key, title, heading, columns, rows, drawn=["forecast_risk", "unplaced_share"])
