from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from employment.models import Spell, Summary
from gradcast.accounts.access import account_of, for_office
from gradcast.accounts.models import Role
from graduates.cohort_choice import CohortForm
from mining.models import DEFAULT_STUDY, TrainedModel
from mining.outlook import outlook_of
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
    students = form.students()
    model = TrainedModel.objects.light().published()
    whole, majors = outlook_of(students, model)
    assumed = Spell.objects.filter(student__in=students.counted(), until=None, size_assumed=True)
    context = {
        "form": form,
        "whole": whole,
        "majors": majors,
        "largest_class": max((each.total for each in whole.classes), default=0),
        "unmarked": [each.target for each in whole.classes if each.target.adverse is None],
        "size_assumed": assumed.count(),
        "home_section": "dashboard",
        **model_context(model),
    }
    if model is None:
        context["has_outcomes"] = Summary.objects.exclude(outcome_class=None).exists()
        context["unpublished"] = TrainedModel.objects.light().filter(study=DEFAULT_STUDY).last()
    return render(request, "mining/dashboard.html", context)
