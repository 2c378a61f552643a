"""A table's rows as JSON that means the same to SQLite and PostgreSQL.

A JSON column is kept as its text, so that `null` and SQL's NULL stay apart, and a phrase as it is
packed. Times are ISO 8601, and bytes are Base64. The database makes generated columns again.
"""

import base64
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pandas as pd
from django.db import connection
from django.db.models import BinaryField, Field, JSONField, Model, TextField
from django.db.models.functions import Cast

from gradcast.frames import each_distinct, insert_frame, objects

_PART_CHARACTERS = 4_000_000


def stored_fields(model: type[Model]) -> dict[str, Field]:
    fields = model._meta.concrete_fields
    return {str(field.column): field for field in fields if not field.generated}


def parts_of(model: type[Model]) -> Iterator[tuple[int, str]]:
    """How many rows each part has, and its text."""
    fields = stored_fields(model).values()
    cells = [
        Cast(field.attname, TextField()) if hasattr(field, "from_db_value") else field.attname
        for field in fields
    ]
    # One stored file says nothing of the size of the next.
    has_files = any(isinstance(field, BinaryField) for field in fields)
    query = model._base_manager.order_by("pk").values_list(*cells)
    rows, size = query.iterator(1 if has_files else _rows_to_fetch(model)), 1
    while part := list(islice(rows, size)):
        text = json.dumps(part, default=_as_text, separators=(",", ":"))
        yield len(part), text
        if not has_files:
            size = max(1, min(size * 16, size * _PART_CHARACTERS // len(text)))


def _rows_to_fetch(model: type[Model]) -> int:
    """A few rows, such as models, may be megabytes each. Of many rows, each is small."""
    return max(1, model._base_manager.all()[:200_000].count() // 100)


def _as_text(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)


def insert_part(model: type[Model], columns: list[str], rows: list[list[Any]]) -> None:
    fields = [stored_fields(model)[column] for column in columns]
    frame = pd.DataFrame(
        {
            field.attname: _for_database(field, objects(cells))
            for field, cells in zip(fields, zip(*rows, strict=True), strict=True)
        }
    )
    # To `insert_frame`, None in a JSON column is `null`. A column that it is not given is NULL.
    nullable = [field.attname for field in fields if isinstance(field, JSONField) and field.null]
    groups = frame.groupby([frame[name].isna() for name in nullable]) if nullable else [((), frame)]
    for are_null, alike in groups:
        absent = [name for name, is_null in zip(nullable, are_null, strict=True) if is_null]
        insert_frame(model, alike.drop(columns=absent))


def _for_database(field: Field, cells: pd.Series) -> pd.Series:
    if isinstance(field, BinaryField):
        cells = each_distinct(cells, base64.b64decode)
        if connection.vendor == "postgresql":
            return each_distinct(cells, lambda content: f"\\x{content.hex()}")
    elif field.get_internal_type() in {"DurationField", "UUIDField"}:
        return each_distinct(
            cells, lambda text: field.get_db_prep_save(field.to_python(text), connection)
        )
    return cells
