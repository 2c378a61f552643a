"""A forecast for attributes that someone types or posts. Nothing is stored."""

import json
from collections.abc import Mapping

import pandas as pd
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext

from gradcast.importing.cell_types import CellType, ColumnInFile, Text
from gradcast.importing.numbers import Number
from gradcast.spelling import Spellings
from mining.forecasting import Forecaster
from mining.models import Forecast, TrainedModel
from mining.studies.base import Attribute, as_category


def trial_forecast(model: TrainedModel, given: Mapping[str, object]) -> Forecast:
    """Attributes that are not given are missing. Known ones that the model lacks are ignored."""
    study, forecaster = model.load_study(), Forecaster(model)
    known = {each.key for each in [*study.attributes(), *forecaster.attributes]}
    advice = gettext("There is no such attribute. The model uses: %(labels)s.") % {
        "labels": ", ".join(model.labels)
    }
    faults = dict.fromkeys(given.keys() - known, advice)

    given = study.completed(given)
    inputs = {}
    for attribute in forecaster.attributes:
        key, is_number = attribute.key, attribute.kind == "number"
        cell_type = study.cell_type(attribute) or (Number() if is_number else _Category(2000))
        try:
            value = _read(attribute, cell_type, given.get(key))
        except ValueError as fault:
            faults[key] = str(fault)
            continue
        if not is_number and value is not None:
            value = Spellings(attribute.values).settle(str(as_category(value)))
        inputs[key] = pd.Series([value], dtype=float if is_number else object)
    if faults:
        raise ValidationError(faults)

    row = forecaster.rows(pd.DataFrame(inputs)).iloc[0].to_dict()
    decoded = {name: json.loads(row[name]) for name in ("probabilities", "reasons", "inputs")}
    return Forecast(model=model, study=model.study, made_at=timezone.now(), **row | decoded)


class _Category(Text):
    def means_nothing(self, text: str) -> bool:
        return False


def _read(attribute: Attribute, cell_type: CellType, value: object) -> object:
    if isinstance(value, list | dict):
        raise ValueError(gettext("Give one number or text."))
    text = "" if value is None else (as_category(value) or "").strip()
    column = ColumnInFile(attribute.key, [text])
    values, faults = cell_type.read_column(column)
    if faults or column.questions:
        raise ValueError(
            faults.get(0, gettext("Write the number with a decimal point and no commas."))
        )
    return values[0]
