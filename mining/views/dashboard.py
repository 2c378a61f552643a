from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from employment.models import Summary
from employment.open_outcomes import provisional
from employment.placement_rates import placement_of, undecided_classes
from employment.population import LivePopulation
from gradcast.accounts.access import account_of, for_office
from mining.models import DEFAULT_STUDY, TrainedModel
from mining.outlook import outlook_of
from mining.student_lists import CohortForm
from mining.views.context import model_context


@for_office
def dashboard(request: HttpRequest) -> HttpResponse:
    form = CohortForm(request.GET, account_of(request))
    if not form.reach.exists():
        return render(request, "mining/first_steps.html")
    students = form.students()
    model = TrainedModel.objects.light().published()
    whole, majors = outlook_of(students, model)
    context = {
        "form": form,
        "whole": whole,
        "majors": majors,
        "largest_class": max((each.total for each in whole.classes), default=0),
        "placement": placement_of(LivePopulation(students)),
        "unmarked": undecided_classes(LivePopulation(students)),
        "reported_unplaced": students.counted().filter(provisional()).count(),
        **model_context(model),
    }
    if model is None:
        context["has_outcomes"] = Summary.objects.exclude(outcome_class=None).exists()
        context["unpublished"] = TrainedModel.objects.light().filter(study=DEFAULT_STUDY).last()
    return render(request, "mining/dashboard.html", context)
