"""Measure the ensemble beside its peers: `python -m benchmarks.ensemble [SECTION ...]`.

The `quality` section reads the reference tables from the folder in GRADCAST_REFERENCE_DATA.
"""

import argparse
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    PredefinedSplit,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.learning import floored_log_loss, seconds, synthetic_table
from mining.learners import make_learner
from mining.learners.comparison import compare
from mining.learners.drift import drift, profile
from mining.learners.evaluation import evaluate
from mining.learners.guards import suspect_attributes

Row = dict[str, Any]


class TunedLightGBM(ClassifierMixin, BaseEstimator):
    """Chooses the size of the trees and their number on three inner folds."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "TunedLightGBM":
        self.classes_, labels = np.unique(y, return_inverse=True)
        shared = {"learning_rate": 0.05, "feature_fraction": 0.7, "min_data_in_leaf": 10}
        shared |= {"num_class": 1 if len(self.classes_) == 2 else len(self.classes_)}
        objective = "binary" if len(self.classes_) == 2 else "multiclass"
        trials = []
        for leaves in (4, 12, 31):
            params = dict(shared, objective=objective, num_leaves=leaves, verbose=-1, num_threads=1)
            stop = lightgbm.early_stopping(20, verbose=False)
            found = lightgbm.cv(params, lightgbm.Dataset(X, labels), 600, nfold=3, callbacks=[stop])
            losses: Any = next(iter(found.values()))
            trials.append((losses[-1], len(losses), params))
        _, rounds, params = min(trials, key=lambda trial: trial[0])
        self.booster_ = lightgbm.train(params, lightgbm.Dataset(X, labels), rounds)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        forecast = np.asarray(self.booster_.predict(X, num_threads=1))
        return forecast if forecast.ndim == 2 else np.column_stack([1 - forecast, forecast])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def on_numbers(model: Any) -> Any:
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
        remainder=make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
        sparse_threshold=0,
    )
    return make_pipeline(encoder, model)


def peers() -> dict[str, Any]:
    strengths = {"C": [0.01, 0.03, 0.1, 0.3, 1, 3, 10]}
    logistic = GridSearchCV(
        LogisticRegression(max_iter=1000), strengths, cv=3, scoring="neg_log_loss"
    )
    return {
        "base rate": DummyClassifier(),
        "logistic": on_numbers(logistic),
        "random forest": on_numbers(
            RandomForestClassifier(300, min_samples_leaf=3, random_state=0)
        ),
        "LightGBM": on_numbers(TunedLightGBM()),
    }


def losses(frame: pd.DataFrame, labels: Any, folds: Any) -> Row:
    """Return each learner's pooled log loss, and the ensemble's ratio to the best peer's."""
    found = {
        name: floored_log_loss(
            labels, cross_val_predict(learner, frame, labels, cv=folds, method="predict_proba")
        )
        for name, learner in {"ensemble": make_learner("ensemble"), **peers()}.items()
    }
    return found | {"to best": found["ensemble"] / min(found[name] for name in peers())}


def quality() -> Iterator[Row]:
    """The reference tables, on their own folds."""
    if not (folder := os.environ.get("GRADCAST_REFERENCE_DATA")):
        yield {"skipped": "GRADCAST_REFERENCE_DATA is not set"}
        return
    tables = Path(folder) / "tables"
    for name, recorded in json.loads((tables / "peers.json").read_text()).items():
        frame = pd.read_csv(tables / f"{name}.csv")
        labels, folds = frame.pop("outcome").to_numpy(), PredefinedSplit(frame.pop("fold"))
        best = min(peer["log_loss"] for peer in recorded.values())
        yield {"table": name, **losses(frame, labels, folds), "best recorded": best}


def bundled() -> Iterator[Row]:
    """Tables that need no download, on five folds."""
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for name in ("iris", "wine", "breast_cancer"):
        frame, labels = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        yield {"table": name, **losses(frame, labels, folds)}


def speed() -> Iterator[Row]:
    """Seconds for the ensemble, on twelve attributes and five classes."""
    warm, new = synthetic_table(300, 6, 6), synthetic_table(10_000, 6, 6)[0]
    model = make_learner("ensemble").fit(*warm)
    for rows in (1_000, 5_000, 50_000):
        yield {"rows": rows, **_ensemble_seconds(model, *synthetic_table(rows, 6, 6), new)}


def _ensemble_seconds(model: Any, frame: pd.DataFrame, labels: Any, new: pd.DataFrame) -> Row:
    return {
        "fit": seconds(lambda: model.fit(frame, labels), repeats=1),
        "predict 10,000": seconds(lambda: model.predict_proba(new)),
        "explain 10,000": seconds(lambda: model.blend_.explain(new)),
        "evaluate": seconds(lambda: evaluate(model, frame, labels), repeats=1),
        "stored MB": len(json.dumps(model.blend_.to_json())) / 1e6,
    }


def interactions() -> Iterator[Row]:
    """The slow case: classes follow products of attributes, so boosting runs to its limit."""
    for rows in (1_000, 40_000):
        yield {"rows": rows, **_interaction_seconds(rows)}


def _interaction_seconds(rows: int) -> Row:
    frame, _ = synthetic_table(rows, 6, 6)
    a, b, c, d, *_ = (frame.select_dtypes("number").to_numpy().T - 70) / 10
    merit = 2 * np.sin(2 * a) * b + c * d + np.random.default_rng(0).normal(0, 0.3, rows)
    labels = np.digitize(merit, [-2, -0.6, 0.6, 2])
    model = make_learner("ensemble").fit(frame[:200], labels[:200])
    new = frame.sample(10_000, replace=True, random_state=0)
    return {
        "fit": seconds(lambda: model.fit(frame, labels), repeats=1),
        "explain 10,000": seconds(lambda: model.blend_.explain(new)),
    }


def checks() -> Iterator[Row]:
    """Seconds to evaluate and compare on twelve attributes, and to check thirty."""
    for rows in (5_000, 50_000):
        yield {"rows": rows, **_check_seconds(rows)}


def _check_seconds(rows: int) -> Row:
    table, (wide, labels) = synthetic_table(rows, 6, 6), synthetic_table(rows, 15, 15)
    names = ("corr-id3", "id3", "priority-id3", "correction-id3", "c45")
    trees = {name: make_learner(name).fit(*synthetic_table(300, 6, 6)) for name in names}
    return {
        "evaluate corr-id3": seconds(lambda: evaluate(trees["corr-id3"], *table), repeats=2),
        "compare five trees": seconds(lambda: compare(trees, *table), repeats=1),
        "guards": seconds(lambda: suspect_attributes(wide, labels)),
        "profile and drift": seconds(lambda: drift(profile(wide), wide)),
    }


SECTIONS = {
    section.__name__: section for section in (quality, bundled, speed, interactions, checks)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(SECTIONS)}")
    names = parser.parse_args().sections or list(SECTIONS)
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"unknown section: {', '.join(unknown)}")
    for name in names:
        results = pd.DataFrame(SECTIONS[name]())
        if "table" in results:
            results.loc[len(results)] = {"table": "mean", **results.mean(numeric_only=True)}
        print(f"\n{name}\n{results.round(4).to_string(index=False)}", flush=True)


if __name__ == "__main__":
    main()
