"""Class probabilities for each node, by hierarchical shrinkage."""

import numpy as np

from mining.learners.compiling import kernel
from mining.learners.voting import class_shares
from mining.learners.workspace import Nodes

LOWEST_PROBABILITY = 0.001
FLOOR_ROWS = 1.0


def guided_probabilities(nodes: Nodes, strengths: np.ndarray, trusts: np.ndarray) -> np.ndarray:
    """Shrink each step towards a share of the guide's, for each pair of a strength and a trust."""
    forecasts = nodes.guide_parts / np.maximum(nodes.guide_parts.sum(axis=1, keepdims=True), 1)
    leads = trusts[:, None, None] * forecasts
    return shrunk_probabilities(nodes.parent, nodes.counts, strengths, leads)


def shrunk_probabilities(
    parent: np.ndarray, counts: np.ndarray, strengths: np.ndarray, leads: np.ndarray | None = None
) -> np.ndarray:
    """Return probabilities as strengths x nodes x classes. Parents must precede their children.

    Each node's step from its parent is shrunk towards nothing, or else towards the step in `leads`,
    which has the shape of the result.
    """
    sizes = counts.sum(axis=1)
    shares = class_shares(parent, counts)
    probabilities = np.empty((len(strengths), *counts.shape))
    leads = np.zeros_like(probabilities) if leads is None else leads
    _accumulate(parent, shares, sizes, strengths, leads, probabilities)
    # A small node cannot rule a class out, however pure it is.
    floor = shares[0] * (FLOOR_ROWS / (sizes[:, None] + FLOOR_ROWS))
    np.maximum(probabilities, np.maximum(floor, LOWEST_PROBABILITY), out=probabilities)
    return probabilities / probabilities.sum(axis=2, keepdims=True)


@kernel
def _accumulate(
    parent: np.ndarray,
    shares: np.ndarray,
    sizes: np.ndarray,
    strengths: np.ndarray,
    leads: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    for index in range(len(strengths)):
        for label in range(shares.shape[1]):
            probabilities[index, 0, label] = shares[0, label]
            for node in range(1, len(parent)):
                above = parent[node]
                step = shares[node, label] - shares[above, label]
                led = leads[index, node, label] - leads[index, above, label]
                step = led + (step - led) / (1 + strengths[index] / sizes[above])
                probabilities[index, node, label] = probabilities[index, above, label] + step
