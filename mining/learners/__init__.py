"""Learners and their evaluation, on arrays and data frames. Nothing heavy loads until used."""

from importlib import import_module
from typing import Any

_ESTIMATORS = {
    "corr-id3": "estimators.CorrelationID3",
    "id3": "estimators.ID3",
    "priority-id3": "estimators.PriorityID3",
    "correction-id3": "estimators.CorrectionID3",
    "c45": "estimators.C45",
    "fuzzy-c45": "estimators.FuzzyC45",
    "ensemble": "ensemble.Ensemble",
}

LEARNER_NAMES = tuple(_ESTIMATORS)


def make_learner(name: str, **params: Any) -> Any:
    """Return the unfitted scikit-learn estimator called `name`."""
    if name not in _ESTIMATORS:
        raise ValueError(f"Unknown learner {name!r}. Choose from: {', '.join(LEARNER_NAMES)}.")
    module, estimator = _ESTIMATORS[name].split(".")
    return getattr(import_module(f"{__name__}.{module}"), estimator)(**params)
