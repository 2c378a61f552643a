"""One class against the rest: its ROC, precision-recall and calibration curves."""

from typing import Any

import numpy as np
from sklearn.metrics import auc

MAX_POINTS = 50
CALIBRATION_BINS = 10


class Ranking:
    """The hits and false alarms at each distinct probability, from the highest down."""

    def __init__(self, belongs: np.ndarray, probabilities: np.ndarray) -> None:
        _, levels = np.unique(-probabilities, return_inverse=True)
        self.hits = np.bincount(levels, weights=belongs).cumsum()
        self.alarms = np.bincount(levels, weights=~belongs).cumsum()
        self.members, self.others = int(self.hits[-1]), int(self.alarms[-1])

    def areas(self) -> dict[str, float | None]:
        """Return the areas under the whole curves, not the thinned ones."""
        if not self.members or not self.others:
            return {"auc": None, "average_precision": None}
        recall, precision = self._precision_recall()
        return {
            "auc": min(float(auc(*self._roc())), 1.0),
            "average_precision": min(float(np.diff(recall) @ precision[1:]), 1.0),
        }

    def curves(self) -> dict[str, list[list[float]]]:
        if not self.members or not self.others:
            return {"roc": [], "pr": []}
        return {"roc": _thinned(*self._roc()), "pr": _thinned(*self._precision_recall())}

    def _roc(self) -> tuple[np.ndarray, np.ndarray]:
        return np.append(0, self.alarms / self.others), np.append(0, self.hits / self.members)

    def _precision_recall(self) -> tuple[np.ndarray, np.ndarray]:
        precision = self.hits / (self.hits + self.alarms)
        return np.append(0, self.hits / self.members), np.append(precision[0], precision)


def _thinned(x: np.ndarray, y: np.ndarray) -> list[list[float]]:
    """Keep both ends, and points evenly spaced along the curve."""
    points = np.column_stack([x, y])
    if len(points) > MAX_POINTS:
        travelled = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
        kept = travelled.searchsorted(np.linspace(0, travelled[-1], MAX_POINTS)[:-1])
        points = points[np.unique(np.append(kept, len(points) - 1))]
    return points.round(4).tolist()


def calibration(belongs: np.ndarray, probabilities: np.ndarray) -> list[dict[str, Any]]:
    """Set the mean forecast beside what happened, for each tenth of the scale that has rows."""
    bins = np.minimum(probabilities * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.intp)
    totals = (np.bincount(bins, weights).tolist() for weights in (probabilities, belongs, None))
    return [
        {"forecast": forecast / rows, "observed": observed / rows, "rows": rows}
        for forecast, observed, rows in zip(*totals, strict=True)
        if rows
    ]
