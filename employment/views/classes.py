from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from employment.models import OutcomeClass
from gradcast.accounts.access import account_of, for_full_admins
from gradcast.audit import audit
from gradcast.database import writing_records
from gradcast.phrases import Phrase, listed
from graduates.changes import announce_everyone

_CHOICES = [(True, _("Placed")), (False, _("Not placed"))]


@for_full_admins
def mark_classes(request: HttpRequest) -> HttpResponse:
    """Ask which outcome classes count as placed, the undecided ones first."""
    classes = sorted(OutcomeClass.objects.all(), key=lambda each: each.placed is not None)
    form = forms.Form(request.POST or None, label_suffix="")
    for each in classes:
        form.fields[f"class_{each.pk}"] = forms.TypedChoiceField(
            label=each.label,
            choices=_CHOICES,
            coerce=lambda text: text == "True",
            initial=each.placed,
            widget=forms.RadioSelect,
        )
    if not form.is_valid():
        return render(request, "employment/classes.html", {"form": form})
    with writing_records():
        for each in classes:
            placed = form.cleaned_data[f"class_{each.pk}"]
            if placed != each.placed:
                what = listed(Phrase("outcome class"), each.label, Phrase("counts as placed"))
                audit(account_of(request), gettext_noop("Changed a record"), what)
            each.placed = placed
        OutcomeClass.objects.bulk_update(classes, ["placed"])
        announce_everyone()
    return redirect("dashboard")
