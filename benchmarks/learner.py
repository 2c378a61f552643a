"""Measure the learner beside scikit-learn's tree: `python -m benchmarks.learner [SECTION ...]`.

The `quality` section reads the reference tables from the folder in GRADCAST_REFERENCE_DATA.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from mining.learners import make_learner
from mining.learners.evaluation import evaluate

HELD_OUT_ROWS = 20_000


def synthetic_table(
    rows: int, numbers: int, categories: int, seed: int = 0, decay: float = 0.7
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return a table as `read_csv` gives it, and five classes that depend on it with noise.

    Each attribute matters `decay` times as much as the one before it, in a random order.
    """
    rng = np.random.default_rng(seed)
    columns: dict[str, np.ndarray] = {}
    effects = []
    for index in range(numbers):
        scores = rng.normal(size=rows)
        columns[f"score {index}"] = (70 + 10 * scores).round(2)
        effects.append(scores)
    for index in range(categories):
        n_values = 2 + index % 5
        values = rng.integers(n_values, size=rows)
        columns[f"group {index}"] = np.array([f"kind {value}" for value in range(n_values)])[values]
        effects.append(rng.normal(size=n_values)[values])
    strengths = 1.5 * rng.permutation(decay ** np.arange(len(effects)))
    logits = np.transpose(effects) @ (rng.normal(size=(len(effects), 5)) * strengths[:, None])
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return pd.read_csv(io.StringIO(pd.DataFrame(columns).to_csv(index=False))), labels


def seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    """Return the best of several timings."""
    timings = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        timings.append(time.perf_counter() - started)
    return min(timings)


def floored_log_loss(labels: Any, probabilities: np.ndarray) -> float:
    floored = np.maximum(probabilities, 0.001)
    return float(log_loss(labels, floored / floored.sum(axis=1, keepdims=True)))


def tuned_peer() -> Any:
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
        remainder="passthrough",
        sparse_threshold=0,
    )
    grid = {"min_samples_leaf": [5, 10, 20, 50, 100], "max_depth": [2, 3, 5, 8]}
    tree = DecisionTreeClassifier(criterion="entropy", random_state=0)
    return make_pipeline(encoder, GridSearchCV(tree, grid, cv=3, scoring="neg_log_loss"))


def quality() -> list[dict[str, Any]]:
    """Pooled log loss on the reference tables' own folds."""
    if not (folder := os.environ.get("GRADCAST_REFERENCE_DATA")):
        return [{"skipped": "GRADCAST_REFERENCE_DATA is not set"}]
    tables = Path(folder) / "tables"
    results = []
    for name, recorded in json.loads((tables / "peers.json").read_text()).items():
        frame = pd.read_csv(tables / f"{name}.csv")
        labels, folds = frame.pop("outcome").to_numpy(), PredefinedSplit(frame.pop("fold"))
        result = {
            "table": name,
            "leaves": make_learner("corr-id3").fit(frame, labels).get_n_leaves(),
        }
        for title, learner in ("corr-id3", make_learner("corr-id3")), ("sklearn", tuned_peer()):
            forecast = cross_val_predict(learner, frame, labels, cv=folds, method="predict_proba")
            result[title] = floored_log_loss(labels, forecast)
        for peer in "sklearn tree tuned", "weka J48", "base rate":
            result[f"recorded {peer}"] = recorded[peer]["log_loss"]
        results.append(result)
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
        "accuracy fixed": fixed.score(test, answers),
        "accuracy tuned": tuned.score(test, answers),
        "accuracy sklearn": peer.score(as_codes(test), answers),
    }
    tracemalloc.start()
    fixed.predict_proba(train)
    result["predict memory / input"] = (
        tracemalloc.get_traced_memory()[1] / train.memory_usage().sum()
    )
    tracemalloc.stop()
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


def first_fit_seconds(cache_folder: str) -> float:
    """Time the first fit of a new process, after its libraries are imported."""
    script = (
        "import numba; from benchmarks.learner import *; table = synthetic_table(80, 2, 6);"
        "print(seconds(lambda: make_learner('corr-id3').fit(*table), repeats=1))"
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
        "fit and evaluate 40,000 x 12": seconds(lambda: evaluate(tuned.fit(*large), *large)),
    }
    with tempfile.TemporaryDirectory() as cache_folder:
        timings["first fit, compiling"] = first_fit_seconds(cache_folder)
        timings["first fit, from the cache"] = first_fit_seconds(cache_folder)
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


def main() -> None:
    sections = {section.__name__: section for section in (quality, speed, latency, missing)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; default all")
    for name in parser.parse_args().sections or sections:
        if name not in sections:
            parser.error(f"unknown section {name!r}")
        table = pd.DataFrame(sections[name]()).round(3)
        print(f"{sections[name].__doc__}\n{table.to_string(index=False)}\n", flush=True)


if __name__ == "__main__":
    main()
