from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from employment import review
from employment.models import Case
from gradcast.accounts.access import account_of, for_office
from graduates.models import Student
from mining.curriculum.nearest import advice_of
from mining.late_warnings import is_warned
from mining.models import GRADUATION_STUDY, Forecast
from mining.studies import study_named
from mining.timeline import timeline_of
from mining.tree_display import viewer_data
from mining.views.context import model_context
from mining.what_if import WhatIfForm
from mining.wording import Wording


@for_office
def student_detail(request: HttpRequest, pk: int) -> HttpResponse:
    students = Student.objects.visible_to(account_of(request))
    related = ["major", "college", "counsellor", "summary__outcome_class"]
    student = get_object_or_404(students.select_related(*related), pk=pk)
    forecast = _forecasts(request).filter(student=student).first()
    context: dict[str, Any] = {
        "student": student,
        "case": Case.objects.filter(student=student).first(),
        "pending": review.waiting().filter(student=student).first(),
        "returned": review.returned().filter(student=student).first(),
        "timeline": timeline_of(student),
        "graduation": _graduation(student),
        "has_advice": bool(advice_of(student)),
    }
    if forecast:
        context |= _shown(forecast)
        context["tree"] = forecast.model.is_tree and viewer_data(context["wording"], forecast)
        context["what_if"] = WhatIfForm(forecast)
    else:
        context["is_open"] = study_named().awaiting_forecast().filter(pk=pk).exists()
    return render(request, "mining/student.html", context)


def _shown(forecast: Forecast) -> dict[str, Any]:
    context = model_context(forecast.model)
    wording = context["wording"]
    return context | {
        "forecast": forecast,
        "predicted": wording.by_code[forecast.predicted],
        "chances": wording.by_class(forecast.probabilities),
        "reasons": [(r, wording.by_class(r.counts)) for r in wording.reasons(forecast)],
    }


def _graduation(student: Student) -> dict[str, Any] | None:
    forecast = (
        _with_model(study_named(GRADUATION_STUDY).current_forecasts())
        .filter(student=student)
        .first()
    )
    return (
        _shown(forecast) | {"is_warned": is_warned(forecast.risk, forecast.model)}
        if forecast
        else None
    )


@for_office
def what_if(request: HttpRequest, pk: int) -> HttpResponse:
    """The panel that shows the forecast as it is beside the forecast with changed attributes."""
    from mining.trial import trial_forecast

    forecast = get_object_or_404(_forecasts(request), student=pk)
    form = WhatIfForm(forecast, request.GET)
    try:
        tried = trial_forecast(forecast.model, form.inputs()) if form.is_valid() else None
    except ValidationError:
        tried = None
    context: dict[str, object] = {"forecast": forecast, "tried": tried}
    if tried:
        pairs = list(zip(forecast.probabilities, tried.probabilities, strict=True))
        context["chances"] = Wording(forecast.model).by_class(pairs)
    return render(request, "mining/what_if_result.html", context)


def _forecasts(request: HttpRequest) -> QuerySet[Forecast]:
    return _with_model(study_named().current_forecasts(account_of(request)))


def _with_model(forecasts: QuerySet[Forecast]) -> QuerySet[Forecast]:
    return forecasts.select_related("model").defer("model__predictor", "model__profile")
