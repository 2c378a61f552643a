"""Comparing checked rows with what is stored, and writing the difference set-wise."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Field, JSONField, Max, Model

from gradcast.frames import (
    each_distinct,
    insert_frame,
    objects,
    read_frame,
    update_frame,
    with_none,
)
from gradcast.importing.history import Step

# Bounds the stored rows that are in memory to compare with, here and when undoing.
_ROWS_AT_ONCE = 170_000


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
        rows = rows.assign(**{name: _or_default(rows[name], fields[name]) for name in key})
        given = [c for c in rows.columns if c in key or c in together or rows[c].notna().any()]
        candidates = model._default_manager.filter(
            **{f"{key[0]}__among": rows[key[0]].unique().tolist()}
        )
        stored = read_frame(candidates.order_by(), *dict.fromkeys([pk, *given]))
        positions = _positions_in(stored, rows, key)
        is_new = positions < 0

        before = stored.iloc[positions[~is_new]].set_axis(rows.index[~is_new])
        after = _merged(before, rows[~is_new][given], fields, together, only_fill)
        differs = (before.to_numpy() != after.to_numpy()).any(axis=1)
        created = self._create(model, rows[is_new])
        if differs.any() and not self.preview:
            update_frame(model, after[differs].drop(columns=[k for k in key if k != pk]))
        if len(created) or differs.any():
            self.steps.append(Step(model, key, together, created, before[differs], after[differs]))

        ids = np.empty(len(rows), dtype=object)
        ids[is_new], ids[~is_new] = created[pk].to_numpy(), before[pk].to_numpy()
        is_changed = np.zeros(len(rows), dtype=bool)
        is_changed[~is_new] = differs
        return pd.Series(ids, index=rows.index, dtype=object), is_new, is_changed

    def _create(self, model: type[Model], rows: pd.DataFrame) -> pd.DataFrame:
        pk = model._meta.pk.attname
        nothing = objects([None] * len(rows), rows.index)
        created = pd.DataFrame(
            {
                field.attname: _or_default(rows.get(field.attname, nothing), field)
                for field in model._meta.concrete_fields
                if not field.generated and (field.attname != pk or pk in rows)
            }
        )
        stored = model._default_manager.all()
        if self.preview or created.empty:
            ids: Any = range(-1, -1 - len(created), -1)
        else:
            highest = stored.aggregate(highest=Max("pk"))["highest"] or 0
            insert_frame(model, created)
            # Nobody else is writing, so the IDs above the old highest are these rows', in order.
            ids = stored.filter(pk__gt=highest).order_by("pk").values_list("pk", flat=True)
        return created if pk in rows else created.assign(**{pk: objects(ids, created.index)})


def _or_default(values: pd.Series, field: Field) -> pd.Series:
    default = field.get_default()
    if default is None:
        return values
    filled = values.to_numpy(dtype=object, copy=True)
    # A choice's default is an enum member, which must be stored as its plain value.
    filled[values.isna().to_numpy()] = objects([getattr(default, "value", default)]).to_numpy()
    return pd.Series(filled, index=values.index, dtype=object)


def _positions_in(stored: pd.DataFrame, rows: pd.DataFrame, key: Sequence[str]) -> np.ndarray:
    """For each row, where its key is among the stored rows, or -1."""
    if stored.empty:
        return np.full(len(rows), -1)
    identity = np.zeros(len(stored) + len(rows), dtype=np.int64)
    for name in key:
        codes, distinct = pd.factorize(np.concatenate([stored[name], rows[name]]))
        identity = pd.factorize(identity * (len(distinct) + 1) + codes + 1)[0]
    return pd.Index(identity[: len(stored)]).get_indexer(identity[len(stored) :])


def _merged(
    stored: pd.DataFrame,
    given: pd.DataFrame,
    fields: dict[str, Field],
    together: Sequence[str],
    only_fill: Sequence[str],
) -> pd.DataFrame:
    merged = stored.copy()
    replaced_whole = given[list(together)].notna().any(axis=1)
    for name, values in given.items():
        if isinstance(fields[name], JSONField):
            pairs = zip(stored[name], values, strict=True)
            merged[name] = objects(({**old, **(new or {})} for old, new in pairs), stored.index)
        elif name in together:
            merged[name] = _or_default(values, fields[name]).where(replaced_whole, stored[name])
        elif name in only_fill:
            is_empty = stored[name].isna() | stored[name].eq("")
            merged[name] = values.where(is_empty & values.notna(), stored[name])
        else:
            merged[name] = values.where(values.notna(), stored[name])
    return merged
