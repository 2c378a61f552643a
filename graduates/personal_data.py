"""Everything that is stored about one student, in a form that they can read."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Model, Q
from django.http import JsonResponse

from gradcast.importing.changes import shown_value
from graduates.models import Student


def described(record: Model) -> dict[str, Any]:
    """A record's filled fields by label, with links as names and the ID number masked."""
    values: dict[str, Any] = {}
    for field in record._meta.concrete_fields:
        value = None if field.generated else getattr(record, field.name)
        if field.primary_key or isinstance(value, Student) or value in (None, "", {}):
            continue
        if field.name == "extra":
            values |= value
        else:
            is_plain = isinstance(value, list | dict) or type(value) in (int, float)
            values[str(field.verbose_name)] = value if is_plain else shown_value(field, value)
    return values


def personal_data(student: Student, only: Mapping[type[Model], Q] | None = None) -> dict[str, Any]:
    """All of it, or `only` the student's details and some rows of some models."""
    data: dict[str, Any] = {str(Student._meta.verbose_name): described(student)}
    for link in Student._meta.related_objects:
        model: Any = link.related_model
        if getattr(model, "is_personal_data", True) and (only is None or model in only):
            rows = model._default_manager.filter(only[model] if only else Q(), student=student)
            data[str(model._meta.verbose_name_plural)] = [
                described(row) | getattr(row, "in_words", dict)()
                for row in rows.select_related().order_by("pk")
            ]
    return data


def as_download(data: dict[str, Any]) -> JsonResponse:
    return JsonResponse(
        data,
        json_dumps_params={"indent": 2, "ensure_ascii": False},
        headers={"Content-Disposition": 'attachment; filename="student-data.json"'},
    )
