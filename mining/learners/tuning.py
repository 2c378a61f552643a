"""Choose the shrinkage, trust and pruning penalty by cross-validation inside the training data."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mining.learners.compiling import kernel
from mining.learners.folds import stratified_folds
from mining.learners.grower import grow
from mining.learners.id3_choice import LEAST_EVIDENCE
from mining.learners.pruning import surviving_nodes
from mining.learners.routing import descend
from mining.learners.shrinkage import guided_probabilities
from mining.learners.workspace import Nodes, Problem

STRENGTHS = np.array([1.0, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 3000])
TRUSTS = np.array([0.5, 0.75, 1])
PENALTIES = LEAST_EVIDENCE * np.array([1, 1.25, 1.5, 2, 2.5, 3.5, 5, 10, 20])
UNTUNED_SEARCH_SHARE = 0.75
UNTUNED_GUIDED_SHARE = 1.5  # the guide repeats its own luck in every node
N_FOLDS = 5
ENOUGH_HELD_OUT_ROWS = 20_000
# On a small table the choice depends on how the folds fall, so they are dealt several times.
MOST_DEALS, STEADY_ROWS = 5, 4_000
# A tiny table is dealt once into fewer folds, to keep its fit within a few milliseconds.
TINY_ROWS, TINY_FOLDS = 100, 3
TOLERANCE = 0.002  # the share of log loss that is given up for a smaller tree


class Settings(NamedTuple):
    """What turns a grown tree into a fitted one."""

    shrinkage: float
    trust: float  # the share of the guide's step that a node's own step is shrunk towards
    penalty: float

    def probabilities(self, nodes: Nodes) -> np.ndarray:
        return guided_probabilities(nodes, np.array([self.shrinkage]), np.array([self.trust]))[0]

    def survivors(self, nodes: Nodes) -> np.ndarray:
        return surviving_nodes(nodes, np.array([self.penalty]))[0]


def untuned(problem: Problem, shrinkage: float) -> Settings:
    """Shrink towards the parent alone, and make each split pay for most of its search, at least."""
    share = UNTUNED_GUIDED_SHARE if problem.guided else UNTUNED_SEARCH_SHARE
    return Settings(shrinkage, 0.0, max(share / problem.search_weight, LEAST_EVIDENCE))


def tune(criterion: Any, problem: Problem, rng: np.random.Generator) -> Settings:
    """Return the settings of the smallest tree that is nearly the best."""
    if len(problem.labels) < 2 * problem.least_rows:  # too few rows for any split
        return untuned(problem, 0.0)
    offered = TRUSTS if problem.guided else np.zeros(1)
    strengths, trusts = np.tile(STRENGTHS, len(offered)), offered.repeat(len(STRENGTHS))
    losses = [
        _held_out_losses(criterion, problem, rows, strengths, trusts)
        for rows in inner_folds(problem.labels, rng)
    ]
    penalty, pair = smallest_near_best(np.sum(losses, axis=0))
    return Settings(float(strengths[pair]), float(trusts[pair]), float(PENALTIES[penalty]))


def smallest_near_best(losses: np.ndarray) -> tuple[int, int]:
    """Choose a row and a column of losses laid out as rising penalties x ways to shrink."""
    chosen = np.flatnonzero(losses.min(axis=1) <= losses.min() * (1 + TOLERANCE))[-1]
    return int(chosen), int(losses[chosen].argmin())


def inner_folds(labels: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield which rows each fold holds out: fewer folds of a large table, more of a small one."""
    n_rows = len(labels)
    n_deals, n_folds = min(MOST_DEALS, math.ceil(STEADY_ROWS / n_rows)), N_FOLDS
    if n_rows < TINY_ROWS:
        n_deals, n_folds = 1, TINY_FOLDS
    for _ in range(n_deals):
        folds = stratified_folds(labels, n_folds, rng)
        for fold in range(min(n_folds, math.ceil(n_folds * ENOUGH_HELD_OUT_ROWS / n_rows))):
            yield folds == fold


def _held_out_losses(
    criterion: Any,
    problem: Problem,
    held_out: np.ndarray,
    strengths: np.ndarray,
    trusts: np.ndarray,
) -> np.ndarray:
    """Return the summed log loss as penalties x strengths, all from one grown tree."""
    branches, nodes = grow(criterion, problem, np.flatnonzero(~held_out))
    rows = np.flatnonzero(held_out)
    stops = np.empty_like(rows)
    descend(branches, problem.records, rows, stops)
    passing = np.zeros(nodes.counts.shape)
    _count_passing(nodes.parent, stops, problem.labels[rows], passing)
    surprise = -np.log(guided_probabilities(nodes, strengths, trusts))
    # Each surviving node changes the loss of the rows that reach it from its parent's to its own.
    surprise[:, 1:] -= surprise[:, nodes.parent[1:]]
    changes = np.einsum("snc,nc->sn", surprise, passing)
    return np.einsum("pn,sn->ps", surviving_nodes(nodes, PENALTIES), changes)


@kernel
def _count_passing(
    parent: np.ndarray, stops: np.ndarray, labels: np.ndarray, passing: np.ndarray
) -> None:
    for position in range(len(stops)):
        passing[stops[position], labels[position]] += 1
    for node in range(len(parent) - 1, 0, -1):
        for label in range(passing.shape[1]):
            passing[parent[node], label] += passing[node, label]
