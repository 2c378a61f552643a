"""Stratified folds that accept classes of any size."""

import numpy as np


def stratified_folds(labels: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """Return each row's fold: the rows are shuffled, grouped by class and dealt out in turn."""
    shuffled = rng.permutation(len(labels))
    grouped = shuffled[np.argsort(labels[shuffled], kind="stable")]
    folds = np.empty(len(labels), np.int64)
    folds[grouped] = np.arange(len(labels)) % n_folds
    return folds
