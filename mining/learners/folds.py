"""Stratified folds that accept classes of any size."""

from typing import NamedTuple

import numpy as np


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def stratified_folds(labels: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """Return each row's fold: the rows are shuffled, grouped by class and dealt out in turn."""
    shuffled = rng.permutation(len(labels))
    grouped = shuffled[np.argsort(labels[shuffled], kind="stable")]
    folds = np.empty(len(labels), np.int64)
    folds[grouped] = np.arange(len(labels)) % n_folds
    return folds


def splits_of(folds: np.ndarray) -> list[Split]:
    """Hold out each fold in turn."""
    return [
        Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold))
        for fold in range(folds.max() + 1)
    ]
