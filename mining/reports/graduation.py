"""The report `graduation`: who may graduate late, by college, and how early that can be told."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum
from django.utils.translation import gettext, gettext_lazy

from employment.reports.base import Keys, Report
from employment.reports.tables import Column, Row, Table, share
from gradcast.forms import key_in
from graduates.cohort_choice import NO_COHORT, cohort_label
from graduates.models import Cohort, College, Major
from graduates.models.students import CohortQuerySet
from mining.late_warnings import warned
from mining.models import GRADUATION_STUDY, Forecast, TrainedModel

_BY = ["college", "major", "cohort"]


class GraduationReport(Report):
    name = "graduation"
    title = gettext_lazy("Late graduation")
    purpose = gettext_lazy(
        "Who may not graduate on time, judged by the terms that they have behind them."
    )

    @classmethod
    def usual_cohort(cls, cohorts: CohortQuerySet) -> Cohort | None:
        return None

    def make_tables(self) -> list[Table]:
        model = TrainedModel.objects.light().published(GRADUATION_STUDY)
        if model is None:
            self.notes.append(gettext("Warnings need a published model of on-time graduation."))
            return []
        terms = model.by_term()
        if weak := [str(each["term"]) for each in terms if not each["beats_base_rate"]]:
            note = gettext(
                "Nobody is warned of as of term %(terms)s, "
                "where the model is no better than the base rate."
            )
            self.notes.append(note % {"terms": ", ".join(weak)})
        groups = self._forecasts().values(*(f"student__{each}" for each in _BY))
        counts = {
            "students": Count("*"),
            "warned": Count("pk", filter=warned()),
            "expected": Sum("risk"),
        }
        rows = list(groups.annotate(**counts).order_by())
        return [*(_by(each, rows) for each in _BY), accuracy_table(terms)]

    def students(self, where: Mapping[str, str]) -> Keys:
        picks = {f"student__{name}": key_in(where[name]) for name in where.keys() & set(_BY)}
        return (
            self._forecasts()
            .filter(warned() if "warned" in where else Q(), **picks)
            .values("student")
        )

    def _forecasts(self) -> QuerySet[Any]:
        current = Forecast.objects.filter(study=GRADUATION_STUDY, withdrawn_at=None)
        return current.filter(student__in=self.scope.students())


def _by(name: str, groups: list[dict[str, Any]]) -> Table:
    title, heading, nameless = {
        "college": (gettext("By college"), gettext("College"), gettext("No college")),
        "major": (gettext("By major"), gettext("Major"), gettext("No major")),
        "cohort": (gettext("By cohort"), gettext("Cohort"), cohort_label(NO_COHORT)),
    }[name]
    if name == "cohort":
        names = {year: str(year) for year in Cohort.objects.years()}
    else:
        names = dict((College if name == "college" else Major).objects.values_list("pk", "name"))
    rows = []
    for key, label in [*names.items(), (None, nameless)]:
        if own := [each for each in groups if each[f"student__{name}"] == key]:
            students, warnings, expected = (
                sum(g[n] for g in own) for n in ("students", "warned", "expected")
            )
            cells = {"students": students, "warned": warnings, "expected": round(expected)}
            rows.append(Row(label, cells | {"risk": share(expected, students)}, {name: key}))
    columns = [
        Column("students", gettext("Students forecast"), where={}),
        Column("warned", gettext("Warnings"), where={"warned": 1}),
        Column("expected", gettext("Expected to be late")),
        Column("risk", gettext("Mean risk"), "share"),
    ]
    is_telling = name == "college" or len(rows) > 1
    return Table(f"by_{name}", title, heading, columns, rows * is_telling, drawn=["risk"])


def accuracy_table(terms: list[dict[str, Any]]) -> Table:
    columns = [
        Column("rows", gettext("Tested on")),
        Column("accuracy", gettext("Accuracy"), "share"),
        Column("base_accuracy", gettext("Base rate"), "share"),
        Column("auc", gettext("Area under the ROC curve"), "share"),
    ]
    rows = [Row(gettext("Term %(term)s") % each, each) for each in terms]
    note = gettext("Each term has a model of its own, tested on students whom it had not seen.")
    title, drawn = gettext("Accuracy with each term known"), ["accuracy", "base_accuracy", "auc"]
    return Table("by_term", title, gettext("As of"), columns, rows, note, drawn, "lines")
