"""One attribute's effect on the guide's log odds, and a Newton step that improves it.

A category, or a missing cell, has a level of its own. A number has a straight line in its rank,
plus a curve that wanders like a random walk. Each has a normal prior, whose variance is scaled to
what the attribute has shown so far: an idle attribute fades, and a strong one is left free.
"""

import math
from typing import NamedTuple

import numpy as np

from mining.learners.compiling import kernel

LEVEL_VARIANCE = 0.15
SLOPE_VARIANCE = 0.05  # for one standard deviation of rank
WALK_VARIANCE = 0.15  # from the lowest number to the highest
PRIOR_FREEDOM = 0.5  # how many coefficients those variances are worth against the attribute's own
RANK_SPREAD = math.sqrt(1 / 12)


class Effects(NamedTuple):
    """Every attribute's effect, and room to improve one of them."""

    ranks: np.ndarray  # of each number's code, from -0.5 to 0.5
    levels: np.ndarray  # codes x classes: a category's level, or the height of a number's curve
    slopes: np.ndarray  # attributes x classes
    scales: np.ndarray  # multiplies each attribute's prior variances
    error: np.ndarray  # one attribute's codes x classes: the count less the guide's forecast of it
    curvature: np.ndarray  # how fast that error falls as the log odds rise
    step: np.ndarray  # the change to the log odds

    @classmethod
    def blank(cls, offsets: np.ndarray, n_classes: int) -> "Effects":
        n_lines, n_attributes = offsets[-1], len(offsets) - 1
        return cls(
            np.zeros(n_lines),
            np.zeros((n_lines, n_classes)),
            np.zeros((n_attributes, n_classes)),
            np.ones(n_attributes),
            *np.empty((3, n_lines, n_classes)),
        )


@kernel
def rank_codes(records: np.ndarray, offsets: np.ndarray, effects: Effects) -> None:
    """Give each code the middle rank of its rows. Ranks are proof against outliers."""
    ranks = effects.ranks
    for attribute in range(len(offsets) - 1):
        start, below = offsets[attribute], 0.0
        for row in range(len(records)):
            ranks[start + records[row, attribute]] += 1
        n_known = max(len(records) - ranks[start], 1.0)
        for line in range(start + 1, offsets[attribute + 1]):
            count = ranks[line]
            ranks[line] = (below + count / 2) / n_known - 0.5
            below += count


@kernel
def improve_effect(effects: Effects, attribute: int, start: int, stop: int, ordered: bool) -> None:
    """Turn the `error` and `curvature` of the attribute's codes into a `step`, and take it."""
    scale, n_classes = effects.scales[attribute], effects.step.shape[1]
    error, curvature, step = effects.error, effects.curvature, effects.step
    squares = freedom = 0.0
    for label in range(n_classes):
        total_error = total_curvature = 0.0
        for code in range(stop - start):
            total_error += error[code, label]
            total_curvature += curvature[code, label]
        for code in range(stop - start):  # the intercept moves first, and has no prior
            step[code, label] = total_error / total_curvature
            error[code, label] -= step[code, label] * curvature[code, label]
        for code in range(1 if ordered else stop - start):
            level, weight = effects.levels[start + code, label], curvature[code, label]
            precision = 1 / (LEVEL_VARIANCE * scale)
            change = (error[code, label] - level * precision) / (weight + precision)
            effects.levels[start + code, label] += change
            step[code, label] += change
            squares += (level + change) ** 2 / LEVEL_VARIANCE
            freedom += weight / (weight + precision) * (1 - weight / total_curvature)
        if ordered:
            freedom += _improve_slope(effects, attribute, start, stop, label)
            squares += effects.slopes[attribute, label] ** 2 / SLOPE_VARIANCE
            _improve_curve(effects, start, stop, label, WALK_VARIANCE * scale)
    # MacKay's update of a prior variance: the squared coefficients over their effective number.
    prior = PRIOR_FREEDOM * n_classes
    effects.scales[attribute] = (prior + squares) / (prior + freedom)


@kernel
def _improve_slope(effects: Effects, attribute: int, start: int, stop: int, label: int) -> float:
    """Step along the number's line, and return how far the rows settle its slope, from 0 to 1."""
    pull = weight = 0.0
    for code in range(1, stop - start):
        position = effects.ranks[start + code] / RANK_SPREAD
        pull += effects.error[code, label] * position
        weight += effects.curvature[code, label] * position**2
    precision = 1 / (SLOPE_VARIANCE * effects.scales[attribute])
    change = (pull - effects.slopes[attribute, label] * precision) / (weight + precision)
    effects.slopes[attribute, label] += change
    for code in range(1, stop - start):
        rise = change * effects.ranks[start + code] / RANK_SPREAD
        effects.step[code, label] += rise
        effects.error[code, label] -= rise * effects.curvature[code, label]
    return weight / (weight + precision)


@kernel
def _improve_curve(effects: Effects, start: int, stop: int, label: int, variance: float) -> None:
    """Smooth what the line leaves, with a Kalman filter up the codes and a smoother back down."""
    ranks, levels, last = effects.ranks, effects.levels, stop - start - 1
    pulls, weights = effects.error, effects.curvature  # overwritten by the filter's running sums
    for code in range(1, last + 1):
        pulls[code, label] += weights[code, label] * levels[start + code, label]
        if code > 1:
            drift = variance * (ranks[start + code] - ranks[start + code - 1])
            carried = 1 / (1 + drift * weights[code - 1, label])
            pulls[code, label] += carried * pulls[code - 1, label]
            weights[code, label] += carried * weights[code - 1, label]
    height = pulls[last, label] / weights[last, label] if weights[last, label] > 0 else 0.0
    for code in range(last, 0, -1):
        if code < last:
            drift = variance * (ranks[start + code + 1] - ranks[start + code])
            height = (height + drift * pulls[code, label]) / (1 + drift * weights[code, label])
        effects.step[code, label] += height - levels[start + code, label]
        levels[start + code, label] = height
