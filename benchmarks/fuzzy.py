"""Measure fuzzy C4.5 beside its peers: `python -m benchmarks.fuzzy [SECTION ...]`.

The `quality` section reads the reference tables from the folder in GRADCAST_REFERENCE_DATA.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier

from benchmarks.learner import reference_losses
from benchmarks.learning import (
    floored_log_loss,
    run_sections,
    seconds,
    synthetic_table,
)
from mining.learners import make_learner

HELD_OUT_ROWS = 2_000
N_INDICATORS = 300
SEEDS = range(1_000, 1_030)  # none of these had a part in choosing the learner's constants
# How a panel may turn the indicators into a score.
PANELS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "falling weights": lambda x: x @ 0.7 ** np.arange(x.shape[1]),
    "twenty equal weights": lambda x: x[:, :20].sum(axis=1),
    "a gate": lambda x: np.where(x[:, 0] > 0, x[:, 1] + 0.5, x[:, 2:4].min(axis=1)),
    "a hump": lambda x: x[:, 0] - 1.6 * np.abs(x[:, 1]) + 0.5 * x[:, 2],
}
VARIANTS: dict[str, dict[str, Any]] = {"optimised": {}, "plain": {"optimised": False}}


def synthetic_partnerships(
    rows: int, distinct: int, copies: int = 0, seed: int = 0, panel: str = "falling weights"
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return indicators that share a common quality, and a panel's noisy grade of their score.

    A copy is one of them in another unit and perhaps direction, with noise of 5% to 25% of its
    spread. Names do not say which is which.
    """
    rng = np.random.default_rng(seed)
    indicators = 0.5 * rng.normal(size=(rows, 1)) + 0.75**0.5 * rng.normal(size=(rows, distinct))
    score = PANELS[panel](indicators)
    judged = (score - score.mean()) / score.std() + 0.3 * rng.normal(size=rows)
    grades = np.array(["C", "B", "A"])[np.digitize(judged, [-0.6, 0.6])]
    noise = rng.normal(size=(rows, copies)) * rng.uniform(0.05, 0.25, copies)
    near = (indicators[:, rng.integers(distinct, size=copies)] + noise) * rng.choice(
        [-10, 1, 3], copies
    )
    values = rng.permutation(np.hstack([indicators, near]), axis=1)
    return pd.DataFrame((50 + 10 * values).round(1)).add_prefix("indicator "), grades


def entrants() -> dict[str, Any]:
    variants = VARIANTS | {"crisp": {"overlap": 0}}
    fuzzy = {title: make_learner("fuzzy-c45", **params) for title, params in variants.items()}
    return fuzzy | {name: make_learner(name) for name in ("c45", "corr-id3")}


def quality() -> list[dict[str, Any]]:
    """Pooled log loss on the reference tables' own folds."""
    return reference_losses(entrants(), leaves_of="optimised")


def held_out(learner: Any, frame: pd.DataFrame, labels: np.ndarray) -> dict[str, float]:
    """Fit on all but the last rows, and judge on those."""
    train, test = slice(-HELD_OUT_ROWS), slice(-HELD_OUT_ROWS, None)
    taken = seconds(partial(learner.fit, frame[train], labels[train]))
    forecast = pd.DataFrame(learner.predict_proba(frame[test]), columns=learner.classes_)
    forecast = forecast.reindex(columns=np.unique(labels), fill_value=0)  # a class may be unseen
    return {
        "ms": 1000 * taken,
        "accuracy": learner.score(frame[test], labels[test]),
        "log loss": floored_log_loss(labels[test], forecast.to_numpy()),
    }


def compare_variants(rows: int, distinct: int, panel: str = "falling weights") -> dict[str, Any]:
    runs: dict[str, list[dict[str, float]]] = {title: [] for title in VARIANTS}
    for seed in SEEDS:
        copies = N_INDICATORS - distinct
        table = synthetic_partnerships(rows + HELD_OUT_ROWS, distinct, copies, seed, panel)
        for title, params in VARIANTS.items():
            runs[title].append(held_out(make_learner("fuzzy-c45", **params), *table))
    optimised, plain = (pd.DataFrame(runs[title]) for title in VARIANTS)
    result = {
        "rows": rows,
        "distinct": distinct,
        "times faster": plain.ms.sum() / optimised.ms.sum(),
    }
    for figure in optimised:
        result |= {figure: optimised[figure].mean(), f"plain {figure}": plain[figure].mean()}
    return result | {"error of the accuracies' gap": (optimised.accuracy - plain.accuracy).sem()}


def repeats() -> list[dict[str, Any]]:
    """The optimised variant beside the plain one, on 300 synthetic indicators with near copies."""
    return [
        compare_variants(rows, distinct)
        for distinct in (30, 60, 150)
        for rows in (60, 300, 1_000, 5_000)
    ]


def panels() -> list[dict[str, Any]]:
    """The same, where the grades come about in other ways."""
    return [
        {"panel": panel, **compare_variants(rows, 100, panel)}
        for panel in list(PANELS)[1:]
        for rows in (60, 300, 2_000)
    ]


def tiny() -> list[dict[str, Any]]:
    """Mean held-out log loss over 30 synthetic tables of 15 indicators."""
    learners = entrants() | {"base rate": DummyClassifier()}
    results = []
    for rows in 20, 40, 60:
        tables = [synthetic_partnerships(rows + HELD_OUT_ROWS, 15, seed=seed) for seed in range(30)]
        losses = {
            title: np.mean([held_out(learner, *table)["log loss"] for table in tables])
            for title, learner in learners.items()
        }
        results.append({"rows": rows, **losses})
    return results


def large() -> list[dict[str, Any]]:
    """Fitting 100,000 synthetic rows of 20 mixed columns, and held-out figures."""
    table = synthetic_table(100_000 + HELD_OUT_ROWS, 10, 10)
    return [
        {"learner": title, **held_out(learner, *table), "leaves": learner.get_n_leaves()}
        for title, learner in entrants().items()
    ]


if __name__ == "__main__":
    run_sections(__doc__, quality, repeats, panels, tiny, large)
