"""Keep the class that C4.5's raw counts vote for, whatever smoothing does to probabilities."""

import numpy as np

TIE = 1e-9  # shares this close are equal, but for rounding
LEAD = 1e-3


def class_shares(parent: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return each node's share of training rows by class. An empty leaf takes its parent's."""
    filled = np.where(counts.any(axis=1, keepdims=True), counts, counts[parent])
    return filled / filled.sum(axis=1, keepdims=True)


def led_by_majority(
    probabilities: np.ndarray, shares: np.ndarray, tie_order: list[int]
) -> np.ndarray:
    """Return the probabilities, changed where needed so that the largest share's class leads.

    That class is pooled with those that had overtaken it, and put just ahead of them.
    """
    in_order = shares[:, tie_order]
    winners = np.take(tie_order, (in_order >= in_order.max(axis=1, keepdims=True) - TIE).argmax(1))
    rivals = probabilities >= np.take_along_axis(probabilities, winners[:, None], axis=1) - TIE
    rows = np.flatnonzero(rivals.sum(axis=1) > 1)
    rivals, contested = rivals[rows], probabilities[rows]
    pooled = np.where(rivals, contested.mean(axis=1, where=rivals, keepdims=True), contested)
    pooled[np.arange(len(rows)), winners[rows]] += LEAD
    led = probabilities.copy()
    led[rows] = pooled / pooled.sum(axis=1, keepdims=True)
    return led
