"""The table that a study learns from: refused if it cannot teach, and without useless columns."""

from dataclasses import replace

import pandas as pd

from gradcast.errors import RefusalError
from gradcast.phrase_fields import phrase_of
from gradcast.phrases import Phrase
from graduates.models.students import MOST_TERMS
from mining.learners.guards import suspect_attributes
from mining.studies.base import Attribute, Study, StudyTable

MOST_CLASSES = 50
# An attribute is left out if it is this much rarer among the students to forecast.
_RARER_AT_FORECAST = 0.1
_VALUES_OFFERED, _FEWEST_WITH_A_VALUE = 60, 5


def usable_table(study: Study) -> StudyTable:
    options, offered = study.options, study.attributes()
    named = [*options.leave_out, *options.allow_protected, *options.allow_suspect]
    _check_names(
        [*named, *options.weighted, *options.weights],
        study.as_of(MOST_TERMS).attributes() if options.term else offered,
    )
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
            caveats.append(
                Phrase(
                    "%(label)s was kept against advice. %(why)s",
                    label=attribute.label,
                    why=suspicion,
                )
            )
        elif suspicion:
            notes.append(
                Phrase(
                    "%(label)s is left out. %(why)s It can be kept against advice "
                    "(--allow-suspect).",
                    label=attribute.label,
                    why=suspicion,
                )
            )
            continue
        if why := _why_useless(values, waiting[attribute.key]):
            notes += [
                Phrase("%(label)s is left out: %(why)s.", label=attribute.label, why=why)
            ] * bool(values.count())
        else:
            kept.append(replace(attribute, values=_common_values(attribute, values)))
    if not kept:
        fault = Phrase(
            "There is no usable attribute: nothing that may feed a forecast tells the "
            "%(subjects)s apart.",
            subjects=phrase_of(study.subjects),
        )
        raise RefusalError(_sentences([fault, phrase_of(study.how_to_get_attributes), *notes]))
    _check_names(options.weighted, kept)
    frame, caveat = table.frame[[each.key for each in kept]], _sentences(caveats)
    return replace(table, attributes=kept, frame=frame, notes=notes, caveat=caveat)


def _sentences(texts: list[str]) -> str:
    """One phrase of them all, nested by halves so that a wide table's many notes stay shallow."""
    texts = list(filter(None, texts))
    if len(texts) < 2:
        return texts[0] if texts else ""
    half = len(texts) // 2
    return Phrase(
        "%(first)s %(second)s", first=_sentences(texts[:half]), second=_sentences(texts[half:])
    )


def _why_useless(values: pd.Series, waiting: pd.Series) -> str:
    if values.nunique(dropna=False) < 2:
        return Phrase("it is the same for everyone")
    share_waiting = waiting.notna().mean() if len(waiting) >= Study.fewest_rows else 1
    if share_waiting < _RARER_AT_FORECAST * values.notna().mean():
        return Phrase("the students to forecast do not have it")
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
            raise RefusalError(
                Phrase(
                    "There is no attribute “%(key)s”. Choose from: %(known)s.",
                    key=key,
                    known=", ".join(known),
                )
            )


def _check_targets(study: Study, labels: pd.Series) -> None:
    if len(labels) < study.fewest_rows:
        raise RefusalError(
            Phrase(
                "There are too few outcomes to learn from: %(count)s are known, and at "
                "least %(fewest_rows)s are needed. %(advice)s",
                count=len(labels),
                fewest_rows=study.fewest_rows,
                advice=phrase_of(study.how_to_get_targets),
            )
        )
    classes = sorted(labels.unique())
    if len(classes) < 2:
        raise RefusalError(
            Phrase(
                "All %(count)s known outcomes are in the one class “%(name)s”, and a model "
                "needs at least two classes. %(advice)s",
                count=f"{len(labels):,}",
                name=classes[0],
                advice=phrase_of(study.how_to_get_targets),
            )
        )
    if len(classes) > MOST_CLASSES:
        raise RefusalError(
            Phrase(
                "The outcome has %(count)s different values, and the limit is "
                "%(most_classes)s classes. Group them, such as numbers into bands.",
                count=f"{len(classes):,}",
                most_classes=MOST_CLASSES,
            )
        )
    if study.options.adjust_for not in {"", *classes}:
        raise RefusalError(
            Phrase(
                "No outcome is in the class “%(name)s”. Choose from: %(classes)s.",
                name=study.options.adjust_for,
                classes=", ".join(classes),
            )
        )
