"""Measure the tree learners beside their peers: `python -m benchmarks.learner [SECTION ...]`.

The `quality` section reads tables from the folder in GRADCAST_REFERENCE_DATA.
"""

import json
import os
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from benchmarks import weka
from benchmarks.learning import (
    TREE_LEARNERS,
    as_categories,
    floored_log_loss,
    run_sections,
    seconds,
    synthetic_table,
    tuned_peer,
)
from mining.learners import make_learner
from mining.learners.sweep import sweep_adjustments

HELD_OUT_ROWS = 20_000
MOST_ROWS_FOR_J48 = 50_000  # it takes minutes beyond this


def j48_log_loss(frame: pd.DataFrame, labels: pd.Series, folds: PredefinedSplit) -> float:
    """Run J48 with Laplace counts on each fold."""
    frame, labels = as_categories(frame), labels.astype("category")
    forecast = np.empty((len(frame), labels.nunique()))
    for train, test in folds.split():
        _, forecast[test] = weka.j48(frame.iloc[train], labels.iloc[train], frame.iloc[test], "-A")
    return floored_log_loss(labels, forecast)


def table_losses(
    path: Path, recorded_j48: float, learners: dict[str, Any], leaves_of: str
) -> dict[str, Any]:
    frame = pd.read_csv(path)
    labels, folds = frame.pop("outcome"), PredefinedSplit(frame.pop("fold"))
    entrants = learners | {"sklearn tuned": tuned_peer(), "base rate": DummyClassifier()}
    losses = {}
    for title, learner in entrants.items():
        forecast = cross_val_predict(learner, frame, labels, cv=folds, method="predict_proba")
        losses[title] = floored_log_loss(labels, forecast)
    if weka.is_installed():
        losses["J48 (run now)"] = j48_log_loss(frame, labels, folds)
    else:
        losses["J48 (recorded)"] = recorded_j48
    leaves = learners[leaves_of].fit(frame, labels).get_n_leaves()
    return {"table": path.stem, **losses, f"{leaves_of} leaves": leaves}


def quality() -> list[dict[str, Any]]:
    """Pooled log loss on the reference tables' own folds."""
    return reference_losses({name: make_learner(name) for name in TREE_LEARNERS}, "corr-id3")


def reference_losses(learners: dict[str, Any], leaves_of: str) -> list[dict[str, Any]]:
    if not (folder := os.environ.get("GRADCAST_REFERENCE_DATA")):
        return [{"skipped": "GRADCAST_REFERENCE_DATA is not set"}]
    tables = Path(folder) / "tables"
    results = [
        table_losses(tables / f"{name}.csv", recorded["weka J48"]["log_loss"], learners, leaves_of)
        for name, recorded in json.loads((tables / "peers.json").read_text()).items()
    ]
    means = pd.DataFrame(results).drop(columns="table").mean()
    return [*results, {"table": "mean", **means}]


def as_codes(frame: pd.DataFrame) -> np.ndarray:
    """Code text as numbers for scikit-learn's tree, in the quickest way that pandas offers."""
    columns = [
        column if column.dtype.kind == "f" else pd.factorize(column, sort=True)[0]
        for _, column in frame.items()
    ]
    return np.array(columns, np.float32).T


def compare_speed(title: str, frame: pd.DataFrame, labels: np.ndarray) -> dict[str, Any]:
    """Time both trees from the same data frame."""
    train, known = frame[:-HELD_OUT_ROWS], labels[:-HELD_OUT_ROWS]
    test, answers = frame[-HELD_OUT_ROWS:], labels[-HELD_OUT_ROWS:]
    fixed, tuned = make_learner("corr-id3", shrinkage=50), make_learner("corr-id3")
    peer = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=5, random_state=0)
    result = {
        "table": title,
        "fit fixed": seconds(lambda: fixed.fit(train, known)),
        "fit tuned": seconds(lambda: tuned.fit(train, known)),
        "fit sklearn": seconds(lambda: peer.fit(as_codes(train), known), repeats=2),
        "predict": seconds(lambda: fixed.predict_proba(train)),
        "predict sklearn": seconds(lambda: peer.predict_proba(as_codes(train))),
        "leaves fixed": fixed.get_n_leaves(),
        "accuracy fixed": fixed.score(test, answers),
        "accuracy tuned": tuned.score(test, answers),
        "accuracy sklearn": peer.score(as_codes(test), answers),
    }
    for method in fixed.predict, fixed.predict_proba:
        tracemalloc.start()
        method(train)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        result[f"{method.__name__} memory / input"] = peak / train.memory_usage().sum()
    return result


