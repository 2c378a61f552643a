"""Put learners side by side on the very same folds."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from mining.learners.evaluation import Examination, Progress, progress_counter
from mining.learners.folds import stratified_folds
from mining.learners.intervals import mean_interval
from mining.learners.metrics import row_losses
from mining.learners.sitting import Paper, Sitting, Spread, in_turn

SAMPLE_SIZES = 5


def compare(
    learners: dict[str, Any],
    frame: pd.DataFrame,
    labels: Any,
    *,
    cohorts: pd.Series | None = None,
    together: pd.Series | None = None,
    seed: int = 0,
    on_progress: Progress | None = None,
    spread: Spread = in_turn,
) -> dict[str, Any]:
    """Return a result for each learner, in the order given, as JSON. Arguments are `evaluate`'s."""
    if not learners:
        raise ValueError("A comparison needs at least one learner.")
    exam = Examination(frame, labels, cohorts, seed, together=together)
    samples = _growing_samples(exam.actual, seed)
    advance = progress_counter(on_progress, len(learners) * (len(exam.splits) + len(samples)))
    results, losses = [], []
    for name, learner in learners.items():
        sitting = exam.sitting(learner, with_convergence=True)
        timed = _time(sitting, samples, advance)
        evaluation, forecast, papers = exam.sit(sitting, spread, advance)
        judged = {"evaluation": evaluation, "convergence": _pooled(papers)}
        results.append({"name": name, **judged, **timed})
        losses.append(row_losses(exam.answers, forecast))
    best = min(losses, key=lambda each: each.mean())
    for result, own in zip(results, losses, strict=True):
        result["against_best"] = mean_interval(own - best)
    return {"results": results}


def _growing_samples(actual: np.ndarray, seed: int) -> list[np.ndarray]:
    """Return a fifth of the rows, two fifths and so on, each with every class."""
    parts = stratified_folds(actual, SAMPLE_SIZES, np.random.default_rng(seed))
    parts[np.unique(actual, return_index=True)[1]] = 0
    return [np.flatnonzero(parts <= part) for part in np.unique(parts)]


def _time(
    sitting: Sitting, samples: list[np.ndarray], advance: Callable[[], None]
) -> dict[str, Any]:
    sitting.timed_fit(samples[0])  # loading and compiling are not the learner's time
    times = []
    for sample in samples:
        model, seconds = sitting.timed_fit(sample)
        times.append([len(sample), seconds])
        advance()
    leaves = int(model.get_n_leaves()) if hasattr(model, "get_n_leaves") else None
    return {"times": times, "leaves": leaves}


def _pooled(papers: list[Paper]) -> list[float]:
    """Average the folds' curves. A tree that has run out of splits keeps its last loss."""
    curves, rows = [each.convergence for each in papers], [len(each.forecast) for each in papers]
    if not (length := max(map(len, curves))):
        return []
    padded = [np.pad(curve, (0, length - len(curve)), mode="edge") for curve in curves]
    return np.average(padded, axis=0, weights=rows).tolist()
