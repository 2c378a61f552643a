"""Choose the shrinkage and the pruning penalty by cross-validation inside the training data."""

from typing import Any

import numpy as np
from numba import njit

from mining.learners.folds import stratified_folds
from mining.learners.grower import MIN_BRANCH_ROWS, Problem, grow
from mining.learners.pruning import surviving_nodes
from mining.learners.routing import descend
from mining.learners.shrinkage import shrunk_probabilities

STRENGTHS = np.array([1.0, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 3000])
PENALTIES = np.array([0.75, 1.0, 1.25, 1.5, 2.0, 3.0, 5.0])
DEFAULT_STRENGTH, DEFAULT_PENALTY = 10.0, 1.0
N_FOLDS = 5
ENOUGH_HELD_OUT_ROWS = 20_000
TOLERANCE = 0.002


def tune(criterion: Any, problem: Problem, rng: np.random.Generator) -> tuple[float, float]:
    """Return the shrinkage and the penalty of the smallest tree that is nearly the best."""
    if len(problem.labels) < 2 * MIN_BRANCH_ROWS:
        return DEFAULT_STRENGTH, DEFAULT_PENALTY
    folds = stratified_folds(problem.labels, N_FOLDS, rng)
    losses = np.zeros((len(PENALTIES), len(STRENGTHS)))
    for fold in range(N_FOLDS):
        losses += _held_out_losses(criterion, problem, folds == fold)
        if (fold + 1) * len(folds) >= N_FOLDS * ENOUGH_HELD_OUT_ROWS:
            break
    penalty = np.flatnonzero(losses.min(axis=1) <= losses.min() * (1 + TOLERANCE))[-1]
    return float(STRENGTHS[losses[penalty].argmin()]), float(PENALTIES[penalty])


def _held_out_losses(criterion: Any, problem: Problem, held_out: np.ndarray) -> np.ndarray:
    """Return the summed log loss as penalties x strengths, all from one grown tree."""
    branches, nodes = grow(criterion, problem, np.flatnonzero(~held_out))
    rows = np.flatnonzero(held_out)
    stops = np.empty_like(rows)
    descend(branches, problem.codes, rows, stops)
    passing = np.zeros(nodes.counts.shape)
    _count_passing(nodes.parent, stops, problem.labels[rows], passing)
    surprise = -np.log(shrunk_probabilities(nodes.parent, nodes.counts, STRENGTHS))
    # Each surviving node changes the loss of the rows that reach it from its parent's to its own.
    surprise[:, 1:] -= surprise[:, nodes.parent[1:]]
    changes = np.einsum("snc,nc->sn", surprise, passing)
    return np.einsum("pn,sn->ps", surviving_nodes(nodes, PENALTIES), changes)


@njit(nogil=True, cache=True)
def _count_passing(
    parent: np.ndarray, stops: np.ndarray, labels: np.ndarray, passing: np.ndarray
) -> None:
    for position in range(len(stops)):
        passing[stops[position], labels[position]] += 1
    for node in range(len(parent) - 1, 0, -1):
        for label in range(passing.shape[1]):
            passing[parent[node], label] += passing[node, label]
