from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from employment.models import Summary
from gradcast.accounts.access import account_of, for_office
from gradcast.accounts.models import Role
from graduates.cohort_choice import CohortForm, in_cohort
from mining.models import DEFAULT_STUDY, Listing, TrainedModel
from mining.outlook import outlook_by_class, outlook_of
from mining.views.context import model_context
from mining.views.lists import student_list


@for_office
def home(request: HttpRequest) -> HttpResponseBase:
    if account_of(request).role == Role.COUNSELLOR:
        return student_list(request, "week")
    return dashboard(request)


@for_office
def dashboard(request: HttpRequest) -> HttpResponse:
    form = CohortForm(request.GET, account_of(request))
    if not form.reach.exists():
        return render(request, "mining/first_steps.html")
    listed = Listing.objects.visible_to(form.account).filter(in_cohort(form.data["cohort"]))
    model = TrainedModel.objects.light().published()
    context = model_context(model)
    whole, majors = outlook_of(listed, context["wording"])
    classes = outlook_by_class(listed, whole, context["wording"])
    context |= {
        "form": form,
        "whole": whole,
        "majors": majors,
        "largest_class": max((each.total for each in classes), default=0),
        "classes": classes,
        "unmarked": [each.target for each in classes if each.target.adverse is None],
        "home_section": "dashboard",
        "has_expected": any(each.expected for each in classes),
    }
    if model is None:
        context["has_outcomes"] = Summary.objects.exclude(outcome_class=None).exists()
        context["unpublished"] = TrainedModel.objects.light().filter(study=DEFAULT_STUDY).last()
    return render(request, "mining/dashboard.html", context)
