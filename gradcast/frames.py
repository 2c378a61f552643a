"""Set-wise traffic between data frames and tables.

Frames here hold plain Python objects, with None for a missing value, and name their columns
as the model's attributes (`major_id`). That keeps IDs as text and whole numbers whole.
"""

import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from django.db import connection
from django.db.models import F, Field, JSONField, Model, QuerySet

from gradcast.database import sample_sqlite_tables

_COPY_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_ROWS_THAT_CHANGE_PLANS, _SHARE_THAT_CHANGES_PLANS = 5_000, 0.5
_ROWS_AT_ONCE = 100_000
_SQLITE_PARAMETERS = 999  # The lowest limit that a build may have.


def objects(values: Iterable[Any], index: pd.Index | None = None) -> pd.Series:
    """A series that keeps each value exactly as given."""
    return pd.Series(object_array(values), index=index, dtype=object, copy=False)


def object_array(values: Iterable[Any]) -> np.ndarray:
    return np.fromiter(values, dtype=object)


def with_none(values: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    """Plain objects, with None wherever pandas has a missing value of its own."""
    cells = values.astype(object).to_numpy(copy=True)
    cells[pd.isna(cells)] = None
    if isinstance(values, pd.Series):
        return pd.Series(cells, values.index, dtype=object, name=values.name, copy=False)
    return pd.DataFrame(cells, values.index, values.columns, dtype=object, copy=False)


def each_distinct(values: pd.Series, convert: Callable[[Any], Any]) -> pd.Series:
    """Convert a column by converting each distinct value once. None stays None."""
    codes, distinct = pd.factorize(values)
    converted = object_array([*map(convert, distinct.tolist()), None])
    return pd.Series(converted[codes], index=values.index, dtype=object, copy=False)


def looked_up(
    keys: np.ndarray, numbers: Mapping[int, float | None], otherwise: float = np.nan
) -> np.ndarray:
    """Each key's number, in the shape of `keys`."""
    places = pd.Index(list(numbers), dtype=int).get_indexer(keys.ravel())
    return np.array([*numbers.values(), otherwise], float)[places].reshape(keys.shape)


def read_frame(queryset: QuerySet[Any], *fields: str, **renamed: str) -> pd.DataFrame:
    rows, names = queryset.values_list(*fields, *renamed.values()), [*fields, *renamed]
    cells = object_array(chain.from_iterable(rows)).reshape(-1, len(names))
    return pd.DataFrame(cells, columns=names, dtype=object, copy=False)


def read_columns(queryset: QuerySet[Any], numbers: list[str], texts: list[str]) -> pd.DataFrame:
    """For millions of rows: floats and categories, with no Python object for each cell kept."""
    kinds = dict.fromkeys(numbers, "float64") | dict.fromkeys(texts, "category")
    statement, values = queryset.order_by().values_list(*kinds).query.sql_with_params()
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor != "postgresql":
            cursor.execute(statement, values)
            return pd.DataFrame(cursor.fetchall(), columns=list(kinds)).astype(kinds)
        text = io.BytesIO()
        cursor.copy_expert(
            b"COPY (%s) TO STDOUT CSV HEADER" % cursor.mogrify(statement, values), text
        )
    text.seek(0)
    # Read straight into categories, texts that look like numbers would become numbers.
    return pd.read_csv(
        text,
        header=0,
        names=list(kinds),
        dtype=kinds | dict.fromkeys(texts, "object"),
        keep_default_na=False,
        na_values={name: [""] for name in numbers},
    ).astype(kinds)


def insert_frame(model: type[Model], frame: pd.DataFrame) -> None:
    """Insert rows in the frame's order. JSON columns may hold text that is already JSON."""
    _insert(model._meta.db_table, _fields(model, frame), frame)
    replan(model, len(frame), _SHARE_THAT_CHANGES_PLANS)


def replan(model: type[Model], new_rows: int, least_share: float = 0) -> None:
    """Or the queries that follow are planned for the table as it was, perhaps empty."""
    if new_rows < _ROWS_THAT_CHANGE_PLANS:
        return
    sample_sqlite_tables()
    if connection.vendor == "postgresql":
        table = connection.ops.quote_name(model._meta.db_table)
        with connection.cursor() as cursor:
            cursor.execute("SELECT reltuples FROM pg_class WHERE oid = %s::regclass", [table])
            if new_rows >= least_share * cursor.fetchone()[0]:
                cursor.execute(f"ANALYZE {table}")


def copy_rows(rows: QuerySet[Any], model: type[Model], **given: Any) -> int:
    """Insert rows inside the database: each column as `given`, or else its namesake in `rows`."""
    quote = connection.ops.quote_name
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    sources = (given.get(field.attname, F(field.attname)) for field in fields)
    select, values = rows.order_by().values_list(*sources).query.sql_with_params()
    columns = ", ".join(quote(str(field.column)) for field in fields)
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {quote(model._meta.db_table)} ({columns}) {select}", values)
        count: int = cursor.rowcount
    replan(model, count)
    return count


def update_frame(model: type[Model], frame: pd.DataFrame) -> None:
    """Set the frame's columns on the rows that its primary-key column names."""
    quote = connection.ops.quote_name
    fields = _fields(model, frame)
    table, key = quote(model._meta.db_table), quote(str(model._meta.pk.column))
    columns = [quote(str(field.column)) for field in fields]
    assignments = ", ".join(f"{name} = staged.{name}" for name in columns if name != key)
    with connection.cursor() as cursor:
        cursor.execute(
            f"CREATE TEMPORARY TABLE staged AS SELECT {', '.join(columns)} FROM {table} LIMIT 0"
        )
        _insert("staged", fields, frame)
        cursor.execute(
            f"UPDATE {table} SET {assignments} FROM staged WHERE {table}.{key} = staged.{key}"
        )
        cursor.execute("DROP TABLE staged")


def _fields(model: type[Model], frame: pd.DataFrame) -> list[Field]:
    by_attribute = {field.attname: field for field in model._meta.concrete_fields}
    return [by_attribute[name] for name in frame.columns]


def _insert(table: str, fields: Sequence[Field], frame: pd.DataFrame) -> None:
    quote = connection.ops.quote_name
    target = f"{quote(table)} ({', '.join(quote(str(field.column)) for field in fields)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            part = frame.iloc[start : start + _ROWS_AT_ONCE]
            columns = [_prepared(field, part[field.attname]) for field in fields]
            if connection.vendor == "postgresql":
                cursor.copy_expert(f"COPY {target} FROM STDIN", _copy_text(columns))
            else:
                _insert_values(cursor, target, columns)


def _insert_values(cursor: Any, target: str, columns: Sequence[pd.Series]) -> None:
    """Many rows to a statement, which SQLite takes much faster than one."""
    cells = np.column_stack([column.to_numpy(dtype=object) for column in columns])
    one_row = f"({', '.join(['%s'] * len(columns))})"
    size = _SQLITE_PARAMETERS // len(columns)
    full, rest = np.split(cells, [len(cells) - len(cells) % size])
    for rows, count in ((full, size), (rest, len(rest))):
        if len(rows):
            statement = f"INSERT INTO {target} VALUES {', '.join([one_row] * count)}"
            cursor.executemany(statement, rows.reshape(-1, count * len(columns)).tolist())


def _prepared(field: Field, values: pd.Series) -> pd.Series:
    if isinstance(field, JSONField):
        return objects(v if isinstance(v, str) else json.dumps(v) for v in values.tolist())
    if field.get_internal_type() in {"DateField", "DateTimeField"}:
        return each_distinct(values, lambda value: field.get_db_prep_save(value, connection))
    return values


def _copy_text(columns: Sequence[pd.Series]) -> io.BytesIO:
    texts = []
    for column in columns:
        codes, distinct = pd.factorize(column)
        cells = [str(value).translate(_COPY_ESCAPES) for value in distinct.tolist()]
        texts.append(np.array([*cells, "\\N"], dtype=object)[codes].tolist())
    return io.BytesIO("\n".join(map("\t".join, zip(*texts, strict=True))).encode() + b"\n")
