"""The forms that start training and comparing."""

from typing import Any

from django import forms

from mining.learners import LEARNER_NAMES
from mining.models import DEFAULT_ALGORITHM
from mining.options import SEARCH
from mining.studies import study_named

_DESCRIPTIONS = {
    "corr-id3": "a small, readable tree",
    "id3": "plain information gain",
    "priority-id3": "gain times priority",
    "correction-id3": "gain over branches",
    "c45": "Quinlan's C4.5",
    "ensemble": "best chances, no single tree",
}
_ALGORITHMS = [(name, f"{name}: {_DESCRIPTIONS[name]}") for name in LEARNER_NAMES]
_FOR_CLASS = "class:"


class _AlgorithmForm(forms.Form):
    algorithm = forms.ChoiceField(choices=_ALGORITHMS, initial=DEFAULT_ALGORITHM)


def _ticks(label: str, help_text: str = "") -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(
        label=label, required=False, widget=widget, help_text=help_text
    )


class _Names(forms.CharField):
    """Names, one to a line."""

    def __init__(self, label: str, help_text: str) -> None:
        widget = forms.Textarea({"rows": 2})
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


def _suspects_field() -> _Names:
    return _Names(
        "Keep against advice",
        "Attributes that seem to give the outcome away, or only to name a row, are left out "
        "unless they are listed here, one to a line.",
    )


class TrainingForm(_AlgorithmForm):
    publish = forms.BooleanField(label="Publish it as soon as it is trained", required=False)
    add = _Names("Add courses or course groups", "A name or code on each line.")
    bands = forms.BooleanField(label="Use bands in place of numbers", required=False)
    search = forms.ChoiceField(
        label="Adjustment coefficients", required=False, help_text="For corr-id3."
    )
    leave_out = _ticks("Leave out")
    allow_protected = _ticks(
        "Use protected attributes",
        "These stay out of forecasts unless you tick them. Doing so is logged.",
    )
    allow_suspect = _suspects_field()

    def __init__(self, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        study = study_named()
        attributes = study.attributes()
        self._keys = {each.label: each.key for each in attributes}
        fields: dict[str, Any] = self.fields
        fields["leave_out"].choices = [(a.key, a.label) for a in attributes if not a.protected]
        fields["allow_protected"].choices = [(a.key, a.label) for a in attributes if a.protected]
        fields["search"].choices = [
            ("", "None"),
            (SEARCH, "Search, for all classes"),
            *((_FOR_CLASS + each.code, f"Search, for {each.name}") for each in study.classes()),
        ]

    def further_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in {"algorithm", "publish"}]

    def options(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        return {name: chosen[name] for name in ("add", "bands", "leave_out", "allow_protected")} | {
            "allow_suspect": [self._keys.get(name, name) for name in chosen["allow_suspect"]],
            "adjustments": SEARCH if chosen["search"] else {},
            "adjust_for": chosen["search"].partition(_FOR_CLASS)[2],
        }


class TableForm(_AlgorithmForm):
    file = forms.FileField(max_length=255, help_text="XLSX, XLS, ODS, CSV or TSV.")
    target = forms.CharField(label="Column to predict", help_text="Its header, as in the file.")
    sheet = forms.CharField(required=False, max_length=100, help_text="If there are several.")
    leave_out = _Names("Leave out", "A column's name on each line.")
    allow_suspect = _suspects_field()
    field_order = ["file", "target", "algorithm"]

    def options(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("target", "leave_out", "allow_suspect")}
