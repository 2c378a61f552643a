"""Send coded rows down every tree of a grove."""

import numpy as np

from mining.learners.blending.grove import LEAF, Grove
from mining.learners.compiling import kernel


@kernel
def add_scores(grove: Grove, codes: np.ndarray, scores: np.ndarray) -> None:
    """Add each row's leaf values, less the roots', to `scores`: rows x classes."""
    roots, first_class, attribute, low, high, skip, values = grove
    for tree in range(len(roots)):
        root, first = roots[tree], first_class[tree]
        for row in range(len(codes)):
            node = root
            while attribute[node] != LEAF:
                code = codes[row, attribute[node]]
                node += 1 if (low[node] <= code) & (code <= high[node]) else skip[node]
            for label in range(values.shape[1]):
                scores[row, first + label] += values[node, label] - values[root, label]


@kernel
def add_credits(grove: Grove, codes: np.ndarray, credits: np.ndarray) -> None:
    """Credit each step's change of value to the attribute tested: rows x attributes x classes."""
    roots, first_class, attribute, low, high, skip, values = grove
    for tree in range(len(roots)):
        first = first_class[tree]
        for row in range(len(codes)):
            node = roots[tree]
            while attribute[node] != LEAF:
                tested = attribute[node]
                code = codes[row, tested]
                child = node + (1 if (low[node] <= code) & (code <= high[node]) else skip[node])
                for label in range(values.shape[1]):
                    credits[row, tested, first + label] += (
                        values[child, label] - values[node, label]
                    )
                node = child
