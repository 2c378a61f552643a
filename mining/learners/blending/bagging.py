"""The ensemble's bagged trees: a scikit-learn forest, whose leaves hold log probabilities."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from mining.learners.blending.grove_building import Fork, GroveBuilder, Leaf
from mining.learners.blending.member import Member
from mining.learners.blending.problem import BlendProblem
from mining.learners.blending.weights import calibration

N_TREES = 100
MAX_VALUES = 120_000  # bounds the stored size
MIN_LEAVES = 32
MAX_SAMPLE_ROWS = 6_000
PRIOR_ROWS = 1.0


def fit_bagged(problem: BlendProblem) -> Member:
    """Grow a forest. A row's held-out score comes from the trees whose samples left it out."""
    forest = _forest(problem).fit(problem.tree_matrix, problem.labels)
    builder, matrix = GroveBuilder(problem), problem.tree_matrix[problem.held_out]
    totals, votes = np.zeros((len(matrix), problem.n_classes)), np.zeros((len(matrix), 1))
    for tree, sample in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        departures = _departures(tree.tree_, problem.prior)
        builder.add_tree(0, partial(_read_node, tree.tree_, departures))
        unseen = np.bincount(sample, minlength=len(problem.labels))[problem.held_out] == 0
        totals[unseen] += departures[tree.apply(matrix[unseen], check_input=False)]
        votes[unseen] += 1
    held_out = totals / np.maximum(votes, 1)
    # A mean of logarithms is too sure of the commonest class until it is calibrated.
    scale, shift = calibration(held_out, problem.prior, problem.labels[problem.held_out])
    start = problem.prior + shift
    grove = builder.build().scaled(scale / N_TREES) if scale else None
    return Member("bagged", start + scale * held_out, start, grove=grove)


def _forest(problem: BlendProblem) -> Any:
    return RandomForestClassifier(
        n_estimators=N_TREES,
        criterion="entropy",
        max_features=0.33,
        min_samples_leaf=2,
        max_leaf_nodes=max(MAX_VALUES // (2 * N_TREES * problem.n_classes), MIN_LEAVES),
        max_samples=min(len(problem.labels), MAX_SAMPLE_ROWS),
        random_state=problem.seed,
    )


def _departures(tree: Any, prior: np.ndarray) -> np.ndarray:
    """Return each node's log probabilities, smoothed towards the prior, less the prior."""
    counts = tree.value[:, 0] * tree.weighted_n_node_samples[:, None]
    logs = np.log(counts + PRIOR_ROWS * np.exp(prior)) - prior
    return logs - logs.mean(axis=1, keepdims=True)


def _read_node(tree: Any, values: np.ndarray, node: int) -> Leaf | Fork:
    left, right = tree.children_left[node], tree.children_right[node]
    if left == right:
        return Leaf(values[node], tree.weighted_n_node_samples[node])
    return Fork(
        tree.feature[node], tree.threshold[node], tree.missing_go_to_left[node], left, right
    )
