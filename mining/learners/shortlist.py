"""Find the numbers of a wide table that add nothing to a few others.

Among hundreds, some fit a small node by luck, and the tree would ask about those.
"""

from collections.abc import Container

import numpy as np
from scipy.special import chdtri

from mining.learners.lines import Lines

WIDE = 50  # a table of up to this many numbers keeps them all
MOST_STEPS = 32
NOTHING_LEFT = 1e-6


def find_idle(attributes: Lines, weights: dict[str, float], repeats: Container[str]) -> set[str]:
    """Return the numbers that forward selection passes over. Categories are not judged."""
    if attributes.n_numbers <= WIDE or not len(attributes.classes):
        return set()
    names = attributes.names[: attributes.n_numbers]
    running = sorted(
        (i for i, name in enumerate(names) if name not in repeats and weights.get(name, 1)),
        key=names.__getitem__,
    )
    if not running:
        return set()
    favour = np.array([weights.get(names[i], 1.0) for i in running])
    straight = attributes.lines[running]
    lines = np.vstack([straight, _bent(straight, attributes.known[running])])
    chosen = _select(lines, attributes.classes, np.tile(favour / favour.mean(), 2))
    return set(names) - {names[running[line % len(running)]] for line in chosen}


def _bent(lines: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return lines that set the middle against both ends, for a number that is best in between."""
    bent = (lines**2 - 1 / known.sum(axis=1, keepdims=True)) * known
    return np.asarray(bent / np.maximum(np.linalg.norm(bent, axis=1, keepdims=True), NOTHING_LEFT))


def _select(lines: np.ndarray, classes: np.ndarray, favour: np.ndarray) -> list[int]:
    """Take the line that tells most beyond those taken, until luck would do as well."""
    n_rows, freedom = lines.shape[1], len(classes)
    by_luck = chdtri(freedom, 1 / len(lines))  # what the best line of pure noise would tell
    # What is left of each line, of the classes, and of their products, beside the lines taken.
    left, untold, products = np.ones(len(lines)), float(freedom), lines @ classes.T
    basis = np.empty((0, n_rows))
    chosen: list[int] = []
    for _ in range(MOST_STEPS):
        told = (products**2).sum(axis=1) / np.maximum(left, NOTHING_LEFT) * (left > NOTHING_LEFT)
        best = int((told * favour).round(9).argmax())
        is_lucky = told[best] * favour[best] * n_rows * freedom < by_luck * untold
        if told[best] < NOTHING_LEFT or (is_lucky and chosen):
            break
        new = lines[best] - basis @ lines[best] @ basis
        new /= np.linalg.norm(new)
        along = lines @ new
        left, untold = left - along**2, untold - told[best]
        products -= np.outer(along, classes @ new)
        basis = np.vstack([basis, new])
        chosen.append(best)
    return chosen
