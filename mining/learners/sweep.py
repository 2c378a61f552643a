"""Sweep each attribute's adjustment coefficient against held-out accuracy, as the paper does."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from mining.learners.criteria import correlation
from mining.learners.fitting import TreeFitter
from mining.learners.folds import stratified_folds
from mining.learners.grower import grow
from mining.learners.id3_choice import root_scores
from mining.learners.routing import descend
from mining.learners.tuning import Settings
from mining.learners.workspace import Problem

ALPHAS = [step / 10 for step in range(11)]
MOST_ATTRIBUTES = 8
MOST_ROWS, MOST_CELLS = 10_000, 100_000
N_FOLDS = 5
LEAST_STANDARD_ERRORS = 3.0  # up to 80 coefficients are tried, so two would often be met by luck

Progress = Callable[[int, int], Any]


def sweep_adjustments(
    learner: Any,
    frame: pd.DataFrame,
    labels: Any,
    *,
    target_class: Any = None,
    seed: Any = 0,
    on_progress: Progress | None = None,
) -> dict[str, Any]:
    """Return each strong attribute's accuracy at each coefficient, and the coefficients that help.

    Accuracy is cross-validated inside the given rows: over all classes, or for `target_class`
    against the rest. The learner's own adjustments are ignored, and it is left unchanged.
    `on_progress` is called with the attributes swept so far and their number.
    """
    if not hasattr(learner, "prepare"):
        raise ValueError(f"{type(learner).__name__} has no adjustment coefficients to sweep.")
    return sweep(learner, learner.prepare(frame, labels), target_class, seed, on_progress)


def sweep(
    learner: Any, fitter: TreeFitter, target_class: Any, seed: Any, on_progress: Progress | None
) -> dict[str, Any]:
    """Do the work of `sweep_adjustments` on data that is already coded."""
    trials = _Trials(learner, fitter, target_class, np.random.default_rng(seed))
    strongest = np.argsort(-root_scores(correlation, trials.problem), kind="stable")
    swept = strongest[:MOST_ATTRIBUTES].tolist() if trials.folds else []
    unadjusted, curves = trials.hits({}), {}
    for done, attribute in enumerate(swept, start=1):
        adjusted = (trials.hits({attribute: alpha}) for alpha in ALPHAS[1:])
        curves[attribute] = [float(hits.mean()) for hits in (unadjusted, *adjusted)]
        if on_progress:
            on_progress(done, len(swept))
    helpful = _helpful(trials, curves, unadjusted)
    return {
        "alphas": list(ALPHAS),
        "curves": [
            {"attribute": fitter.names[attribute], "accuracy": curve, "best": _best(curve)}
            for attribute, curve in curves.items()
        ],
        "adjustments": {fitter.names[attribute]: alpha for attribute, alpha in helpful.items()},
    }


class _Trials:
    """Fixed folds of a sample, on which any adjustments can be tried."""

    def __init__(
        self, learner: Any, fitter: TreeFitter, target_class: Any, rng: np.random.Generator
    ) -> None:
        self.criterion, self.outcomes = learner.criterion, _outcomes(fitter.classes, target_class)
        self.problem = _sample(fitter.problem, rng)
        labels = self.problem.labels
        fold_of = stratified_folds(labels, N_FOLDS, rng)
        self.folds: list[tuple[Problem, np.ndarray, Settings]] = []
        for fold in range(N_FOLDS if len(labels) >= N_FOLDS else 0):
            training = self.problem._replace(records=self.problem.records[fold_of != fold])
            settings = learner.settings_for(training, rng)
            self.folds.append((training, np.flatnonzero(fold_of == fold), settings))

    def hits(self, adjustments: dict[int, float]) -> np.ndarray:
        """Return whether each row is forecast rightly by a tree that never saw it."""
        weights = self.problem.weights.copy()
        for attribute, alpha in adjustments.items():
            weights[attribute] *= 1 + alpha
        predicted = np.zeros(len(self.problem.labels), np.int64)
        for training, rows, settings in self.folds:
            weighted = training._replace(weights=weights)
            branches, nodes = grow(self.criterion, weighted, np.arange(len(training.labels)))
            cut_off = ~settings.survivors(nodes)
            branches.n_children[nodes.parent[cut_off]] = 0
            stops = np.empty_like(rows)
            descend(branches, self.problem.records, rows, stops)
            predicted[rows] = settings.probabilities(nodes).argmax(axis=1)[stops]
        return self.outcomes[predicted] == self.outcomes[self.problem.labels]


def _outcomes(classes: np.ndarray, target_class: Any) -> np.ndarray:
    """Return what counts as the answer for each class: itself, or whether it is the target."""
    if target_class is None:
        return np.arange(len(classes))
    if target_class not in classes.tolist():
        known = ", ".join(map(str, classes.tolist()))
        raise ValueError(f"No row has the class {target_class!r}. The classes are: {known}.")
    return np.arange(len(classes)) == classes.tolist().index(target_class)


def _sample(problem: Problem, rng: np.random.Generator) -> Problem:
    n_rows, n_columns = problem.records.shape
    size = min(n_rows, MOST_ROWS, max(MOST_CELLS // n_columns, MOST_ROWS // 5))
    return problem._replace(records=problem.records[rng.choice(n_rows, size, replace=False)])


def _best(curve: list[float]) -> float:
    return ALPHAS[int(np.argmax(curve))]


def _helpful(trials: _Trials, curves: dict[int, list[float]], hits: np.ndarray) -> dict[int, float]:
    """Add each attribute's best coefficient in turn, if it clearly improves on those before it."""
    kept: dict[int, float] = {}
    for attribute, curve in sorted(curves.items(), key=lambda entry: -max(entry[1])):
        if not _best(curve):
            continue
        proposal = kept | {attribute: _best(curve)}
        new_hits = trials.hits(proposal)
        gained, lost = np.sum(new_hits & ~hits), np.sum(hits & ~new_hits)
        if gained - lost > LEAST_STANDARD_ERRORS * np.sqrt(gained + lost):  # McNemar's test
            kept, hits = proposal, new_hits
    return kept
