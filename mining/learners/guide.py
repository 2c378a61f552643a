"""The guide: an additive logistic model of the training rows, which steadies a small tree.

A small node finds its best split and its class shares largely by luck, yet an attribute that
matters in one branch usually matters in the others. The guide learns each attribute's effect from
all the rows. It helps to grow the tree, and is then thrown away.
"""

import math

import numpy as np

from mining.learners.compiling import kernel_calling
from mining.learners.effects import Effects, improve_effect, rank_codes
from mining.learners.routing import CODE
from mining.learners.workspace import Problem

MOST_ROWS, MOST_CLASSES = 10_000, 50  # beyond these, the guide would slow a fit too much
N_PASSES = 6
TINY_ROWS, TINY_PASSES = 100, 2  # so few rows gain nothing from more passes
LEAST_CURVATURE = 0.02  # keeps Newton's steps short where the guide is nearly certain

# Rows are counted in whole parts, so that sums are exact and equal splits tie in any order.
ROW_PARTS = 1 << 14
GUIDE_SHARE = 0.75  # of each row; the rest is its own class
GUIDED_ROW_WORTH = 16.0  # a quarter of a row's own class has a sixteenth of its variance

kernel = kernel_calling("effects.py")


def is_guided(n_rows: int, n_classes: int) -> bool:
    return n_rows <= MOST_ROWS and 1 < n_classes <= MOST_CLASSES


@kernel
def evidence_credit(search_weight: float) -> float:
    """Return what multiplies the evidence of guided counts: 7, and less on a large table.

    It is below a guided row's worth, because the guide has errors of its own.
    """
    return 8 - 2 * search_weight


def with_guide(problem: Problem, rows: np.ndarray) -> Problem:
    """Return the problem of these rows alone, with the guide's parts of each before its label."""
    records = problem.records.take(rows, axis=0)
    parts = (guide_forecasts(problem, records) * (GUIDE_SHARE * ROW_PARTS)).astype(CODE)
    return problem._replace(records=np.concatenate((records[:, :-1], parts, records[:, -1:]), 1))


def guide_forecasts(problem: Problem, records: np.ndarray) -> np.ndarray:
    """Fit the guide to the records, and return its probabilities for them as rows x classes."""
    scores, forecasts, errors, curvatures = np.empty((4, len(records), problem.n_classes))
    scores[:] = np.log(np.bincount(records[:, -1], minlength=problem.n_classes) + 0.5)
    effects = Effects.blank(problem.offsets, problem.n_classes)
    n_passes = TINY_PASSES if len(records) < TINY_ROWS else N_PASSES
    _backfit(
        records,
        problem.offsets,
        problem.ordered,
        n_passes,
        effects,
        scores,
        forecasts,
        errors,
        curvatures,
    )
    return forecasts


@kernel
def _backfit(
    records: np.ndarray,
    offsets: np.ndarray,
    ordered: np.ndarray,
    n_passes: int,
    effects: Effects,
    scores: np.ndarray,
    forecasts: np.ndarray,
    errors: np.ndarray,
    curvatures: np.ndarray,
) -> None:
    """Improve each attribute's effect in turn, on a quadratic picture of the loss."""
    n_rows, n_classes = scores.shape
    rank_codes(records, offsets, effects)
    for turn in range(n_passes + 1):
        _forecast(records, scores, forecasts, errors, curvatures)
        for attribute in range(len(ordered) if turn < n_passes else 0):
            start, stop = offsets[attribute], offsets[attribute + 1]
            for code in range(stop - start):
                for label in range(n_classes):
                    effects.error[code, label] = effects.curvature[code, label] = 0
            for row in range(n_rows):
                code = records[row, attribute]
                for label in range(n_classes):
                    effects.error[code, label] += errors[row, label]
                    effects.curvature[code, label] += curvatures[row, label]
            improve_effect(effects, attribute, start, stop, ordered[attribute])
            for row in range(n_rows):
                code = records[row, attribute]
                for label in range(n_classes):
                    step = effects.step[code, label]
                    scores[row, label] += step
                    errors[row, label] -= step * curvatures[row, label]


@kernel
def _forecast(
    records: np.ndarray,
    scores: np.ndarray,
    forecasts: np.ndarray,
    errors: np.ndarray,
    curvatures: np.ndarray,
) -> None:
    n_rows, n_classes = scores.shape
    overlap = n_classes / (n_classes - 1)  # all classes step at once, and each moves the others
    for row in range(n_rows):
        highest, total = scores[row, 0], 0.0
        for label in range(n_classes):
            highest = max(highest, scores[row, label])
        for label in range(n_classes):
            forecasts[row, label] = math.exp(scores[row, label] - highest)
            total += forecasts[row, label]
        for label in range(n_classes):
            forecasts[row, label] = chance = forecasts[row, label] / total
            errors[row, label] = (records[row, -1] == label) - chance
            curvatures[row, label] = overlap * max(chance * (1 - chance), LEAST_CURVATURE)


@kernel
def count_guided_rows(rows: np.ndarray, offsets: np.ndarray, histogram: np.ndarray) -> None:
    """Count each row's parts: the guide's by its forecast, and the rest for the row's own class."""
    n_attributes, n_classes = len(offsets) - 1, histogram.shape[1]
    for line in range(len(histogram)):
        for label in range(n_classes):
            histogram[line, label] = 0
    for row in range(len(rows)):
        own_parts = ROW_PARTS
        for label in range(n_classes):
            own_parts -= rows[row, n_attributes + label]
        for attribute in range(n_attributes):
            place = np.uint64(offsets[attribute] + rows[row, attribute])
            histogram[place, rows[row, -1]] += own_parts
            for label in range(n_classes):
                histogram[place, label] += rows[row, np.uint64(n_attributes + label)]


@kernel
def sum_guide_parts(rows: np.ndarray, sums: np.ndarray) -> None:
    first = rows.shape[1] - 1 - len(sums)
    for row in range(len(rows)):
        for label in range(len(sums)):
            sums[label] += rows[row, first + label]
