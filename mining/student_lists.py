"""Students with their forecasts, as rows of a list or of a sheet."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from django.utils.translation import pgettext

from employment.default_names import shown_name
from employment.models import Case, OutcomeClass, Submission
from employment.review import waiting
from gradcast.sheets.writing import Sheet
from graduates.models import Student
from mining.late_warnings import LateWarning
from mining.models import Forecast, Listing
from mining.wording import Wording

_EXPORTED_AT_ONCE = 2_000


@dataclass
class StudentRow:
    student: Student
    case: Case
    status: OutcomeClass | None
    pending: Submission | None
    forecast: Forecast | None
    wording: Wording | None
    late_risk: float | None
    # In place of the forecast's reason, in a list of those who may graduate late.
    warning: LateWarning | None = None

    @property
    def predicted(self) -> Any:
        return self.wording and self.forecast and self.wording.by_code[self.forecast.predicted]

    @property
    def chance(self) -> float | None:
        return max(self.forecast.probabilities) if self.forecast else None

    @property
    def reason(self) -> tuple[str, str] | None:
        if self.warning:
            return self.warning.reason
        return self.wording.in_brief(self.forecast) if self.wording and self.forecast else None


def rows_of(ids: list[int], wording: Wording | None) -> list[StudentRow]:
    """These students, in this order, each with their current forecast."""
    students = Student.objects.among(ids).select_related("major", "summary", "case").defer("extra")
    by_id = {student.pk: student for student in students}
    classes = OutcomeClass.objects.in_bulk()
    pending = {each.student_id: each for each in waiting().filter(student__among=ids)}
    late = dict(Listing.objects.filter(pk__among=ids).values_list("pk", "late_risk"))
    forecasts: dict[int, Forecast] = {}
    if wording:
        current = wording.study.current_forecasts().filter(model=wording.model, student__among=ids)
        forecasts = {forecast.student_id: forecast for forecast in current}
    return [
        StudentRow(
            student=student,
            case=student.case if hasattr(student, "case") else Case(),
            status=classes.get(getattr(getattr(student, "summary", None), "outcome_class_id", 0)),
            pending=pending.get(student.pk),
            forecast=forecasts.get(student.pk),
            wording=wording,
            late_risk=late.get(student.pk),
        )
        for student in (by_id[pk] for pk in ids if pk in by_id)
    ]


def list_sheet(ids: list[int], wording: Wording | None, *, with_notes: bool) -> Sheet:
    headers = [
        *(pgettext("column", "student_id"), pgettext("column", "name")),
        *(pgettext("column", "major"), pgettext("column", "cohort"), pgettext("column", "status")),
    ]
    if wording:
        headers += [pgettext("column", "predicted"), pgettext("column", "risk")]
        headers += [f"p:{_class_cell(each.code)}" for each in wording.classes]
        headers += [pgettext("column", "main_reason")]
        headers += [pgettext("column", "warning")] * bool(wording.warnings)
    forecast_width = len(headers) - 5
    headers += [pgettext("column", "last_contact_on"), pgettext("column", "next_step_on")]
    headers += [pgettext("column", "next_step")] * with_notes

    def cells(row: StudentRow) -> list[Any]:
        student, forecast = row.student, row.forecast
        told: list[Any] = [None] * forecast_width
        if wording and forecast:
            chances = [round(p, 4) for _, p in wording.by_class(forecast.probabilities)]
            told = [_class_cell(forecast.predicted), forecast.risk and round(forecast.risk, 4)]
            told += [*chances, " ".join(row.reason or ()), " ".join(wording.warnings)]
        return [
            *(student.number, student.name, student.major and student.major.name),
            *(student.cohort_id, row.status and _class_cell(row.status.code)),
            *told[:forecast_width],
            *(row.case.last_contact_on, row.case.next_step_on),
            *[row.case.next_step] * with_notes,
        ]

    def parts() -> Iterator[pd.DataFrame]:
        for start in range(0, len(ids), _EXPORTED_AT_ONCE):
            rows = rows_of(ids[start : start + _EXPORTED_AT_ONCE], wording)
            yield pd.DataFrame([cells(row) for row in rows], dtype=object)

    return Sheet("students", headers, parts())


def _class_cell(code: str) -> str:
    """A default class's code is its English name, so it is translated like one."""
    return shown_name(code)
