"""The dialogs of one partnership."""

import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.accounts.models import Account
from gradcast.forms import DayField
from graduates.importers.students import Roster
from graduates.models.students import of_visible_students
from partnerships.computed import COMPUTED
from partnerships.models import Criterion, Grade, Partnership
from partnerships.models.schemes import figure
from partnerships.results import scheme_of


def plain(number: float | None) -> str | None:
    return None if number is None else f"{number:.15g}"


class PartnershipForm(forms.ModelForm):
    button = _("Save")
    employer_name = forms.CharField(label=_("Employer"), max_length=200)
    starts_on = DayField(label=_("Start date"), required=False)
    ends_on = DayField(label=_("End date"), required=False)

    class Meta:
        model = Partnership
        fields = [
            *("employer_name", "name", "kind", "college", "starts_on", "ends_on"),
            *("our_contact", "their_contact"),
        ]

    def __init__(self, data: Any, partnership: Partnership, by: Account) -> None:
        initial = {"employer_name": partnership.employer} if partnership.pk else {}
        super().__init__(data, instance=partnership, initial=initial, label_suffix="")
        self.title = (
            gettext("Edit the partnership") if partnership.pk else gettext("Add a partnership")
        )
        college: Any = self.fields["college"]
        college.empty_label = None if by.limited_at else gettext("All colleges")
        if by.limited_at:
            college.queryset = by.colleges.all()


class ValuesForm(forms.Form):
    button = _("Save")
    explanation = _("Leave empty what is not known. It then counts neither for nor against.")

    def __init__(self, data: Any, partnership: Partnership, year: int) -> None:
        super().__init__(data, label_suffix="")
        self.title = gettext("Values of %(year)s") % {"year": year}
        stored = partnership.appraisals.filter(year=year).first()
        self._criteria = {f"value_{each.indicator_id}": each for each in scheme_of(year).criteria}
        for name, each in self._criteria.items():
            self.fields[name] = forms.FloatField(
                label=f"{each} ({each.shown_unit})" if each.unit else str(each),
                initial=plain(stored.values.get(each.code)) if stored else None,
                required=False,
                help_text=_hint(each),
            )
        self.fields["panel_grade"] = forms.ChoiceField(
            label=gettext("Panel's grade"),
            choices=[("", ""), *Grade.choices],
            initial=stored and stored.panel_grade,
            required=False,
        )

    def clean(self) -> None:
        for name in self._criteria.keys() & self.changed_data:
            value = self.cleaned_data.get(name)
            if value is not None and (fault := self._criteria[name].off_the_scale(value)):
                self.add_error(name, fault)

    def values(self) -> dict[str, float | None]:
        return {each.code: self.cleaned_data[name] for name, each in self._criteria.items()}


def _hint(criterion: Criterion) -> str:
    if criterion.code in COMPUTED:
        return gettext("Computed from the records, if left empty.")
    ends = {"low": figure(criterion.lowest), "high": figure(criterion.highest)}
    return gettext("%(low)s to %(high)s") % ends


class ParticipantsForm(forms.Form):
    title = _("Participating students")
    button = _("Save")
    students = forms.CharField(
        label=_("Student IDs"),
        required=False,
        max_length=200_000,
        widget=forms.Textarea({"rows": 10}),
        help_text=_("One to a line, or between commas. A column of a spreadsheet can be pasted."),
    )

    def __init__(self, data: Any, partnership: Partnership, by: Account) -> None:
        theirs = of_visible_students(partnership.participants.all(), by).order_by("student__number")
        numbers = "\n".join(theirs.values_list("student__number", flat=True))
        super().__init__(data, initial={"students": numbers}, label_suffix="")
        self.by = by

    def clean_students(self) -> list[int]:
        parts = re.split("[\n\t,，、;；]", self.cleaned_data["students"])
        return students_numbered([each.strip() for each in parts if each.strip()], self.by)


def students_numbered(numbers: list[str], by: Account) -> list[int]:
    roster = Roster(by)
    found = {number: roster.find(number) for number in numbers}
    if unknown := [number[:64] for number, pk in found.items() if pk is None]:
        refusal = gettext("You have no students with these IDs: %(numbers)s")
        raise ValidationError(refusal % {"numbers": ", ".join(unknown[:20])})
    return list(filter(None, found.values()))
