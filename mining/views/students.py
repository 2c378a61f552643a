from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from gradcast.accounts.access import account_of, for_office
from gradcast.audit import audit
from gradcast.pages import page_of
from gradcast.sheets.writing import download
from graduates.models import Student
from mining.models import TrainedModel
from mining.student_lists import StudentListForm, list_sheet, with_forecasts
from mining.studies import study_named
from mining.tree_display import viewer_data
from mining.views.context import model_context


@for_office
def student_list(request: HttpRequest) -> HttpResponseBase:
    context = model_context(TrainedModel.objects.without_trees().published())
    wording = context["wording"]
    form = StudentListForm(request.GET, account_of(request), wording)
    if file_type := request.GET.get("export"):
        audit(account_of(request), "Exported a list of students", form.cohort_label)
        return download("students", file_type, list_sheet(form.students(), context["model"]))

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
    study = study_named()
    forecast = study.current_forecasts().filter(student=student).select_related("model").first()
    context = {"student": student, **model_context(forecast.model if forecast else None)}
    if forecast:
        wording = context["wording"]
        context |= {
            "forecast": forecast,
            "predicted": wording.by_code[forecast.predicted],
            "chances": wording.by_class(forecast.probabilities),
            "reasons": [(r, wording.by_class(r.counts)) for r in wording.reasons(forecast)],
            "tree": viewer_data(wording, forecast.node),
        }
    else:
        context["is_open"] = study.awaiting_forecast().filter(pk=pk).exists()
    return render(request, "mining/student.html", context)
