"""Judge a learner on rows that it never saw, beside the base rate."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from mining.learners.encoding import encode_labels
from mining.learners.folds import stratified_folds
from mining.learners.metrics import held_out_figures
from mining.learners.shrinkage import LOWEST_PROBABILITY

SMALL_TABLE_ROWS = 5_000  # below this, ten folds are cheap and five would understate the model
MAX_TESTED_COHORTS = 5
MIN_BACKTEST_TRAINING_ROWS = 100
MIN_BACKTEST_ROWS = 50


class _Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def evaluate(
    learner: Any,
    frame: pd.DataFrame,
    labels: Any,
    *,
    cohorts: pd.Series | None = None,
    seed: int = 0,
    on_progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Return held-out figures as JSON: a backtest where cohorts allow, else cross-validation.

    `labels` and `cohorts` match the frame by position. `on_progress(done, total)` is called before
    the first fit and after each one, and may raise to cancel.
    """
    started = time.perf_counter()
    classes, actual = _read_labels(frame, labels, cohorts)
    backtest = {} if cohorts is None else _backtest_splits(cohorts)
    splits = list(backtest.values()) or _cross_validation_splits(actual, seed)
    report_progress = on_progress or (lambda done, total: None)
    forecasts, base_rates = [], []
    report_progress(0, len(splits))
    for train, test in splits:
        model = clone(learner).fit(frame.iloc[train], actual[train])
        forecast = np.zeros((len(test), len(classes)))
        forecast[:, model.classes_] = model.predict_proba(frame.iloc[test])
        forecasts.append(_floored(forecast))
        shares = np.bincount(actual[train], minlength=len(classes)) / len(train)
        base_rates.append(_floored(np.tile(shares, (len(test), 1))))
        report_progress(len(forecasts), len(splits))
    tested = actual[np.concatenate([split.test for split in splits])]
    return {
        "method": "backtest" if backtest else "cross-validation",
        "folds": len(splits),
        "tested_cohorts": list(backtest),
        **held_out_figures(classes.tolist(), tested, np.vstack(forecasts), np.vstack(base_rates)),
        "seconds": time.perf_counter() - started,
    }


def _read_labels(
    frame: pd.DataFrame, labels: Any, cohorts: pd.Series | None
) -> tuple[np.ndarray, np.ndarray]:
    if len(labels) != len(frame) or (cohorts is not None and len(cohorts) != len(frame)):
        raise ValueError("The labels and the cohorts must each have one entry for every row.")
    if len(frame) < 2:
        raise ValueError("Evaluation needs at least two rows.")
    classes, actual = encode_labels(pd.Series(labels).array)
    if len(classes) < 2:
        raise ValueError("Evaluation needs at least two classes.")
    return classes, actual


def _backtest_splits(cohorts: pd.Series) -> dict[int, _Split]:
    """Return a split for each recent cohort with enough history, or none if they test too few."""
    years = pd.to_numeric(pd.Series(cohorts)).to_numpy(dtype=np.float64, na_value=np.nan)
    known = years[~np.isnan(years)]
    if 2 * len(known) < len(years):  # the backtest would say nothing of most rows
        return {}
    splits = {
        int(year): _Split(np.flatnonzero(years < year), np.flatnonzero(years == year))
        for year in np.unique(known)[-MAX_TESTED_COHORTS:]
        if np.count_nonzero(years < year) >= MIN_BACKTEST_TRAINING_ROWS
    }
    return splits if sum(len(split.test) for split in splits.values()) >= MIN_BACKTEST_ROWS else {}


def _cross_validation_splits(actual: np.ndarray, seed: int) -> list[_Split]:
    n_folds = min(10 if len(actual) < SMALL_TABLE_ROWS else 5, len(actual))
    folds = stratified_folds(actual, n_folds, np.random.default_rng(seed))
    return [
        _Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold))
        for fold in range(n_folds)
    ]


def _floored(probabilities: np.ndarray) -> np.ndarray:
    """Keep the loss finite for a class that a fold never trained on."""
    floored = np.maximum(probabilities, LOWEST_PROBABILITY)
    return floored / floored.sum(axis=1, keepdims=True)
