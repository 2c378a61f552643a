from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from gradcast.encryption import check_key
from graduates.models import AttributeKind, ExtraAttribute, Student
from graduates.roster_changes import check_number_is_free


class StudentForm(forms.ModelForm):
    """Takes the ID number without ever showing it, and has a field for each extra attribute."""

    new_id_card = forms.CharField(label=_("New ID number"), max_length=64, required=False)
    erase_id_card = forms.BooleanField(label=_("Erase the ID number"), required=False)
    attributes: dict[str, str] = {}

    @classmethod
    def with_extra_attributes(cls) -> type["StudentForm"]:
        members: dict[str, Any] = {"attributes": {}}
        for each in ExtraAttribute.objects.all():
            members["attributes"][f"extra_{each.pk}"] = each.name
            members[f"extra_{each.pk}"] = (
                forms.FloatField(label=each.name, required=False)
                if each.kind == AttributeKind.NUMBER
                else forms.CharField(label=each.name, required=False, max_length=2000)
            )
        return type("StudentForm", (cls,), members)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial.update({key: self.instance.extra.get(n) for key, n in self.attributes.items()})

    def clean_number(self) -> str:
        check_number_is_free(self.cleaned_data["number"], self.instance)
        return str(self.cleaned_data["number"])

    def clean_english_level(self) -> str:
        from graduates.importers.cells import ENGLISH_LEVEL

        return self._as_imported("english_level", ENGLISH_LEVEL)

    def clean_new_id_card(self) -> str:
        """Encrypted. Empty for a masked one, which leaves the stored number alone."""
        from graduates.importers.cells import IdNumber

        return self._as_imported("new_id_card", IdNumber())

    def _as_imported(self, field: str, cell: Any) -> str:
        from gradcast.importing.cell_types import ColumnInFile

        values, faults = cell.read_column(ColumnInFile(field, [self.cleaned_data[field]]))
        if faults:
            raise forms.ValidationError(faults[0])
        return str(values[0] or "")

    def save(self, commit: bool = True) -> Student:
        student: Student = self.instance
        if self.cleaned_data["new_id_card"]:
            check_key()
            student.id_card = self.cleaned_data["new_id_card"]
        elif self.cleaned_data["erase_id_card"]:
            student.id_card = ""
        for key, name in self.attributes.items():
            value = self.cleaned_data[key]
            if value in (None, ""):
                student.extra.pop(name, None)
            else:
                student.extra[name] = f"{value:.15g}" if isinstance(value, float) else value
        return super().save(commit)
