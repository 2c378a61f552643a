"""Copy the trees of other libraries into a grove."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mining.learners.blending.codebook import NO_VALUE
from mining.learners.blending.grove import LEAF, Grove
from mining.learners.blending.problem import BlendProblem


class Leaf(NamedTuple):
    value: Any  # one score, or one for each class
    rows: float


class Fork(NamedTuple):
    """Rows go left if their cell in this column of the tree matrix is at most the threshold."""

    column: int
    threshold: float
    missing_left: bool
    left: Any
    right: Any


class GroveBuilder:
    def __init__(self, problem: BlendProblem) -> None:
        self.problem = problem
        self.trees: list[tuple[int, int]] = []
        self.nodes: list[tuple[int, int, int, int]] = []
        self.values: list[Any] = []

    def add_tree(self, root: Any, read: Callable[[Any], Leaf | Fork], first_class: int = 0) -> None:
        """`read` describes one node of the other library's tree."""
        self.trees.append((len(self.nodes), first_class))
        self._add_node(root, read)

    def build(self) -> Grove:
        arrays = [
            np.array(each, np.int32)
            for t in (self.trees, self.nodes)
            for each in zip(*t, strict=True)
        ]
        values = np.array(self.values, np.float64).reshape(len(self.nodes), -1)
        return Grove._make([*arrays, values])

    def _add_node(self, source: Any, read: Callable[[Any], Leaf | Fork]) -> float:
        """Add a node and those below it, and return its number of rows."""
        node, position = read(source), len(self.nodes)
        self.nodes.append((LEAF, 0, 0, 0))
        if isinstance(node, Leaf):
            self.values.append(node.value)
            return max(node.rows, 1)
        self.values.append(None)
        attribute, code = self.problem.tree_columns[node.column]
        if code is None:
            low = NO_VALUE if node.missing_left else NO_VALUE + 1
            high = int(
                min(max(node.threshold, NO_VALUE), self.problem.codebooks[attribute].n_codes)
            )
            passing, failing = node.left, node.right
        else:
            low, high, passing, failing = code, code, node.right, node.left
        passed = self._add_node(passing, read)
        other = len(self.nodes)
        failed = self._add_node(failing, read)
        self.nodes[position] = (attribute, low, high, other - position)
        total = passed * self.values[position + 1] + failed * self.values[other]
        self.values[position] = total / (passed + failed)
        return passed + failed
