"""The page on which an admin schedules retraining and limits how long things are kept."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_noop

from gradcast.accounts.access import account_of, for_full_admins
from gradcast.audit import audit
from gradcast.phrase_fields import phrase_of
from gradcast.phrases import Phrase, listed
from graduates.models import Retention
from graduates.retention import Overdue
from mining.models import Retraining
from mining.retraining import next_trainings


class RetrainingForm(forms.ModelForm):
    class Meta:
        model = Retraining
        fields = ["every_days", "publishes"]

    def clean(self) -> None:
        given = self.cleaned_data
        if given["publishes"] and "every_days" in given and not given["every_days"]:
            self.add_error("every_days", gettext("Give the days, or turn publishing off."))


class RetentionForm(forms.ModelForm):
    class Meta:
        model = Retention
        fields = ["student_years", "file_days", "run_days", "audit_days"]

    @property
    def limits(self) -> str:
        """What a confirmation is of: a limit that was edited since is shown again first."""
        return ",".join(str(getattr(self.instance, name) or "") for name in self.fields)


@for_full_admins
def upkeep(request: HttpRequest) -> HttpResponse:
    posted = {request.POST.get("form"): request.POST}
    retraining = RetrainingForm(posted.get("retraining"), instance=Retraining.present())
    retention = RetentionForm(posted.get("retention"), instance=Retention.present())
    if retraining.is_valid():
        return _save(request, retraining, gettext_noop("Changed the retraining schedule"))
    if retention.is_valid() and request.POST.get("confirmed") == retention.limits:
        return _save(request, retention, gettext_noop("Changed how long things are kept"))

    # Today's jobs have usually run. Whatever is due today is still due tomorrow.
    tomorrow = timezone.localdate() + timedelta(1)
    context = {"retraining": retraining, "retention": retention, "planned": _planned(tomorrow)}
    if not retention.errors:
        overdue = Overdue(retention.instance, tomorrow)
        cohorts = (
            overdue.students().values_list("cohort").annotate(Count("pk")).order_by("cohort_id")
        )
        context |= {"overdue": overdue.in_words(), "cohorts": cohorts}
    return render(request, "mining/upkeep.html", context)


def _planned(earliest: date) -> list[dict[str, Any]]:
    return [
        {"model": model, "study": capfirst(model.load_study().label), "day": max(day, earliest)}
        for model, day in next_trainings(Retraining.present())
    ]


@transaction.atomic
def _save(request: HttpRequest, form: forms.ModelForm, action: str) -> HttpResponse:
    # Only these fields: a training may be noting its day meanwhile.
    model = form.instance._meta
    model.model.objects.update_or_create(form.cleaned_data, id=1)
    values = [
        Phrase(
            "%(label)s: %(value)s",
            label=phrase_of(model.get_field(name).verbose_name),
            value=Phrase("yes") if value is True else value or Phrase("off"),
        )
        for name, value in form.cleaned_data.items()
    ]
    audit(account_of(request), action, listed(*values))
    messages.success(request, gettext("Saved."))
    return redirect("upkeep")
