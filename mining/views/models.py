from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from employment.reports.display import shown_table
from gradcast.accounts.access import account_of, for_full_admins, for_office
from gradcast.errors import RefusalError
from gradcast.paging import page_of
from gradcast.runs.views import follow
from mining.charts import calibration_chart, sweep_chart
from mining.forms import TableForm, TrainingForm
from mining.jobs import comparison_job, publishing_job, training_job
from mining.models import TABLE_STUDY, Advice, Comparison, TrainedModel
from mining.reports.graduation import accuracy_table
from mining.studies.uploaded import receive_table
from mining.tree_display import viewer_data, worded_rules
from mining.tree_export import EXPORTS, export_model
from mining.views.context import model_context
from mining.wording import Wording

_MODELS_LISTED = 20
_COMPARISONS_LISTED = 5


@for_office
def model_list(request: HttpRequest) -> HttpResponse:
    return _list_page(request, TrainingForm(study_name=request.GET.get("study", "")))


@require_POST
@for_full_admins
def train(request: HttpRequest) -> HttpResponse:
    form = TrainingForm(request.POST, request.POST.get("study", ""))
    if form.is_valid():
        try:
            return _start(request, form, publish=form.cleaned_data["publish"])
        except RefusalError as refusal:
            form.add_error(None, str(refusal))
    return _list_page(request, form)


@for_full_admins
def mine(request: HttpRequest) -> HttpResponse:
    form = TableForm(request.POST, request.FILES) if request.method == "POST" else TableForm()
    if form.is_valid():
        file, sheet = form.cleaned_data["file"], form.cleaned_data["sheet"]
        try:
            upload = receive_table(
                file_name=file.name, data=file.read(), sheet=sheet, owner=account_of(request)
            )
            return _start(request, form, study=TABLE_STUDY, table=upload.pk)
        except RefusalError as refusal:
            form.add_error(None, str(refusal))
    return render(request, "mining/mine.html", {"form": form})


def _start(
    request: HttpRequest, form: TrainingForm | TableForm, publish: bool = False, **more: Any
) -> HttpResponse:
    options, algorithm = form.options() | more, form.cleaned_data["algorithm"]
    if "compare" in request.POST:
        job = comparison_job(**options)
    else:
        job = training_job(algorithm=algorithm, publish=publish, **options)
    return follow(job.enqueue(account_of(request)))


def _list_page(request: HttpRequest, form: TrainingForm) -> HttpResponse:
    account = account_of(request)
    models = TrainedModel.objects.visible_to(account).light().select_related("owner")
    # A curriculum's models are reached from its advice, and earlier stages from their lead.
    of_advice = [
        pk for pair in Advice.objects.values_list("on_means", "on_letters") for pk in pair if pk
    ]
    models = models.filter(lead=None).exclude(pk__among=of_advice)
    comparisons = Comparison.objects.visible_to(account).defer("results").order_by("-pk")
    context = {
        "form": form,
        "page": page_of(request, models.order_by("-pk"), _MODELS_LISTED),
        "comparisons": comparisons[:_COMPARISONS_LISTED],
    }
    return render(request, "mining/models.html", context)


def _model(request: HttpRequest, pk: int) -> TrainedModel:
    return get_object_or_404(TrainedModel.objects.visible_to(account_of(request)).light(), pk=pk)


@for_office
def model_detail(request: HttpRequest, pk: int) -> HttpResponse:
    model = _model(request, pk)
    context = model_context(model)
    wording, figures = context["wording"], model.evaluation
    context |= {
        "lead": model.lead or model,
        "terms": (terms := model.by_term()),
        "by_term": terms and shown_table(accuracy_table(terms)),
        "sweep": sweep_chart(wording),
        "adjustments": [(wording.labels[key], alpha) for key, alpha in model.adjustments.items()],
    }
    if figures:
        context["per_class"] = wording.by_class(figures["per_class"])
        context["confusion"] = [
            (actual, sum(row), wording.by_class(row))
            for actual, row in wording.by_class(figures["confusion"])
        ]
    if model.is_tree:
        context["tree"] = viewer_data(wording)
        context["page"] = page_of(request, worded_rules(wording), size=15)
    return render(request, "mining/model.html", context)


@for_office
def model_card(request: HttpRequest, pk: int) -> HttpResponse:
    model = _model(request, pk)
    if not model.evaluation:
        raise Http404
    context = model_context(model)
    wording, figures = context["wording"], model.evaluation
    # Of all errors, overlooking a student who needs help is the one to compare between groups.
    watched = next((each for each in wording.classes if each.adverse), None)
    context |= {
        "class_counts": wording.by_class(model.class_counts),
        "per_class": wording.by_class(figures["per_class"]),
        "calibration": calibration_chart(wording),
        "watched": watched,
        "groups": [
            _shown_group(wording, group) | {"found": watched and group["recall"][watched.index]}
            for group in figures.get("groups", [])
        ],
    }
    return render(request, "mining/card.html", context)


def _shown_group(wording: Wording, group: dict[str, Any]) -> dict[str, Any]:
    attribute, value = wording.study.shown_group(group["attribute"], group["value"])
    return group | {"attribute": attribute, "value": value}


@for_office
def export(request: HttpRequest, pk: int, file_type: str) -> HttpResponse:
    model = _model(request, pk)
    if file_type not in EXPORTS or not (model.is_tree or file_type == "json"):
        raise Http404
    return HttpResponse(
        export_model(model, file_type),
        content_type=f"{EXPORTS[file_type][0]}; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="model-{pk}.{file_type}"'},
    )


@require_POST
@for_full_admins
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    model = _model(request, pk)
    try:
        return follow(publishing_job(model).enqueue(account_of(request)))
    except RefusalError as refusal:
        messages.warning(request, str(refusal))
        return redirect(model)
