"""Comparing checked rows with what is stored, and writing the difference set-wise."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Field, JSONField, Max, Model

from gradcast.frames import (
    each_distinct,
    insert_frame,
    object_array,
    objects,
    read_frame,
    update_frame,
    with_none,
)
from gradcast.importing.history import Step

# Bounds the stored rows that are in memory to compare with, here and when undoing.
_ROWS_AT_ONCE = 170_000
# Arrays of objects. For a few rows, each step on a series would cost more than the queries do.
_Columns = dict[str, np.ndarray]


class Writer:
    """Use inside `writing_records`. A preview writes nothing, and gives new rows negative IDs."""

    def __init__(self, main_model: type[Model], *, preview: bool, limited: bool) -> None:
        self.main_model, self.preview, self.limited = main_model, preview, limited
        self.steps: list[Step] = []
        # Labels of the batch's rows.
        self.new_rows, self.changed_rows = pd.Index([], dtype=int), pd.Index([], dtype=int)

    def upsert(
        self,
        model: type[Model],
        rows: pd.DataFrame,
        key: Sequence[str],
        *,
        together: Sequence[str] = (),
    ) -> pd.Series:
        """Create or update one record for each row, and return their IDs.

        None leaves a stored value alone, except among the columns in `together`: a row with a
        value in any of those replaces them all.
        """
        given_order = rows.index
        if len(key) > 1:
            # In key order, the index fills faster and each student's records lie together.
            rows = rows.iloc[np.lexsort([pd.factorize(rows[k], sort=True)[0] for k in key[1::-1]])]
        ids = []
        for start in range(0, len(rows) or 1, _ROWS_AT_ONCE):
            part = rows.iloc[start : start + _ROWS_AT_ONCE]
            part_ids, is_new, is_changed = self._write(model, part, key, together)
            if model is self.main_model:
                self.new_rows = self.new_rows.append(part.index[is_new])
            self.changed_rows = self.changed_rows.append(part.index[is_new | is_changed])
            ids.append(part_ids)
        return pd.concat(ids).loc[given_order]

    def share(
        self, model: type[Model], rows: pd.DataFrame, key: str, *, only_fill: Sequence[str] = ()
    ) -> pd.Series:
        """The IDs of things that many rows name, such as courses. New ones are created.

        Where the rows describe one differently, the last value counts. Columns in `only_fill`
        are set only where nothing is stored yet. So are all, for a writer that is `limited` to
        some colleges: the others rely on the same things.
        """
        only_fill = list(rows.columns) if self.limited else only_fill
        named = rows[rows[key].notna()]
        if named.empty:
            return objects([None] * len(rows), rows.index)
        distinct = with_none(named.groupby(key, sort=False, as_index=False).last())
        ids, _, _ = self._write(model, distinct, [key], (), only_fill)
        return each_distinct(rows[key], dict(zip(distinct[key], ids, strict=True)).__getitem__)

    def beside(self, model: type[Model], rows: pd.DataFrame, key: Sequence[str]) -> None:
        """Create or update records that follow from the batch as a whole, and not from a row."""
        self._write(model, rows, key, (), list(rows.columns) if self.limited else ())

    def named(self, model: type[Model], names: pd.Series, key: str = "name") -> pd.Series:
        return self.share(model, names.to_frame(key), key)

    def _write(
        self,
        model: type[Model],
        rows: pd.DataFrame,
        key: Sequence[str],
        together: Sequence[str],
        only_fill: Sequence[str] = (),
    ) -> tuple[pd.Series, np.ndarray, np.ndarray]:
        fields = {field.attname: field for field in model._meta.concrete_fields}
        pk = model._meta.pk.attname
        columns = {name: values.to_numpy(dtype=object) for name, values in rows.items()}
        columns |= {name: _or_default(columns[name], fields[name]) for name in key}
        given = [c for c in columns if c in key or c in together or pd.notna(columns[c]).any()]
        candidates = model._default_manager.filter(
            **{f"{key[0]}__among": pd.unique(columns[key[0]]).tolist()}
        )
        names = list(dict.fromkeys([pk, *given]))
        found = read_frame(candidates.order_by(), *names).to_numpy()
        stored = dict(zip(names, found.T, strict=True))
        positions = _positions_in(stored, columns, key)
        is_new = positions < 0

        before = _rows(stored, positions[~is_new])
        again = _rows({name: columns[name] for name in given}, ~is_new)
        after = _merged(before, again, fields, together, only_fill)
        differs = np.any([before[name] != after[name] for name in names], axis=0)
        created = self._create(model, _rows(columns, is_new), rows.index[is_new])
        if len(created) or differs.any():
            labels = rows.index[~is_new][differs]
            old, new = (_frame(_rows(each, differs), labels) for each in (before, after))
            if differs.any() and not self.preview:
                update_frame(model, new.drop(columns=[k for k in key if k != pk]))
            self.steps.append(Step(model, key, together, created, old, new))

        ids = np.empty(len(rows), dtype=object)
        ids[is_new], ids[~is_new] = created[pk].to_numpy(), before[pk]
        is_changed = np.zeros(len(rows), dtype=bool)
        is_changed[~is_new] = differs
        return pd.Series(ids, index=rows.index, dtype=object), is_new, is_changed

    def _create(self, model: type[Model], columns: _Columns, labels: pd.Index) -> pd.DataFrame:
        pk = model._meta.pk.attname
        nothing = np.full(len(labels), None)
        created = {
            field.attname: _or_default(columns.get(field.attname, nothing), field)
            for field in model._meta.concrete_fields
            if not field.generated and (field.attname != pk or pk in columns)
        }
        stored = model._default_manager.all()
        if self.preview or labels.empty:
            ids: Any = range(-1, -1 - len(labels), -1)
        else:
            highest = stored.aggregate(highest=Max("pk"))["highest"] or 0
            insert_frame(model, _frame(created, labels))
            # Nobody else is writing, so the IDs above the old highest are these rows', in order.
            ids = stored.filter(pk__gt=highest).order_by("pk").values_list("pk", flat=True)
        return _frame(created if pk in columns else created | {pk: object_array(ids)}, labels)


def _rows(columns: _Columns, which: np.ndarray) -> _Columns:
    return {name: values[which] for name, values in columns.items()}


def _frame(columns: _Columns, labels: pd.Index) -> pd.DataFrame:
    cells = np.stack(list(columns.values())).T
    return pd.DataFrame(cells, labels, list(columns), dtype=object, copy=False)


def _or_default(values: np.ndarray, field: Field) -> np.ndarray:
    default = field.get_default()
    if default is None:
        return values
    # A choice's default is an enum member, which must be stored as its plain value.
    return np.where(pd.isna(values), object_array([getattr(default, "value", default)]), values)


def _positions_in(stored: _Columns, rows: _Columns, key: Sequence[str]) -> np.ndarray:
    """For each row, where its key is among the stored rows, or -1."""
    stored_count, count = len(stored[key[0]]), len(rows[key[0]])
    if not stored_count:
        return np.full(count, -1)
    identity = np.zeros(stored_count + count, dtype=np.int64)
    for name in key:
        codes, distinct = pd.factorize(np.concatenate([stored[name], rows[name]]))
        identity = pd.factorize(identity * (len(distinct) + 1) + codes + 1)[0]
    return pd.Index(identity[:stored_count]).get_indexer(identity[stored_count:])


def _merged(
    stored: _Columns,
    given: _Columns,
    fields: dict[str, Field],
    together: Sequence[str],
    only_fill: Sequence[str],
) -> _Columns:
    merged = stored.copy()
    replaced_whole = np.any([pd.notna(given[name]) for name in together], axis=0)
    for name, values in given.items():
        if isinstance(fields[name], JSONField):
            pairs = zip(stored[name], values, strict=True)
            merged[name] = object_array({**old, **(new or {})} for old, new in pairs)
        elif name in together:
            merged[name] = np.where(replaced_whole, _or_default(values, fields[name]), stored[name])
        elif name in only_fill:
            is_empty = pd.isna(stored[name]) | (stored[name] == "")
            merged[name] = np.where(is_empty & pd.notna(values), values, stored[name])
        else:
            merged[name] = np.where(pd.notna(values), values, stored[name])
    return merged
