"""Choosing, ordering and exporting students with their forecasts."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from django import forms
from django.db.models import Case, Exists, F, FilteredRelation, OuterRef, Q, When
from django.http import QueryDict

from employment.open_outcomes import outcome_is_open, provisional
from gradcast.accounts.models import Account
from gradcast.sheets.writing import Sheet
from graduates.models import Cohort, Major, Student
from graduates.models.students import StudentQuerySet
from mining.models import DEFAULT_STUDY, Forecast
from mining.studies import study_named
from mining.wording import Wording

_EVERYONE, _NO_COHORT = "all", "none"
_EXPORTED_AT_ONCE = 2_000


class CohortForm(forms.Form):
    """The students whom an account reaches, in one cohort: the graduating one unless chosen."""

    cohort = forms.ChoiceField(required=False)

    def __init__(self, query: QueryDict, account: Account) -> None:
        self.reach = Student.objects.visible_to(account)
        years = Cohort.objects.filter(Exists(self.reach.filter(cohort=OuterRef("pk"))))
        choices = [(str(year), f"Cohort {year}") for year in years.values_list("pk", flat=True)]
        if choices and self.reach.filter(cohort=None).exists():
            choices.append((_NO_COHORT, "No cohort"))
        choices.append((_EVERYONE, "All cohorts" if choices else "All students"))

        data = query.copy()
        if data.get("cohort") not in dict(choices):
            # A search looks everywhere, unless it says where.
            graduating = None if data.get("q") else years.graduating()
            data["cohort"] = str(graduating or _EVERYONE)
        super().__init__(data)
        self.fields["cohort"] = forms.ChoiceField(choices=choices)
        self.cohort_label = dict(choices)[str(data["cohort"])]

    def students(self) -> StudentQuerySet:
        cohort = self.data["cohort"]
        if cohort == _EVERYONE:
            return self.reach
        return self.reach.filter(cohort=None if cohort == _NO_COHORT else cohort)


class StudentListForm(CohortForm):
    q = forms.CharField(label="Search", required=False, max_length=200)
    major = forms.ModelChoiceField(Major.objects.none(), required=False, empty_label="All majors")
    outcome = forms.ChoiceField(
        choices=[
            ("", "Any outcome"),
            ("open", "Still open"),
            ("unplaced", "Reported unplaced"),
            ("settled", "Settled"),
            ("left", "Deferred or withdrawn"),
        ],
        required=False,
    )
    predicted = forms.ChoiceField(label="Forecast", required=False)
    sort = forms.ChoiceField(
        choices=[("risk", "By risk"), ("name", "By name"), ("id", "By student ID")],
        required=False,
    )

    def __init__(self, query: QueryDict, account: Account, wording: Wording | None) -> None:
        super().__init__(query, account)
        fields: dict[str, Any] = self.fields
        in_reach = Exists(self.reach.filter(major=OuterRef("pk")))
        fields["major"].queryset = Major.objects.filter(in_reach)
        classes = [(each.code, each.name) for each in wording.classes] if wording else []
        fields["predicted"].choices = [("", "Any forecast"), *classes]

    def students(self) -> StudentQuerySet:
        if not self.is_valid():
            return self.reach.none()
        chosen, students = self.cleaned_data, super().students()
        if chosen["outcome"] == "left":
            students = students.exclude(pk__in=students.counted())
        elif chosen["outcome"] or not chosen["q"]:
            students = students.counted()
        students = students.search(chosen["q"]).annotate(
            current=FilteredRelation(
                "forecasts",
                condition=Q(forecasts__study=DEFAULT_STUDY, forecasts__withdrawn_at=None),
            )
        )
        by_outcome = {
            "open": outcome_is_open(),
            "unplaced": provisional(),
            "settled": ~outcome_is_open(),
        }
        students = students.filter(by_outcome.get(chosen["outcome"], Q()))
        if chosen["major"]:
            students = students.filter(major=chosen["major"])
        if chosen["predicted"]:
            students = students.filter(outcome_is_open(), current__predicted=chosen["predicted"])
        by_risk = [
            Case(When(outcome_is_open(), then=0), default=1),
            F("current__risk").desc(nulls_last=True),
        ]
        order: dict[str, list[Any]] = {"name": ["name"], "id": []}
        return students.order_by(*order.get(chosen["sort"], by_risk), "number")


def with_forecasts(
    ids: list[int], wording: Wording | None
) -> list[tuple[Student, Forecast | None]]:
    """These students, in this order, each with their current forecast."""
    students = Student.objects.among(ids).select_related("major", "summary__outcome_class")
    by_id = {student.pk: student for student in students.defer("extra")}
    forecasts: dict[int, Forecast] = {}
    if wording:
        current = study_named().current_forecasts().filter(model=wording.model, student__among=ids)
        forecasts = {forecast.student_id: forecast for forecast in current}
    return [(by_id[pk], forecasts.get(pk)) for pk in ids if pk in by_id]


def list_sheet(students: StudentQuerySet, wording: Wording | None) -> Sheet:
    headers = ["student_id", "name", "major", "cohort", "status"]
    if wording:
        headers += ["predicted", "risk", *(f"p:{c.code}" for c in wording.classes), "main_reason"]
        headers += ["warning"] * bool(wording.warnings)

    def row(student: Student, forecast: Forecast | None) -> list[Any]:
        status = student.summary.outcome_class if hasattr(student, "summary") else None
        major = student.major and student.major.name
        cells: list[Any] = [student.number, student.name, major, student.cohort_id]
        cells.append(status and status.code)
        if wording and forecast:
            chances = [round(p, 4) for _, p in wording.by_class(forecast.probabilities)]
            cells += [forecast.predicted, forecast.risk and round(forecast.risk, 4), *chances]
            cells += [" ".join(wording.in_brief(forecast)), " ".join(wording.warnings)]
        return (cells + [None] * len(headers))[: len(headers)]

    def parts() -> Iterator[pd.DataFrame]:
        ids = list(students.values_list("pk", flat=True))
        for start in range(0, len(ids), _EXPORTED_AT_ONCE):
            pairs = with_forecasts(ids[start : start + _EXPORTED_AT_ONCE], wording)
            yield pd.DataFrame([row(*pair) for pair in pairs], dtype=object)

    return Sheet("students", headers, parts())
