from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from gradcast.accounts.access import account_of, for_admins, for_office
from gradcast.pages import page_of
from gradcast.runs.views import follow
from mining.jobs import publishing_job, training_job
from mining.learners import LEARNER_NAMES
from mining.models import DEFAULT_ALGORITHM, TrainedModel
from mining.studies import study_named
from mining.tree_display import viewer_data, worded_rules
from mining.views.context import model_context


class TrainingForm(forms.Form):
    algorithm = forms.ChoiceField(
        choices=[(name, name) for name in LEARNER_NAMES], initial=DEFAULT_ALGORITHM
    )
    publish = forms.BooleanField(label="Publish it as soon as it is trained", required=False)
    leave_out = forms.MultipleChoiceField(
        label="Leave out", required=False, widget=forms.CheckboxSelectMultiple
    )
    allow_protected = forms.MultipleChoiceField(
        label="Use protected attributes",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="These stay out of forecasts unless you tick them. Doing so is logged.",
    )

    def __init__(self, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        attributes = study_named().attributes()
        fields: dict[str, Any] = self.fields
        fields["leave_out"].choices = [(a.key, a.label) for a in attributes if not a.protected]
        fields["allow_protected"].choices = [(a.key, a.label) for a in attributes if a.protected]


@for_office
def model_list(request: HttpRequest) -> HttpResponse:
    return _list_page(request, TrainingForm())


@require_POST
@for_admins
def train(request: HttpRequest) -> HttpResponse:
    form = TrainingForm(request.POST)
    if not form.is_valid():
        return _list_page(request, form)
    return follow(training_job(**form.cleaned_data).enqueue(account_of(request)))


def _list_page(request: HttpRequest, form: TrainingForm) -> HttpResponse:
    models = TrainedModel.objects.without_trees().select_related("owner").order_by("-pk")
    return render(request, "mining/models.html", {"form": form, "page": page_of(request, models)})


@for_office
def model_detail(request: HttpRequest, pk: int) -> HttpResponse:
    model = get_object_or_404(TrainedModel, pk=pk)
    context = model_context(model)
    wording, figures = context["wording"], model.evaluation
    context |= {
        "tree": viewer_data(wording),
        "page": page_of(request, worded_rules(wording), size=15),
        "per_class": wording.by_class(figures["per_class"]),
        "confusion": [
            (actual, sum(row), wording.by_class(row))
            for actual, row in wording.by_class(figures["confusion"])
        ],
    }
    return render(request, "mining/model.html", context)


@require_POST
@for_admins
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    model = get_object_or_404(TrainedModel.objects.without_trees(), pk=pk)
    return follow(publishing_job(model).enqueue(account_of(request)))
