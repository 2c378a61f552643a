"""Taking an import back, without losing anything that was done since."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Model
from django.utils.translation import gettext

from gradcast.frames import objects, read_frame, update_frame
from gradcast.importing.history import Step

_KEPT_NAMED = 200
_ABSENT = object()


@dataclass
class UndoReport:
    removed: int = 0
    restored: int = 0
    kept_count: int = 0
    kept: list[str] = field(default_factory=list)

    def keep(self, model: type[Model], ids: list[Any], why: str) -> None:
        self.kept_count += len(ids)
        named = model._default_manager.filter(pk__among=ids[: _KEPT_NAMED - len(self.kept)])
        what = str(model._meta.verbose_name).capitalize()
        self.kept += [why % {"what": what, "record": record} for record in named.order_by("pk")]


def undo_steps(steps: list[Step]) -> UndoReport:
    report = UndoReport()
    for step in reversed(steps):
        _restore_changed(step, report)
        _remove_created(step, report)
    return report


def _as_stored_now(step: Step, written: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows as they are now, in the same order, and which of them still exist."""
    rows = step.model._default_manager.filter(pk__among=written[step.pk].tolist()).order_by()
    now = read_frame(rows, *written.columns)
    positions = pd.Index(now[step.pk].astype(int)).get_indexer(written[step.pk].astype(int))
    return now.iloc[positions[positions >= 0]].reset_index(drop=True), positions >= 0


def _restore_changed(step: Step, report: UndoReport) -> None:
    if step.after.empty:
        return
    now, exists = _as_stored_now(step, step.after)
    before = step.before[exists].reset_index(drop=True)
    after = step.after[exists].reset_index(drop=True)

    restored = now.copy()
    edited = np.zeros(len(now), dtype=bool)
    singles = [[name] for name in now.columns if name not in {step.pk, *step.together}]
    for names in filter(None, [list(step.together), *singles]):
        if len(now) and isinstance(now[names[0]].iloc[0], dict):
            name = names[0]
            triples = zip(before[name], after[name], now[name], strict=True)
            restored[name] = objects(_restore_keys(*triple) for triple in triples)
            edited |= [
                any(old.get(k) != new.get(k) != present.get(k) != old.get(k) for k in new)
                for old, new, present in zip(before[name], after[name], now[name], strict=True)
            ]
            continue
        imported = _differ(before, after, names) & _differ(before, now, names)
        safe = ~_differ(after, now, names) & _targets_exist(step.model, before[names])
        for name in names:
            restored[name] = before[name].where(imported & safe, now[name])
        edited |= imported & ~safe

    differs = _differ(restored, now, list(now.columns))
    if differs.any():
        update_frame(step.model, restored[differs])
    report.restored += int(differs.sum())
    report.keep(
        step.model,
        now[step.pk][edited].tolist(),
        gettext("%(what)s %(record)s: edited since, and that edit is kept."),
    )


def _differ(one: pd.DataFrame, other: pd.DataFrame, names: list[str]) -> np.ndarray:
    return np.asarray((one[names].to_numpy() != other[names].to_numpy()).any(axis=1))


def _restore_keys(
    before: dict[str, Any], after: dict[str, Any], now: dict[str, Any]
) -> dict[str, Any]:
    restored = {
        key: before.get(key, _ABSENT) if after.get(key, _ABSENT) == value else value
        for key, value in now.items()
    }
    return {key: value for key, value in restored.items() if value is not _ABSENT}


def _targets_exist(model: type[Model], rows: pd.DataFrame) -> np.ndarray:
    """False where an earlier value points at something that has been deleted since."""
    exist = np.ones(len(rows), dtype=bool)
    for link in model._meta.concrete_fields:
        if link.attname in rows and isinstance(link.related_model, type):
            ids = rows[link.attname]
            found = link.related_model._default_manager.filter(pk__among=ids.dropna().tolist())
            exist &= (ids.isna() | ids.isin(found.values_list("pk", flat=True))).to_numpy()
    return exist


def _remove_created(step: Step, report: UndoReport) -> None:
    if step.created.empty:
        return
    now, exists = _as_stored_now(step, step.created)
    edited = _differ(now, step.created[exists], list(now.columns))
    unedited = now[step.pk][~edited].tolist()
    used = _still_used(step.model, unedited)
    removable = [each for each in unedited if each not in used]
    step.model._default_manager.filter(pk__among=removable).delete()
    report.removed += len(removable)
    report.keep(
        step.model,
        now[step.pk][edited].tolist(),
        gettext("%(what)s %(record)s: edited since, so it is kept."),
    )
    report.keep(
        step.model,
        sorted(used),
        gettext("%(what)s %(record)s: other records rely on it, so it is kept."),
    )


def _still_used(model: type[Model], ids: list[Any]) -> set[Any]:
    """Models mark themselves `is_derived` if their rows can be made again from the records."""
    used: set[Any] = set(getattr(model, "used_among", lambda ids: ())(ids))
    for link in model._meta.related_objects:
        user: Any = link.related_model
        if not getattr(user, "is_derived", False):
            rows = user._default_manager.filter(**{f"{link.field.attname}__among": ids})
            used.update(rows.order_by().values_list(link.field.attname, flat=True).distinct())
    return used
