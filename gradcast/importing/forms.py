from dataclasses import replace
from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.importing.declaration import importer_for
from gradcast.importing.models import Import
from gradcast.importing.options import (
    DATE_ORDERS,
    DECIMAL_MARKS,
    LEAVE_OUT,
    OPEN_COLUMN,
    Options,
)

_ACCEPT_NEW = _("Keep unknown columns as extra attributes, and unknown statuses as new classes")
_FROM_THE_FILE = [("", _("Tell from the file"))]


class UploadForm(forms.Form):
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in settings.IMPORTERS])
    file = forms.FileField(
        label=_("File"),
        max_length=255,
        help_text=_("XLSX, XLS, ODS, CSV or TSV, as your system exports it."),
    )
    accept_new = forms.BooleanField(label=_ACCEPT_NEW, required=False)


class OptionsForm(forms.Form):
    """The decisions on a preview, with a field for each of the file's columns."""

    sheet = forms.ChoiceField(required=False)
    date_order = forms.ChoiceField(
        label=_("Date order"), choices=[*_FROM_THE_FILE, *DATE_ORDERS.items()], required=False
    )
    decimal_mark = forms.ChoiceField(
        label=_("Decimal mark"), choices=[*_FROM_THE_FILE, *DECIMAL_MARKS.items()], required=False
    )
    accept_new = forms.BooleanField(label=_ACCEPT_NEW, required=False)
    skip_bad_rows = forms.BooleanField(
        label=_("Import the good rows, and leave the bad ones out"), required=False
    )

    def __init__(self, source: Import, data: Any = None) -> None:
        super().__init__(data, initial=source.options, label_suffix="")
        self.source = source
        self.columns: list[dict[str, Any]] = source.report.get("columns", [])
        sheets = [(name, name) for name in source.report.get("sheets", [])]
        self.fields["sheet"] = forms.ChoiceField(
            label=_("Sheet"), choices=[*_FROM_THE_FILE, *sheets], required=False
        )
        if not sheets:
            del self.fields["sheet"]

        importer = importer_for(source.kind)
        targets: list[tuple[str, Any]] = [
            (LEAVE_OUT, gettext("Leave out")),
            *((c.name, c.label) for c in importer.columns),
        ]
        if importer.open_column_label:
            targets.insert(1, (OPEN_COLUMN, importer.open_column_label))
        for position, column in enumerate(self.columns):
            self.fields[f"column_{position}"] = forms.ChoiceField(
                choices=targets,
                initial=column["field"],
                required=False,
                widget=forms.Select(
                    {"aria-label": gettext("Read %(header)s as") % {"header": column["header"]}}
                ),
            )

    def settings_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith("column_")]

    def column_fields(self) -> list[tuple[dict[str, Any], forms.BoundField]]:
        return [(column, self[f"column_{i}"]) for i, column in enumerate(self.columns)]

    def options(self) -> Options:
        earlier = Options(**self.source.options)
        options = replace(
            earlier,
            **{field.name: self.cleaned_data[field.name] for field in self.settings_fields()},
        )
        if options.sheet not in {earlier.sheet, self.source.report.get("sheet")}:
            return replace(options, mapping={})
        changed = {
            column["header"]: target
            for column, field in self.column_fields()
            if (target := self.cleaned_data[field.name]) and target != column["field"]
        }
        headers = {column["header"] for column in self.columns}
        kept = {header: name for header, name in earlier.mapping.items() if header in headers}
        return replace(options, mapping=kept | changed)
