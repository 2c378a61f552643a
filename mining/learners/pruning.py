"""Find the splits of a grown tree that matter."""

import math

import numpy as np

from mining.learners.compiling import kernel
from mining.learners.workspace import Nodes


def search_weight(n_rows: int) -> float:
    """Return how much the search adds to a split's cost. Large tables offer more lucky splits."""
    return 0.5 + 1.2 * max(0.0, math.log10(n_rows / 1000))


def surviving_nodes(nodes: Nodes, penalties: np.ndarray) -> np.ndarray:
    """Return whether each node survives pruning, as penalties x nodes.

    A split stays if, with the splits that stay below it, it gains more than the penalty times
    their cost. So a weak split is kept when it opens the way to a strong one.
    """
    surplus = nodes.evidence - penalties[:, None] * nodes.cost
    survives = np.ones(surplus.shape, np.bool_)
    _prune(nodes.parent, surplus, survives)
    return survives


@kernel
def _prune(parent: np.ndarray, surplus: np.ndarray, survives: np.ndarray) -> None:
    for index in range(len(surplus)):
        for node in range(len(parent) - 1, 0, -1):
            if surplus[index, node] > 0:
                surplus[index, parent[node]] += surplus[index, node]
        for node in range(1, len(parent)):
            survives[index, node] = (
                survives[index, parent[node]] and surplus[index, parent[node]] > 0
            )