def speed() -> list[dict[str, Any]]:
    """Seconds to fit and predict large tables, and held-out accuracy."""
    text, labels = synthetic_table(1_000_000 + HELD_OUT_ROWS, numbers=0, categories=8)
    even, even_labels = synthetic_table(len(text), numbers=0, categories=8, decay=1)
    return [
        compare_speed("1,000,000 x 8 text", text, labels),
        compare_speed("1,000,000 x 8 category", text.astype("category"), labels),
        compare_speed("the same, all as strong", even.astype("category"), even_labels),
        compare_speed("200,000 x 20 mixed", *synthetic_table(200_000 + HELD_OUT_ROWS, 10, 10)),
    ]


def time_learners(title: str, frame: pd.DataFrame, labels: np.ndarray) -> dict[str, Any]:
    result: dict[str, Any] = {"table": title}
    for name in TREE_LEARNERS:
        result[name] = seconds(partial(make_learner(name).fit, frame, labels), repeats=2)
    if weka.is_installed() and len(frame) <= MOST_ROWS_FOR_J48:
        coded, classes = as_categories(frame), pd.Series(labels, dtype="category")
        result["J48, with Java's start and files"] = seconds(
            lambda: weka.j48(coded, classes, coded[:1]), repeats=1
        )
    return result


def learners() -> list[dict[str, Any]]:
    """Seconds for each learner's default fit."""
    frame, labels = synthetic_table(40_000, 6, 6)
    gapped = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.2)
    return [
        time_learners("40,000 x 12 mixed", frame, labels),
        time_learners("the same, a fifth missing", gapped, labels),
        time_learners("200,000 x 20 mixed", *synthetic_table(200_000, 10, 10)),
    ]


def first_fit_seconds(name: str, cache_folder: str) -> float:
    """Time the first fit of a new process, after its libraries are imported."""
    script = (
        "import numba; from benchmarks.learner import *; table = synthetic_table(80, 2, 6);"
        f"print(seconds(lambda: make_learner({name!r}).fit(*table), repeats=1))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": cache_folder}
    return float(subprocess.check_output([sys.executable, "-c", script], env=environment))


def latency() -> list[dict[str, Any]]:
    """Milliseconds for work of an office's size."""
    small, large = synthetic_table(80, 2, 6), synthetic_table(40_000, 6, 6)
    fixed, tuned = make_learner("corr-id3", shrinkage=50), make_learner("corr-id3")
    timings = {
        "fit 80 x 8, fixed": seconds(lambda: fixed.fit(*small), repeats=50),
        "fit 80 x 8, tuned": seconds(lambda: tuned.fit(*small), repeats=50),
        "sweep 40,000 x 12": seconds(lambda: sweep_adjustments(tuned, *large), repeats=1),
    }
    for name in "corr-id3", "c45":
        with tempfile.TemporaryDirectory() as folder:
            timings[f"first {name} fit, compiling"] = first_fit_seconds(name, folder)
            timings[f"first {name} fit, from the cache"] = first_fit_seconds(name, folder)
    return [{"work": work, "milliseconds": 1000 * taken} for work, taken in timings.items()]


def losses_with_gaps(seed: int, informative: bool, in_training: bool) -> dict[str, float]:
    """Blank about a fifth of the cells, and compare the learner's rule with filling them in."""
    frame, labels = synthetic_table(6_000, 4, 4, seed)
    chance = np.where(labels % 2, 0.3, 0.1)[:, None] if informative else 0.2
    gapped = frame.mask(np.random.default_rng(seed).random(frame.shape) < chance)
    train, test = (gapped if in_training else frame)[:2_000], gapped[2_000:]
    typical = {
        name: column.median() if column.dtype.kind == "f" else column.mode()[0]
        for name, column in train.items()
    }
    losses = {}
    for rule, fill in ("own rule", {}), ("median or mode", typical):
        model = make_learner("corr-id3").fit(train.fillna(fill), labels[:2_000])
        losses[rule] = floored_log_loss(labels[2_000:], model.predict_proba(test.fillna(fill)))
    return losses


def missing() -> list[dict[str, Any]]:
    """Mean held-out log loss over 20 synthetic tables with missing cells."""
    cases = {
        "at random": (False, True),
        "related to the class": (True, True),
        "only when forecasting": (False, False),
    }
    return [
        {"gaps": title, **pd.DataFrame(losses_with_gaps(seed, *case) for seed in range(20)).mean()}
        for title, case in cases.items()
    ]


if __name__ == "__main__":
    run_sections(__doc__, quality, speed, learners, latency, missing)
