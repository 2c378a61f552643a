"""Whether a study's table can be learnt from, and which of its attributes are of use."""

from dataclasses import replace

import pandas as pd

from gradcast.errors import RefusalError
from mining.studies.base import Study, StudyTable

FEWEST_ROWS = 20
# An attribute is left out if it is this much rarer among the students to forecast.
_RARER_AT_FORECAST = 0.1


def usable_part(study: Study, table: StudyTable, waiting: pd.DataFrame) -> StudyTable:
    """The table without useless attributes, or a refusal that says what is missing."""
    _check_targets(study, table.labels)
    kept, notes = [], list(table.notes)
    for attribute in table.attributes:
        values = table.frame[attribute.key]
        if not values.count():
            continue
        share_waiting = waiting[attribute.key].notna().mean() if len(waiting) >= FEWEST_ROWS else 1
        if share_waiting < _RARER_AT_FORECAST * values.notna().mean():
            notes.append(f"{attribute.label} is left out: the students to forecast do not have it.")
        elif values.nunique(dropna=False) < 2:
            notes.append(f"{attribute.label} is left out: it is the same for everyone.")
        elif attribute.kind == "category" and values.value_counts().max() < 2:
            notes.append(f"{attribute.label} is left out: no two students share a value.")
        else:
            kept.append(attribute)
    if not kept:
        raise RefusalError(
            f"There is no usable attribute: nothing that may feed a forecast tells the "
            f"{study.subjects} apart. {study.how_to_get_attributes} {' '.join(notes)}".strip()
        )
    return replace(table, attributes=kept, frame=table.frame[[a.key for a in kept]], notes=notes)


def _check_targets(study: Study, labels: pd.Series) -> None:
    if len(labels) < FEWEST_ROWS:
        raise RefusalError(
            f"There are too few outcomes to learn from: {len(labels)} are known, and at least "
            f"{FEWEST_ROWS} are needed. {study.how_to_get_targets}"
        )
    if labels.nunique() < 2:
        raise RefusalError(
            f"All {len(labels):,} known outcomes are in the one class “{labels.iloc[0]}”, and a "
            f"model needs at least two classes. {study.how_to_get_targets}"
        )
