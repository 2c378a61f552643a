"""Figures that compare held-out probabilities with what happened."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mining.learners.columns import named_columns, read_categories
from mining.learners.curves import Ranking, calibration
from mining.learners.intervals import (
    Z_95,
    auc_interval,
    f1_interval,
    mean_interval,
    share_interval,
)

LEAST_IMPROVEMENT = 0.01
MAX_GROUPS = 12
MIN_GROUP_ROWS = 5


def held_out_figures(
    classes: list[Any], actual: np.ndarray, forecast: np.ndarray, base_rate: np.ndarray
) -> dict[str, Any]:
    """`actual` holds positions in `classes`; the other two are rows x classes of probabilities."""
    losses, base_losses = row_losses(actual, forecast), row_losses(actual, base_rate)
    improvement, margin = _improvement(losses, base_losses)
    confusion, base_confusion = _confusion(actual, forecast), _confusion(actual, base_rate)
    per_class = [
        {
            "class": name,
            **_class_figures(_Tally.of(confusion, label), actual == label, forecast[:, label]),
            "base_rate": _Tally.of(base_confusion, label).rates()
            | Ranking(actual == label, base_rate[:, label]).areas(),
        }
        for label, name in enumerate(classes)
    ]
    return {
        "rows": len(actual),
        "classes": classes,
        "accuracy": _accuracy(actual, forecast),
        "accuracy_interval": share_interval(int(confusion.trace()), len(actual)),
        "log_loss": float(losses.mean()),
        "log_loss_interval": [max(end, 0.0) for end in mean_interval(losses)],
        "base_rate": {
            "accuracy": _accuracy(actual, base_rate),
            "log_loss": float(base_losses.mean()),
        },
        "improvement": improvement,
        "improvement_interval": [improvement - margin, min(improvement + margin, 1.0)],
        "beats_base_rate": improvement - margin > 0 and improvement >= LEAST_IMPROVEMENT,
        "confusion": confusion.tolist(),
        "per_class": per_class,
        "calibration_error": _calibration_error([each["calibration"] for each in per_class]),
    }


def cohort_figures(
    actual: np.ndarray, forecast: np.ndarray, base_rate: np.ndarray
) -> dict[str, Any]:
    return {
        "rows": len(actual),
        "accuracy": _accuracy(actual, forecast),
        "log_loss": float(row_losses(actual, forecast).mean()),
        "base_log_loss": float(row_losses(actual, base_rate).mean()),
    }


def group_figures(
    groups: pd.DataFrame, actual: np.ndarray, forecast: np.ndarray
) -> list[dict[str, Any]]:
    """Return the error rates of each column's largest groups. A blank cell is in no group."""
    figures = []
    for name, column in named_columns(groups).items():
        positions, values = read_categories(column)
        sizes = np.bincount(positions[positions >= 0], minlength=len(values))
        largest = sorted(range(len(values)), key=lambda group: (-sizes[group], values[group]))
        for group in largest[:MAX_GROUPS]:
            if sizes[group] >= MIN_GROUP_ROWS:
                confusion = _confusion(actual[positions == group], forecast[positions == group])
                figures.append({"attribute": name, "value": values[group], **_errors(confusion)})
    return figures


def row_losses(actual: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    return -np.log(probabilities[np.arange(len(actual)), actual])


class _Tally(NamedTuple):
    """One class against the rest."""

    hits: int
    support: int
    predicted: int
    rows: int

    @classmethod
    def of(cls, confusion: np.ndarray, label: int) -> "_Tally":
        parts = confusion[label, label], confusion[label], confusion[:, label], confusion
        return cls(*(int(part.sum()) for part in parts))

    @property
    def mistakes(self) -> int:
        return self.support + self.predicted - 2 * self.hits

    def rates(self) -> dict[str, float | None]:
        return {
            "accuracy": (self.rows - self.mistakes) / self.rows,
            "misjudgement": self.mistakes / self.rows,
            "precision": _share(self.hits, self.predicted),
            "recall": _share(self.hits, self.support),
            "f1": _share(2 * self.hits, self.support + self.predicted),
        }

    def intervals(self) -> dict[str, list[float] | None]:
        return {
            "accuracy": share_interval(self.rows - self.mistakes, self.rows),
            "precision": share_interval(self.hits, self.predicted),
            "recall": share_interval(self.hits, self.support),
            "f1": f1_interval(self.hits, self.mistakes),
        }


def _class_figures(tally: _Tally, belongs: np.ndarray, probabilities: np.ndarray) -> dict[str, Any]:
    ranking = Ranking(belongs, probabilities)
    areas = ranking.areas()
    auc = areas["auc"]
    return {
        "support": tally.support,
        **tally.rates(),
        **areas,
        "intervals": tally.intervals()
        | {"auc": None if auc is None else auc_interval(auc, ranking.members, ranking.others)},
        **ranking.curves(),
        "calibration": calibration(belongs, probabilities),
    }


def _errors(confusion: np.ndarray) -> dict[str, Any]:
    rows, wrong = int(confusion.sum()), int(confusion.sum() - confusion.trace())
    tallies = [_Tally.of(confusion, label) for label in range(len(confusion))]
    return {
        "rows": rows,
        "error_rate": wrong / rows,
        "error_interval": share_interval(wrong, rows),
        "recall": [each.rates()["recall"] for each in tallies],
        "false_alarms": [
            _share(each.predicted - each.hits, rows - each.support) for each in tallies
        ],
    }


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _confusion(actual: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    confusion = np.zeros((probabilities.shape[1],) * 2, np.int64)
    np.add.at(confusion, (actual, probabilities.argmax(axis=1)), 1)
    return confusion


def _accuracy(actual: np.ndarray, probabilities: np.ndarray) -> float:
    return float((probabilities.argmax(axis=1) == actual).mean())


def _improvement(losses: np.ndarray, base_losses: np.ndarray) -> tuple[float, float]:
    """Return the share of the base rate's loss that is saved, and its 95% margin (delta method)."""
    ratio = losses.mean() / base_losses.mean()
    error = (losses - ratio * base_losses).std(ddof=1) / np.sqrt(len(losses)) / base_losses.mean()
    return float(1 - ratio), float(Z_95 * error)


def _calibration_error(curves: list[list[dict[str, Any]]]) -> float:
    """Return the mean gap between forecast and outcome, over rows and classes."""
    bins = [each for curve in curves for each in curve]
    gaps = [abs(each["forecast"] - each["observed"]) for each in bins]
    return float(np.average(gaps, weights=[each["rows"] for each in bins]))
