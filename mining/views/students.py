from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from employment import review
from employment.models import Case
from gradcast.accounts.access import account_of, for_office
from graduates.models import Student
from mining.models import Forecast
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
    context = {
        "student": student,
        "case": Case.objects.filter(student=student).first(),
        "pending": review.waiting().filter(student=student).first(),
        "returned": review.returned().filter(student=student).first(),
        "timeline": timeline_of(student),
        **model_context(forecast.model if forecast else None),
    }
    if forecast:
        wording = context["wording"]
        context |= {
            "forecast": forecast,
            "predicted": wording.by_code[forecast.predicted],
            "chances": wording.by_class(forecast.probabilities),
            "reasons": [(r, wording.by_class(r.counts)) for r in wording.reasons(forecast)],
            "tree": forecast.model.is_tree and viewer_data(wording, forecast.node),
            "what_if": WhatIfForm(forecast),
        }
    else:
        context["is_open"] = study_named().awaiting_forecast().filter(pk=pk).exists()
    return render(request, "mining/student.html", context)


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
    current = study_named().current_forecasts(account_of(request))
    return current.select_related("model").defer("model__predictor", "model__profile")
