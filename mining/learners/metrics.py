"""Figures that compare held-out probabilities with what happened."""

from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

Z_95 = 1.96
LEAST_IMPROVEMENT = 0.01


def held_out_figures(
    classes: list[Any], actual: np.ndarray, forecast: np.ndarray, base_rate: np.ndarray
) -> dict[str, Any]:
    """`actual` holds positions in `classes`; the other two are rows x classes of probabilities."""
    losses, base_losses = _losses(actual, forecast), _losses(actual, base_rate)
    improvement, margin = _improvement(losses, base_losses)
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    np.add.at(confusion, (actual, forecast.argmax(axis=1)), 1)
    return {
        "rows": len(actual),
        "classes": classes,
        "accuracy": _accuracy(actual, forecast),
        "log_loss": float(losses.mean()),
        "base_rate": {
            "accuracy": _accuracy(actual, base_rate),
            "log_loss": float(base_losses.mean()),
        },
        "improvement": improvement,
        "improvement_interval": [improvement - margin, min(improvement + margin, 1.0)],
        "beats_base_rate": improvement - margin > 0 and improvement >= LEAST_IMPROVEMENT,
        "confusion": confusion.tolist(),
        "per_class": [
            {"class": name, **_one_against_rest(confusion, label)}
            | {"auc": _auc(actual == label, forecast[:, label])}
            for label, name in enumerate(classes)
        ],
    }


def _losses(actual: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    return -np.log(probabilities[np.arange(len(actual)), actual])


def _accuracy(actual: np.ndarray, probabilities: np.ndarray) -> float:
    return float((probabilities.argmax(axis=1) == actual).mean())


def _improvement(losses: np.ndarray, base_losses: np.ndarray) -> tuple[float, float]:
    """Return the share of the base rate's loss that is saved, and its 95% margin (delta method)."""
    ratio = losses.mean() / base_losses.mean()
    error = (losses - ratio * base_losses).std(ddof=1) / np.sqrt(len(losses)) / base_losses.mean()
    return float(1 - ratio), float(Z_95 * error)


def _one_against_rest(confusion: np.ndarray, label: int) -> dict[str, Any]:
    hits, rows = int(confusion[label, label]), int(confusion.sum())
    support, predicted = int(confusion[label].sum()), int(confusion[:, label].sum())
    misjudgement = (support + predicted - 2 * hits) / rows
    return {
        "support": support,
        "accuracy": 1 - misjudgement,
        "misjudgement": misjudgement,
        "precision": hits / predicted if predicted else None,
        "recall": hits / support if support else None,
        "f1": 2 * hits / (support + predicted) if support + predicted else None,
    }


def _auc(belongs: np.ndarray, probabilities: np.ndarray) -> float | None:
    if belongs.all() or not belongs.any():
        return None
    return float(roc_auc_score(belongs, probabilities))
