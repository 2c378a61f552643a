"""The form that edits the scheme. It starts from the one in use, or from the study's proposal."""

import math
from collections.abc import Container, Mapping
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from partnerships.computed import COMPUTED
from partnerships.forms import plain
from partnerships.indicators import latest_criteria
from partnerships.models import (
    Appraisal,
    AppraisalYear,
    Criterion,
    Direction,
    Group,
    Indicator,
    Scheme,
)
from partnerships.models.schemes import LARGEST_VALUE, MOST_INDICATORS
from partnerships.schemes import TERMS

_EMPTY_ROWS = 5


def _percent(label: Any, **more: Any) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, max_value=100, **more)


class CriterionForm(forms.Form):
    name = forms.CharField(label=_("Indicator"), max_length=190, required=False)
    group = forms.ChoiceField(
        label=pgettext_lazy("of indicators", "Group"),
        choices=Group.choices,
        initial=Group.PEOPLE.value,
    )
    weight = _percent(_("Weight in the group, %"), required=False)
    unit = forms.CharField(label=_("Unit"), max_length=30, required=False)
    direction = forms.ChoiceField(
        label=_("Direction"), choices=Direction.choices, initial=Direction.HIGHER.value
    )
    lowest = forms.FloatField(label=_("Scale from"), required=False)
    highest = forms.FloatField(label=_("Scale to"), required=False)
    full_at = forms.FloatField(label=_("Full marks at"), required=False)
    is_count = forms.BooleanField(label=_("Whole numbers"), required=False)

    def __init__(self, *args: Any, unscored: Container[str] = (), **options: Any) -> None:
        super().__init__(*args, **options)
        self._unscored = unscored

    @property
    def is_scored(self) -> bool:
        """Not without a name, nor if it was offered without a weight and has been given none."""
        name, weight = self.cleaned_data.get("name"), self.cleaned_data.get("weight")
        return bool(name) and not (name in self._unscored and weight is None)

    def clean(self) -> None:
        for name in ("weight", "lowest", "highest") if self.is_scored else ():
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

    def __init__(self, data: Any, shares: Mapping[str, float], from_year: str | None) -> None:
        scheme = Scheme.objects.latest()
        unscored = _unscored(scheme)
        groups, criteria = scheme.group_weights, scheme.criteria
        if shares:
            groups, criteria = _proposed([*criteria, *unscored], shares)
            unscored = []
        numbers = groups | {
            "a_from": scheme.a_from,
            "b_from": scheme.b_from,
            "from_year": from_year,
        }
        super().__init__(data, initial={k: _shown(v) for k, v in numbers.items()}, label_suffix="")
        rows = [
            {term: _shown(getattr(each, term)) for term in TERMS}
            | {"name": str(each), "unit": each.shown_unit}
            | {"weight": None if each.weight is None else plain(round(each.weight, 4))}
            for each in [*criteria, *unscored]
        ]
        self.unscored = {str(each) for each in unscored}
        self.rows = _Rows(
            data,
            initial=None if data else [*rows, *[{}] * _EMPTY_ROWS],
            form_kwargs={"unscored": self.unscored},
        )
        self._units = {str(each.shown_unit): each.unit for each in [*criteria, *unscored]}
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
        rows = [each.cleaned_data for each in self.rows if each.is_scored]
        return {
            "group_weights": {group: told.pop(group) for group in Group.values},
            # A default unit was shown translated, and is stored as it was.
            "criteria": [row | {"unit": self._units.get(row["unit"], row["unit"])} for row in rows],
            **told,
        }


def _shown(value: Any) -> Any:
    return plain(value) if isinstance(value, float) else value


def _unscored(scheme: Scheme) -> list[Criterion]:
    """Without a weight, the indicators that have values and that the scheme lacks."""
    recorded = list(Appraisal.objects.values_list("values", flat=True))
    before, criteria = latest_criteria(), []
    for each in Indicator.objects.exclude(criterion__scheme=scheme):
        values = [of_one[each.code] for of_one in recorded if each.code in of_one]
        if values or each.code in COMPUTED:
            criterion: Any = before.get(each.code) or _guessed(each, values)
            criterion.weight = None
            criteria.append(criterion)
    return criteria


def _guessed(indicator: Indicator, values: list[float]) -> Criterion:
    """The best value so far earns full marks, on a scale up to the next power of ten."""
    lowest, best = min(0, *values), max(values)
    return Criterion(
        indicator=indicator,
        group=Group.PEOPLE.value,
        lowest=lowest,
        highest=min(10.0 ** math.ceil(math.log10(max(best, 1))), LARGEST_VALUE),
        full_at=best if best > lowest else None,
        is_count=all(float(each).is_integer() for each in values),
    )


def _proposed(
    known: list[Criterion], shares: Mapping[str, float]
) -> tuple[dict[str, float], list[Criterion]]:
    criteria = [each for each in known if each.code in shares]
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
    percents = [float(round(100 * each / (sum(shares) or 1))) for each in shares]
    if percents:
        percents[shares.index(max(shares))] += 100 - sum(percents)
    return percents
