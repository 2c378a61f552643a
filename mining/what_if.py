"""Changing a student's attributes, to see how the forecast would read."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext

from mining.models import Forecast
from mining.studies.base import Attribute, Study


class WhatIfForm(forms.Form):
    """A field for each attribute that the model relies on, filled with the student's own value."""

    def __init__(self, forecast: Forecast, data: QueryDict | None = None) -> None:
        super().__init__(data, label_suffix="")
        self._inputs, self._keys = forecast.inputs, {}
        attributes = {each.key: each for each in forecast.model.load_attributes()}
        study = forecast.model.load_study()
        barred = study.withheld(list(attributes.values()))
        for position, (key, share) in enumerate(forecast.model.importances):
            if share > 0 and not attributes[key].protected and attributes[key] not in barred:
                self._keys[f"attribute_{position}"] = key
                self.fields[f"attribute_{position}"] = _field(
                    study, attributes[key], self._inputs[key]
                )

    def inputs(self) -> dict[str, Any]:
        return self._inputs | {key: self.cleaned_data[name] for name, key in self._keys.items()}


def _field(study: Study, attribute: Attribute, value: Any) -> forms.Field:
    common: dict[str, Any] = {"label": attribute.label, "required": False}
    if attribute.kind == "number":
        initial = None if value is None else f"{value:.15g}"
        widget = forms.NumberInput({"placeholder": gettext("Not known"), "step": "any"})
        return forms.FloatField(initial=initial, widget=widget, **common)
    values = sorted({*attribute.values, value} - {None})
    choices = [
        ("", gettext("Not known")),
        *((each, study.shown_value(attribute.key, each)) for each in values),
    ]
    return forms.ChoiceField(choices=choices, initial=value, **common)
