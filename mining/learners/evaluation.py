"""Judge a learner on rows that it never saw, beside the base rate."""

import itertools
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from mining.learners.encoding import encode_labels
from mining.learners.folds import Split, splits_of, stratified_folds
from mining.learners.metrics import cohort_figures, group_figures, held_out_figures
from mining.learners.shrinkage import LOWEST_PROBABILITY
from mining.learners.sitting import Paper, Sitting, Spread, in_turn

SMALL_TABLE_ROWS = 5_000  # below this, ten folds are cheap and five would understate the model
MAX_TESTED_COHORTS = 5
MIN_BACKTEST_TRAINING_ROWS = 100
MIN_BACKTEST_ROWS = 50


Progress = Callable[[int, int], None]


def evaluate(
    learner: Any,
    frame: pd.DataFrame,
    labels: Any,
    *,
    cohorts: pd.Series | None = None,
    groups: pd.DataFrame | None = None,
    together: pd.Series | None = None,
    seed: int = 0,
    folds: int | None = None,
    on_progress: Progress | None = None,
    on_held_out: Callable[[pd.DataFrame], None] | None = None,
    spread: Spread = in_turn,
) -> dict[str, Any]:
    """Return held-out figures as JSON: a backtest where cohorts allow, else cross-validation.

    `labels`, `cohorts` and `groups` match the frame by position. The model never sees `groups`:
    each of its columns, such as gender, only divides up the errors. `on_progress(done, total)` is
    called before the first fit and after each one, and may raise to cancel. `on_held_out` is given
    the tested rows' chances, a column for each class. Rows with one value of `together`, such as
    an employer's years, are never on both sides of a fold. `spread` may have other processes fit
    some of the folds.
    """
    if groups is not None and len(groups) != len(frame):
        raise ValueError("The groups must have one entry for every row.")
    exam = Examination(frame, labels, cohorts, seed, folds, together)
    advance = progress_counter(on_progress, len(exam.splits))
    figures, forecast, _ = exam.sit(exam.sitting(learner), spread, advance)
    if on_held_out:
        on_held_out(pd.DataFrame(forecast, frame.index[exam.tested], exam.classes.tolist()))
    if groups is not None:
        figures["groups"] = group_figures(groups.iloc[exam.tested], exam.answers, forecast)
    return figures


def progress_counter(on_progress: Progress | None, total: int) -> Callable[[], None]:
    """Report that nothing is done yet, and return a function that reports one step more."""
    steps = itertools.count()

    def advance() -> None:
        if on_progress:
            on_progress(next(steps), total)

    advance()
    return advance


class Examination:
    """A table split into folds, on which any number of learners can be judged alike."""

    def __init__(
        self,
        frame: pd.DataFrame,
        labels: Any,
        cohorts: pd.Series | None,
        seed: int,
        folds: int | None = None,
        together: pd.Series | None = None,
    ) -> None:
        self.frame = frame
        self.classes, self.actual = _read_labels(frame, labels, cohorts)
        self.backtest = {} if cohorts is None else _backtest_splits(cohorts)
        self.splits = list(self.backtest.values()) or _cross_validation_splits(
            self.actual, seed, folds, together
        )
        self.tested = np.concatenate([split.test for split in self.splits])
        self.answers = self.actual[self.tested]

    def sitting(self, learner: Any, with_convergence: bool = False) -> Sitting:
        return Sitting(
            learner, self.frame, self.classes, self.actual, self.splits, with_convergence
        )

    def sit(
        self, sitting: Sitting, spread: Spread, after_fold: Callable[[], None]
    ) -> tuple[dict[str, Any], np.ndarray, list[Paper]]:
        """Return the figures, the forecast for the `tested` rows, and each fold's paper."""
        started, handed_in = time.perf_counter(), {}
        for fold, packed in spread(sitting):
            handed_in[fold] = Paper.unpack(packed)
            after_fold()
        papers = [handed_in[fold] for fold in range(len(self.splits))]
        forecasts = [_floored(each.forecast) for each in papers]
        forecast = np.vstack(forecasts)
        base_rate = np.vstack([self._base_rate(split) for split in self.splits])
        figures = {
            "method": "backtest" if self.backtest else "cross-validation",
            "folds": len(self.splits),
            "tested_cohorts": list(self.backtest),
            **held_out_figures(self.classes.tolist(), self.answers, forecast, base_rate),
            "by_cohort": self._by_cohort(forecasts) if self.backtest else [],
            # The median, since the first fit may also compile.
            "fit_seconds": float(np.median([each.seconds for each in papers])),
            "seconds": time.perf_counter() - started,
        }
        return figures, forecast, papers

    def _base_rate(self, split: Split) -> np.ndarray:
        counts = np.bincount(self.actual[split.train], minlength=len(self.classes))
        return _floored(np.tile(counts / counts.sum(), (len(split.test), 1)))

    def _by_cohort(self, forecasts: list[np.ndarray]) -> list[dict[str, Any]]:
        return [
            {"cohort": cohort}
            | cohort_figures(self.actual[split.test], forecast, self._base_rate(split))
            for (cohort, split), forecast in zip(self.backtest.items(), forecasts, strict=True)
        ]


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


def _backtest_splits(cohorts: pd.Series) -> dict[int, Split]:
    """Return a split for each recent cohort with enough history, or none if they test too few."""
    years = pd.to_numeric(pd.Series(cohorts)).to_numpy(dtype=np.float64, na_value=np.nan)
    known = years[~np.isnan(years)]
    if 2 * len(known) < len(years):  # the backtest would say nothing of most rows
        return {}
    splits = {
        int(year): Split(np.flatnonzero(years < year), np.flatnonzero(years == year))
        for year in np.unique(known)[-MAX_TESTED_COHORTS:]
        if np.count_nonzero(years < year) >= MIN_BACKTEST_TRAINING_ROWS
    }
    return splits if sum(len(split.test) for split in splits.values()) >= MIN_BACKTEST_ROWS else {}


def _cross_validation_splits(
    actual: np.ndarray, seed: int, folds: int | None, together: pd.Series | None
) -> list[Split]:
    n_folds = min(folds or (10 if len(actual) < SMALL_TABLE_ROWS else 5), len(actual))
    if together is not None:
        order = np.random.default_rng(seed).permutation(together.nunique())
        return splits_of(order[pd.factorize(together)[0]] % n_folds)
    return splits_of(stratified_folds(actual, n_folds, np.random.default_rng(seed)))


def _floored(probabilities: np.ndarray) -> np.ndarray:
    """Keep the loss finite for a class that a fold never trained on."""
    floored = np.maximum(probabilities, LOWEST_PROBABILITY)
    return floored / floored.sum(axis=1, keepdims=True)
