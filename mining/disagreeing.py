from django import forms
from django.db import transaction
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from employment.counselling import cases_of
from employment.models import Case, Judgement
from employment.models.contacts import LONGEST_NOTE
from gradcast.audit import audit
from gradcast.phrase_fields import phrase_of
from gradcast.phrases import Phrase
from gradcast.templatetags.display import percent
from graduates.actions import Action
from graduates.events import record_event
from mining.studies import study_named


class Disagree(Action):
    title = _("Disagree with the forecast")
    explanation = _(
        "This moves the student up or down Monday's list. The forecast itself stays as it is."
    )
    right = "counsels"
    judgement = forms.ChoiceField(label=_("In your view, this student"), widget=forms.RadioSelect)
    why = forms.CharField(
        label=_("Why"), max_length=LONGEST_NOTE, widget=forms.Textarea({"rows": 3})
    )

    def prepare(self) -> None:
        stands = Case.objects.filter(student=self.student).exclude(judgement="").exists()
        agree = [("agree", gettext("Is as the forecast says, after all"))] * stands
        self.fields["judgement"].choices = [*Judgement.choices, *agree]  # type: ignore[attr-defined]

    @transaction.atomic
    def apply(self) -> str:
        judgement = self.cleaned_data["judgement"].replace("agree", "")
        forecast = study_named().current_forecasts().filter(student=self.student).first()
        what = Phrase("Withdrew a disagreement with the forecast")
        if judgement:
            what = Phrase(
                "Disagreed with a risk of %(risk)s: %(view)s",
                risk=percent(forecast.risk if forecast else None),
                view=phrase_of(Judgement(judgement).label),
            )
        cases_of([self.student.pk]).update(judgement=judgement)
        record_event([self.student.pk], self.by, what, self.cleaned_data["why"])
        audit(self.by, gettext_noop("Judged a forecast"), students=[self.student.number])
        return gettext("Saved.")
