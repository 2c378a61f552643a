from datetime import date, timedelta
from typing import Any

import pandas as pd
from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from gradcast.accounts.access import account_of, for_admins
from gradcast.accounts.models import Account
from gradcast.dialogs import answer_form
from gradcast.errors import RefusalError
from gradcast.forms import DayField
from gradcast.pages import site_url
from gradcast.runs.views import follow
from gradcast.sheets.writing import Sheet, download
from graduates.cohort_choice import CohortForm, in_cohort
from graduates.models import Student
from postings import surveys
from postings.links import USUAL_LIFE, revoke_links
from postings.models import Survey

_LONGEST = timedelta(days=366)


class SurveyForm(forms.ModelForm):
    title = _("Start a survey")
    button = _("Start")
    explanation = _("Every student without an outcome gets a link to their own page.")
    ends_on = DayField(label=_("Last day"), initial=lambda: timezone.localdate() + USUAL_LIFE)
    field_order = ["name", "cohort"]

    class Meta:
        model = Survey
        fields = ["name", "ends_on", "by_email", "reminders", "language"]
        help_texts = {"name": _("Students see it as the subject of the email.")}

    def __init__(self, data: Any, cohorts: CohortForm) -> None:
        initial = {"cohort": cohorts.data["cohort"], "language": translation.get_language()}
        super().__init__(data, initial=initial | {"by_email": True}, label_suffix="")
        self.fields["cohort"] = cohorts.fields["cohort"]
        self.order_fields(self.field_order)
        for name in () if settings.SENDS_MAIL else ("by_email", "reminders", "language"):
            del self.fields[name]

    def clean_ends_on(self) -> date:
        day: date = self.cleaned_data["ends_on"]
        if not timedelta() <= day - timezone.localdate() <= _LONGEST:
            raise ValidationError(gettext("Choose a day within a year from today."))
        return day


def _survey(account: Account, pk: int) -> Survey:
    return get_object_or_404(Survey.objects.visible_to(account), pk=pk)


@for_admins
def survey_list(request: HttpRequest) -> HttpResponse:
    counted = Survey.objects.visible_to(account_of(request)).annotate(
        invited=Count("invitations"), answered=Count("invitations__answered_on")
    )
    return render(request, "postings/surveys.html", {"surveys": counted.order_by("-pk")})


@for_admins
def new_survey(request: HttpRequest) -> HttpResponseBase:
    account = account_of(request)
    cohorts = CohortForm(request.GET, account)

    def start(form: SurveyForm) -> HttpResponse:
        form.instance.site_url = site_url(request)
        students = cohorts.reach.filter(in_cohort(form.cleaned_data["cohort"]))
        surveys.start_survey(survey=form.instance, students=students, by=account)
        return redirect(form.instance)

    form = SurveyForm(request.POST or None, cohorts)
    return answer_form(request, form, start, back=reverse("surveys"))


@for_admins
def survey_detail(request: HttpRequest, pk: int) -> HttpResponse:
    survey = _survey(account_of(request), pk)
    *colleges, total = surveys.response(survey, account_of(request))
    context = {"survey": survey, "colleges": colleges, "total": total}
    is_local = survey.site.partition("//")[2].startswith(("localhost", "127.", "[::1]"))
    can_mail = settings.SENDS_MAIL and survey.by_email
    return render(
        request, "postings/survey.html", context | {"is_local": is_local, "can_mail": can_mail}
    )


@for_admins
def survey_sheet(request: HttpRequest, pk: int) -> HttpResponseBase:
    account = account_of(request)
    headers = [
        *(gettext("Student ID"), pgettext("of a person", "name").capitalize(), gettext("College")),
        *(
            gettext("Major"),
            gettext("Email"),
            gettext("Phone"),
            gettext("Link"),
            gettext("Works until"),
        ),
    ]
    rows = pd.DataFrame(
        surveys.link_rows(_survey(account, pk), account), columns=headers, dtype=object
    )
    return download(
        "survey-links", request.GET.get("file_type", ""), Sheet("links", headers, [rows])
    )


@require_POST
@for_admins
def change_survey(request: HttpRequest, pk: int) -> HttpResponse:
    account = account_of(request)
    survey = _survey(account, pk)
    if "remind" in request.POST:
        if not (settings.SENDS_MAIL and survey.by_email):
            raise RefusalError(gettext("This survey is not sent by email."))
        return follow(surveys.mailing_job(survey, now=True).enqueue(account))
    if "end" in request.POST:
        surveys.end_survey(survey=survey, by=account)
    if "revoke" in request.POST:
        invited = Student.objects.visible_to(account).filter(invitations__survey=survey)
        count = revoke_links(students=invited, by=account)
        messages.success(request, gettext("Links revoked: %(count)s.") % {"count": f"{count:,}"})
    return redirect(survey)
