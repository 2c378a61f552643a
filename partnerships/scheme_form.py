"""The form that edits the scheme. It starts from the one in use, or from the study's proposal."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from partnerships.forms import plain
from partnerships.models import AppraisalYear, Criterion, Direction, Group, Indicator, Scheme
from partnerships.models.schemes import MOST_INDICATORS
from partnerships.results import appraisals_for
from partnerships.schemes import TERMS

_EMPTY_ROWS = 3


def _percent(label: Any, **more: Any) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, max_value=100, **more)


class CriterionForm(forms.Form):
    name = forms.CharField(label=_("Indicator"), max_length=190, required=False)
    group = forms.ChoiceField(label=_("Group"), choices=Group.choices, initial=Group.PEOPLE.value)
    weight = _percent(_("Weight in the group, %"), required=False)
    unit = forms.CharField(label=_("Unit"), max_length=30, required=False)
    direction = forms.ChoiceField(
        label=_("Direction"), choices=Direction.choices, initial=Direction.HIGHER.value
    )
    lowest = forms.FloatField(label=_("Scale from"), required=False)
    highest = forms.FloatField(label=_("Scale to"), required=False)
    full_at = forms.FloatField(label=_("Full marks at"), required=False)
    is_count = forms.BooleanField(label=_("Whole numbers"), required=False)

    def clean(self) -> None:
        """A row without a name is no indicator, whatever else is left in it."""
        for name in ("weight", "lowest", "highest") if self.cleaned_data.get("name") else ():
            if self.cleaned_data.get(name, 0) is None:
                self.add_error(name, ValidationError(self.fields[name].error_messages["required"]))


_Rows = forms.formset_factory(CriterionForm, extra=0, max_num=MOST_INDICATORS + _EMPTY_ROWS)


class SchemeForm(forms.Form):
    people = _percent(Group.PEOPLE.label)
    finance = _percent(Group.FINANCE.label)
    materials = _percent(Group.MATERIALS.label)
    a_from = _percent(_("Grade A from"))
    b_from = _percent(_("Grade B from"))
    from_year = forms.TypedChoiceField(
        label=_("Use it for"), coerce=int, empty_value=None, required=False
    )

    def __init__(self, data: Any, shares: Mapping[str, float] | None = None) -> None:
        scheme = Scheme.objects.latest()
        groups, criteria = (
            _proposed(scheme, shares) if shares else (scheme.group_weights, scheme.criteria)
        )
        numbers = groups | {"a_from": scheme.a_from, "b_from": scheme.b_from}
        super().__init__(data, initial={k: _shown(v) for k, v in numbers.items()}, label_suffix="")
        rows = [
            {term: _shown(getattr(each, term)) for term in TERMS}
            | {"name": str(each), "unit": each.shown_unit}
            for each in criteria
        ]
        self.rows = _Rows(data, initial=None if data else [*rows, *[{}] * _EMPTY_ROWS])
        self._units = {str(each.shown_unit): each.unit for each in scheme.criteria}
        self.unused = [
            each for each in Indicator.objects.all() if each not in {c.indicator for c in criteria}
        ]
        open_years = AppraisalYear.objects.filter(is_closed=False).values_list("year", flat=True)
        field: Any = self.fields["from_year"]
        field.choices = [
            ("", gettext("Years that are not begun yet")),
            *(
                (year, gettext("Also the open years from %(year)s on") % {"year": year})
                for year in open_years
            ),
        ]

    def is_valid(self) -> bool:
        return all([super().is_valid(), self.rows.is_valid()])

    def told(self) -> dict[str, Any]:
        """The arguments of `adopt_scheme`."""
        told = dict(self.cleaned_data)
        rows = [each for each in self.rows.cleaned_data if each.get("name")]
        return {
            "group_weights": {group: told.pop(group) for group in Group.values},
            # A default unit was shown translated, and is stored as it was.
            "criteria": [row | {"unit": self._units.get(row["unit"], row["unit"])} for row in rows],
            **told,
        }


def _shown(value: Any) -> Any:
    return plain(value) if isinstance(value, float) else value


def _proposed(
    scheme: Scheme, shares: Mapping[str, float]
) -> tuple[dict[str, float], list[Criterion]]:
    """An indicator that the scheme lacks gets the range of its values as a scale, to be checked."""
    present = {each.code: each for each in scheme.criteria}
    recorded = list(appraisals_for(None).values_list("values", flat=True))
    criteria = []
    for each in Indicator.objects.filter(code__in=list(shares)):
        values = [of_one[each.code] for of_one in recorded if each.code in of_one] or [0, 1]
        scale = {"lowest": min(0, *values), "highest": max(values)}
        criteria.append(
            present.get(each.code) or Criterion(indicator=each, group=Group.PEOPLE.value, **scale)
        )
    totals = [sum(shares[c.code] for c in criteria if c.group == group) for group in Group.values]
    for group in Group.values:
        members = [each for each in criteria if each.group == group]
        for member, weight in zip(
            members, _whole_percents([shares[c.code] for c in members]), strict=True
        ):
            member.weight = weight
    return dict(zip(Group.values, _whole_percents(totals), strict=True)), criteria


def _whole_percents(shares: list[float]) -> list[float]:
    """They add up to 100: the largest takes what rounding leaves."""
    percents = [float(round(100 * each / sum(shares))) for each in shares]
    if percents:
        percents[shares.index(max(shares))] += 100 - sum(percents)
    return percents
