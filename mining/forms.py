"""The forms that start training and comparing."""

from typing import TYPE_CHECKING, Any

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from mining.learners import LEARNER_NAMES
from mining.models import DEFAULT_ALGORITHM, DEFAULT_STUDY, GRADUATION_STUDY
from mining.options import SEARCH
from mining.studies import study_named

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

_DESCRIPTIONS = {
    "corr-id3": _("a small, readable tree"),
    "id3": _("plain information gain"),
    "priority-id3": _("gain times priority"),
    "correction-id3": _("gain over branches"),
    "c45": _("Quinlan's C4.5"),
    "fuzzy-c45": _("low, medium and high, with soft edges"),
    "ensemble": _("best chances, no single tree"),
}
_ALGORITHMS = [(name, format_lazy("{}: {}", name, _DESCRIPTIONS[name])) for name in LEARNER_NAMES]
_AS_CHOSEN = {"add", "bands", "leave_out", "allow_protected"}
_FOR_CLASS = "class:"


class _AlgorithmForm(forms.Form):
    algorithm = forms.ChoiceField(
        label=_("Algorithm"), choices=_ALGORITHMS, initial=DEFAULT_ALGORITHM
    )


def _ticks(label: "StrOrPromise", help_text: "StrOrPromise" = "") -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(
        label=label, required=False, widget=widget, help_text=help_text
    )


class _Names(forms.CharField):
    """Names, one to a line."""

    def __init__(self, label: "StrOrPromise", help_text: "StrOrPromise") -> None:
        widget = forms.Textarea({"rows": 2})
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


def _suspects_field() -> _Names:
    return _Names(
        _("Keep against advice"),
        _(
            "Attributes that seem to give the outcome away, or only to name a row, are "
            "left out unless they are listed here, one to a line."
        ),
    )


class TrainingForm(_AlgorithmForm):
    publish = forms.BooleanField(label=_("Publish it as soon as it is trained"), required=False)
    add = _Names(_("Add courses or course groups"), _("A name or code on each line."))
    bands = forms.BooleanField(label=_("Use bands in place of numbers"), required=False)
    search = forms.ChoiceField(
        label=_("Adjustment coefficients"), required=False, help_text=_("For corr-id3.")
    )
    leave_out = _ticks(_("Leave out"))
    allow_protected = _ticks(
        _("Use protected attributes"),
        _("These stay out of forecasts unless you tick them. Doing so is logged."),
    )
    allow_suspect = _suspects_field()

    def __init__(self, data: Any = None, study_name: str = "") -> None:
        self.study = study = study_named(
            GRADUATION_STUDY if study_name == GRADUATION_STUDY else DEFAULT_STUDY
        )
        super().__init__(data, label_suffix="", initial={"algorithm": study.default_algorithm})
        attributes = study.attributes()
        self._keys = {each.label: each.key for each in attributes}
        fields: dict[str, Any] = self.fields
        fields["leave_out"].choices = [(a.key, a.label) for a in attributes if not a.protected]
        fields["allow_protected"].choices = [(a.key, a.label) for a in attributes if a.protected]
        fields["search"].choices = [
            ("", gettext("None")),
            (SEARCH, gettext("Search, for all classes")),
            *(
                (_FOR_CLASS + each.code, gettext("Search, for %(name)s") % {"name": each.name})
                for each in study.classes()
            ),
        ]
        if study.name == GRADUATION_STUDY:
            del fields["add"], fields["bands"]

    def further_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in {"algorithm", "publish"}]

    def options(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        return {name: chosen[name] for name in chosen.keys() & _AS_CHOSEN} | {
            "study": self.study.name,
            "allow_suspect": [self._keys.get(name, name) for name in chosen["allow_suspect"]],
            "adjustments": SEARCH if chosen["search"] else {},
            "adjust_for": chosen["search"].partition(_FOR_CLASS)[2],
        }


class TableForm(_AlgorithmForm):
    file = forms.FileField(
        label=_("File"), max_length=255, help_text=_("XLSX, XLS, ODS, CSV or TSV.")
    )
    target = forms.CharField(
        label=_("Column to predict"), help_text=_("Its header, as in the file.")
    )
    sheet = forms.CharField(
        label=_("Sheet"), required=False, max_length=100, help_text=_("If there are several.")
    )
    leave_out = _Names(_("Leave out"), _("A column's name on each line."))
    allow_suspect = _suspects_field()
    field_order = ["file", "target", "algorithm"]

    def options(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("target", "leave_out", "allow_suspect")}
