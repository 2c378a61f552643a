"""The table that a study learns from: refused if it cannot teach, and without useless columns."""

from dataclasses import replace

import pandas as pd

from gradcast.errors import RefusalError
from mining.learners.guards import suspect_attributes
from mining.studies.base import Attribute, Study, StudyTable

MOST_CLASSES = 50
# An attribute is left out if it is this much rarer among the students to forecast.
_RARER_AT_FORECAST = 0.1
_HOW_TO_KEEP = "It can be kept against advice (--allow-suspect)."
_VALUES_OFFERED, _FEWEST_WITH_A_VALUE = 60, 5


def usable_table(study: Study) -> StudyTable:
    options, offered = study.options, study.attributes()
    named = [*options.leave_out, *options.allow_protected, *options.allow_suspect]
    _check_names([*named, *options.weighted], offered)
    table = study.training_table(
        [
            each
            for each in offered
            if each.key not in options.leave_out
            and (not each.protected or each.key in options.allow_protected)
        ]
    )
    _check_targets(study, table.labels)

    waiting = study.waiting_values(table.attributes)
    unvouched = [each.key for each in table.attributes if not study.is_known_beforehand(each)]
    found = suspect_attributes(table.frame[unvouched], table.labels)
    suspects = {each["attribute"]: each["why"] for each in found}
    kept, notes, caveats = [], list(table.notes), [table.caveat]
    for attribute in table.attributes:
        values = table.frame[attribute.key]
        suspicion = suspects.get(attribute.key)
        if suspicion and attribute.key in options.allow_suspect:
            caveats.append(f"{attribute.label} was kept against advice. {suspicion}")
        elif suspicion:
            notes.append(f"{attribute.label} is left out. {suspicion} {_HOW_TO_KEEP}")
            continue
        if why := _why_useless(values, waiting[attribute.key]):
            notes += [f"{attribute.label} is left out: {why}."] * bool(values.count())
        else:
            kept.append(replace(attribute, values=_common_values(attribute, values)))
    if not kept:
        raise RefusalError(
            f"There is no usable attribute: nothing that may feed a forecast tells the "
            f"{study.subjects} apart. {study.how_to_get_attributes} {' '.join(notes)}".strip()
        )
    _check_names(options.weighted, kept)
    frame, caveat = table.frame[[each.key for each in kept]], " ".join(filter(None, caveats))
    return replace(table, attributes=kept, frame=frame, notes=notes, caveat=caveat)


def _why_useless(values: pd.Series, waiting: pd.Series) -> str:
    if values.nunique(dropna=False) < 2:
        return "it is the same for everyone"
    share_waiting = waiting.notna().mean() if len(waiting) >= Study.fewest_rows else 1
    if share_waiting < _RARER_AT_FORECAST * values.notna().mean():
        return "the students to forecast do not have it"
    return ""


def _common_values(attribute: Attribute, values: pd.Series) -> list[str]:
    if attribute.kind == "number":
        return []
    counts = values.value_counts().head(_VALUES_OFFERED)
    return sorted(counts.index[counts >= _FEWEST_WITH_A_VALUE])


def _check_names(keys: list[str], attributes: list[Attribute]) -> None:
    known = [each.key for each in attributes]
    for key in keys:
        if key not in known:
            raise RefusalError(f"There is no attribute “{key}”. Choose from: {', '.join(known)}.")


def _check_targets(study: Study, labels: pd.Series) -> None:
    if len(labels) < study.fewest_rows:
        raise RefusalError(
            f"There are too few outcomes to learn from: {len(labels)} are known, and at least "
            f"{study.fewest_rows} are needed. {study.how_to_get_targets}"
        )
    classes = sorted(labels.unique())
    if len(classes) < 2:
        raise RefusalError(
            f"All {len(labels):,} known outcomes are in the one class “{classes[0]}”, and a "
            f"model needs at least two classes. {study.how_to_get_targets}"
        )
    if len(classes) > MOST_CLASSES:
        raise RefusalError(
            f"The outcome has {len(classes):,} different values, and the limit is {MOST_CLASSES} "
            "classes. Group them, such as numbers into bands."
        )
    if study.options.adjust_for not in {"", *classes}:
        raise RefusalError(
            f"No outcome is in the class “{study.options.adjust_for}”. Choose from: "
            f"{', '.join(classes)}."
        )
