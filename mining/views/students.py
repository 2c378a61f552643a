from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from gradcast.accounts.access import account_of, for_office
from gradcast.audit import audit
from gradcast.paging import page_of
from gradcast.sheets.writing import download
from graduates.models import Student
from mining.models import Forecast, TrainedModel
from mining.student_lists import StudentListForm, list_sheet, with_forecasts
from mining.studies import study_named
from mining.tree_display import viewer_data
from mining.views.context import model_context
from mining.what_if import WhatIfForm
from mining.wording import Wording


@for_office
def student_list(request: HttpRequest) -> HttpResponseBase:
    context = model_context(TrainedModel.objects.light().published())
    wording = context["wording"]
    form = StudentListForm(request.GET, account_of(request), wording)
    if file_type := request.GET.get("export"):
        audit(account_of(request), "Exported a list of students", form.cohort_label)
        return download("students", file_type, list_sheet(form.students(), wording))

    page = page_of(request, form.students().values_list("pk", flat=True))
    rows = [
        {
            "student": student,
            "forecast": forecast,
            "predicted": forecast and wording.by_code[forecast.predicted],
            "chance": forecast and max(forecast.probabilities),
            "reason": forecast and wording.in_brief(forecast),
        }
        for student, forecast in with_forecasts(list(page), wording)
    ]
    context |= {
        "form": form,
        "page": page,
        "rows": rows,
        "anyone": bool(rows) or form.reach.exists(),
    }
    return render(request, "mining/students.html", context)


@for_office
def student_detail(request: HttpRequest, pk: int) -> HttpResponse:
    students = Student.objects.visible_to(account_of(request))
    related = ["major", "college", "counsellor", "summary__outcome_class"]
    student = get_object_or_404(students.select_related(*related), pk=pk)
    forecast = _forecasts(request).filter(student=student).first()
    context = {"student": student, **model_context(forecast.model if forecast else None)}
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
    current = study_named().current_forecasts(Student.objects.visible_to(account_of(request)))
    return current.select_related("model").defer("model__predictor", "model__profile")
