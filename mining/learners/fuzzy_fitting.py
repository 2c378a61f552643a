"""Fit a fuzzy C4.5 tree: band the numbers, grow on memberships, and prune on held-out cases."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from mining.learners.c45_choice import MIN_CASES
from mining.learners.c45_fitting import C45Fitter, breadth_first
from mining.learners.columns import holds_numbers, read_numbers
from mining.learners.conditions import Condition, bands_of
from mining.learners.criteria import information_gain
from mining.learners.encoding import CodedAttribute, encode_attribute
from mining.learners.fitting import TreeFitter
from mining.learners.folds import stratified_folds
from mining.learners.grower import grow
from mining.learners.memberships import membership_codes, place_ramps
from mining.learners.pruning import surviving_nodes
from mining.learners.routing import Branches, blended
from mining.learners.shrinkage import shrunk_probabilities
from mining.learners.tabulating import DUST
from mining.learners.tree import Tree
from mining.learners.tuning import N_FOLDS, smallest_near_best
from mining.learners.voting import class_shares
from mining.learners.workspace import Nodes

BRANCH_ROWS_PER_ROOT = 0.25  # a branch needs this times the square root of the training rows
PLAIN_SHRINKAGE = 10.0
STRENGTHS = np.array([0.0, 3, 10, 30, 100, 300, 1000, 3000])
PENALTIES = np.array([0.0, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2.5, 5, 20])
ENOUGH_HELD_OUT_ROWS, MOST_FOLDS = 600, 10


def encode_fuzzy(
    name: str, column: Any, labels: np.ndarray, n_classes: int, overlap: float
) -> CodedAttribute:
    """Code a number by its memberships, and anything else as the other learners do."""
    if holds_numbers(column):
        numbers = read_numbers(name, column)
        if ramps := place_ramps(numbers, labels, n_classes, overlap):
            codes = membership_codes(numbers, ramps)
            return CodedAttribute(name, codes, bands_of(name, ramps), ramps=ramps)
    return encode_attribute(name, column)


class FuzzyFitter(C45Fitter):
    """Coded training data for fuzzy C4.5."""

    _in_order = TreeFitter._in_order

    def __init__(
        self,
        attributes: list[CodedAttribute],
        classes: np.ndarray,
        labels: np.ndarray,
        weights: dict[str, float],
    ) -> None:
        super().__init__(attributes, classes, labels, classes.tolist())
        self.favour(weights)
        # C4.5's tolerances are in bits, so the scale of the weights must not matter.
        self.problem.weights[:] /= self.problem.weights.max(initial=0) or 1
        self.problem.in_mean[self.problem.weights == 0] = False
        least_rows = max(MIN_CASES, int(BRANCH_ROWS_PER_ROOT * math.sqrt(len(labels))))
        self.problem = self.problem._replace(least_rows=least_rows)

    def tune(self, shrinkage: float | None, rng: np.random.Generator) -> tuple[float, float]:
        """Return the shrinkage, unless it is given, and the penalty that held-out cases favour."""
        labels = self.problem.labels
        strengths = STRENGTHS if shrinkage is None else np.array([shrinkage])
        if len(labels) < 2 * self.problem.least_rows:  # too few rows for any split
            return float(strengths[0]), 0.0
        folds = _held_out_fifths(labels, rng)
        losses = np.sum([self._held_out_losses(rows, strengths) for rows in folds], axis=0)
        penalty, strength = smallest_near_best(losses)
        return float(strengths[strength]), float(PENALTIES[penalty])

    def fit_fuzzy(self, shrinkage: float, penalty: float, **parts: Any) -> Tree:
        """Return the tree. A penalty of 0 prunes nothing. `parts` are passed on to `Tree`."""
        branches, nodes = self._grow(np.arange(len(self.problem.labels)))
        reached, parent = breadth_first(branches)
        stays = _surviving(nodes, np.array([penalty]))[0, reached]
        kept, parent = reached[stays], (stays.cumsum() - 1)[parent[stays]]
        parent[0] = -1
        counts = nodes.counts[kept]
        tested = [self.usable[index] for index in branches.attribute[nodes.parent[kept[1:]]]]
        return self._tree(
            parent=parent,
            conditions=list(map(_condition, tested, branches.low[kept[1:]].tolist())),
            counts=counts,
            probabilities=shrunk_probabilities(parent, counts, np.array([shrinkage]))[0],
            ramps={each.name: each.ramps for each in tested if each.ramps},
            **parts,
        )

    def _grow(self, rows: np.ndarray) -> tuple[Branches, Nodes]:
        """Grow a tree, and note each split's evidence and cost for pruning."""
        branches, nodes = grow(information_gain, self.problem, rows, divided=True)
        counts, above = nodes.counts[1:], nodes.parent[1:]
        shares = np.log(np.maximum(class_shares(nodes.parent, nodes.counts), DUST))
        np.add.at(nodes.evidence, above, (counts * (shares[1:] - shares[above])).sum(axis=1))
        n_branches = np.bincount(above, counts.sum(axis=1) >= 1, len(nodes.parent))
        freedom = (n_branches - 1) * np.maximum((nodes.counts >= 1).sum(axis=1) - 1, 1)
        search = self.problem.search_weight * math.log(len(self.usable) or 1)
        nodes.cost[:] = np.where(n_branches > 0, freedom + search, 0)
        return branches, nodes

    def _held_out_losses(self, held_out: np.ndarray, strengths: np.ndarray) -> np.ndarray:
        """Return the summed log loss as penalties x strengths, all from one grown tree."""
        problem = self.problem
        branches, nodes = self._grow(np.flatnonzero(~held_out))
        probabilities = shrunk_probabilities(nodes.parent, nodes.counts, strengths)
        # What reaches a pruned node is answered by the last node above it that stays.
        stays = _surviving(nodes, PENALTIES)
        answering = np.where(stays, np.arange(len(nodes.parent)), nodes.parent)
        while not np.take_along_axis(stays, answering, axis=1).all():
            answering = np.take_along_axis(answering, answering, axis=1)
        sizes, losses = nodes.counts.sum(axis=1), np.zeros(len(PENALTIES) * len(strengths))
        for label in range(problem.n_classes):
            figures = probabilities[:, answering, label].T.reshape(len(sizes), -1)
            records = problem.records[held_out & (problem.labels == label)]
            losses -= np.log(blended(branches, problem.fuzzy, sizes, figures, records)).sum(axis=0)
        return losses.reshape(len(PENALTIES), -1)


def _held_out_fifths(labels: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield which rows to hold out, until there have been enough. A small table is dealt twice."""
    for turn in range(min(MOST_FOLDS, math.ceil(N_FOLDS * ENOUGH_HELD_OUT_ROWS / len(labels)))):
        if turn % N_FOLDS == 0:
            folds = stratified_folds(labels, N_FOLDS, rng)
        yield folds == turn % N_FOLDS


def _surviving(nodes: Nodes, penalties: np.ndarray) -> np.ndarray:
    """Return which nodes stay, as penalties x nodes. A branch of less than one case never does."""
    return surviving_nodes(nodes, penalties) & (nodes.counts.sum(axis=1) >= 1 - DUST)


def _condition(attribute: CodedAttribute, code: int) -> Condition:
    value = attribute.values[code - 1]
    return value if attribute.ramps else Condition(attribute.name, (value,))
