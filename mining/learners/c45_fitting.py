"""Fit a tree as Quinlan's C4.5, release 8, does with J48's default settings."""

from typing import Any

import numpy as np

from mining.learners.c45_choice import MIN_CASES
from mining.learners.c45_pruning import prune_by_errors
from mining.learners.criteria import information_gain
from mining.learners.encoding import CodedAttribute
from mining.learners.fitting import TreeFitter
from mining.learners.grower import grow
from mining.learners.routing import Branches
from mining.learners.shrinkage import shrunk_probabilities
from mining.learners.tree import Tree
from mining.learners.voting import class_shares, led_by_majority
from mining.learners.workspace import Nodes

MANY_VALUES = 0.3  # for each training row


class C45Fitter(TreeFitter):
    """Coded training data for C4.5. `declared` lists the possible classes, and settles ties."""

    def __init__(
        self,
        attributes: list[CodedAttribute],
        classes: np.ndarray,
        labels: np.ndarray,
        declared: list[Any],
    ) -> None:
        super().__init__(attributes, classes, labels)
        position = {value: place for place, value in enumerate(classes.tolist())}
        self.tie_order = [position[value] for value in declared if value in position]
        self.problem = self.problem._replace(
            least_rows=MIN_CASES, n_classes=len(declared), guided=False
        )
        # An attribute that nearly names the rows would raise the average gain out of others' reach.
        many = {
            each.name
            for each in attributes
            if each.lowest is None
            and not each.ramps
            and len(each.values) >= MANY_VALUES * len(labels)
        }
        if len(many) < len(attributes):
            self.problem.in_mean[:] = [name not in many for name in self.names]

    def fit_c45(self, shrinkage: float) -> Tree:
        rows = np.arange(len(self.problem.labels))
        branches, nodes = grow(information_gain, self.problem, rows, divided=True)
        self._centre_thresholds(branches, nodes)
        prune_by_errors(branches, nodes, self.problem.records)
        kept, parent = breadth_first(branches)
        counts = nodes.counts[kept, : len(self.classes)]
        smoothed = shrunk_probabilities(parent, counts, np.array([shrinkage]))[0]
        splits = kept[branches.n_children[kept] > 0].tolist()
        return self._tree(
            parent=parent,
            conditions=[test for node in splits for test in self._tests(branches, nodes, node)],
            counts=counts,
            probabilities=led_by_majority(smoothed, class_shares(parent, counts), self.tie_order),
            tie_order=self.tie_order,
        )

    def _in_order(self, attributes: list[CodedAttribute]) -> list[CodedAttribute]:
        return attributes  # J48 gives a tie to the earlier column

    def _centre_thresholds(self, branches: Branches, nodes: Nodes) -> None:
        """Move each threshold to the greatest training value not above the middle of its gap."""
        for index, attribute in enumerate(self.usable):
            if attribute.lowest is None:
                continue
            splits = np.flatnonzero((branches.attribute == index) & (branches.n_children > 0))
            below, above = nodes.gap[splits].T
            low, high = attribute.values[below - 1] / 2, attribute.lowest[above - 1] / 2
            middle = low + high + 1e-9 * (high - low)  # a value at the middle survives rounding
            boundary = attribute.values.searchsorted(middle, "right").clip(below, above - 1)
            lower = branches.first_child[splits]
            branches.high[lower], branches.low[lower + 1] = boundary, boundary + 1

    def _threshold(
        self, attribute: CodedAttribute, branches: Branches, nodes: Nodes, node: int
    ) -> float:
        return float(attribute.values[branches.high[branches.first_child[node]] - 1]) + 0.0


def breadth_first(branches: Branches) -> tuple[np.ndarray, np.ndarray]:
    """Return the nodes that can be reached from the root, and each one's parent's place in them."""
    first_child, n_children = branches.first_child.tolist(), branches.n_children.tolist()
    reached, parent = [0], [-1]
    for place, node in enumerate(reached):
        reached.extend(range(first_child[node], first_child[node] + n_children[node]))
        parent.extend([place] * n_children[node])
    return np.array(reached), np.array(parent, np.int32)
