"""A radial basis function network: Gaussian units at k-means centres, and a linear output."""

import warnings
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

UNITS = 500
# Texts are nearly at right angles to each other, so a narrow unit would answer to twins alone.
GAMMA = 0.5
PENALTY = 0.01
BATCH = 10_000


def cluster(vectors: csr_array, count: int) -> KMeans:
    with warnings.catch_warnings():
        # Identical postings leave fewer clusters than were asked for, which does no harm.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return KMeans(count, init="random", n_init=1, max_iter=10, random_state=0).fit(vectors)


class RadialBasisNetwork:
    """Takes rows of unit length, and labels that count from 0."""

    def fit(self, vectors: csr_array, labels: np.ndarray) -> Self:
        self.classes_, sizes = np.unique(labels, return_counts=True)
        # Each class gets its share of the units, with two rows or more to a unit.
        units = np.ceil(sizes * min(0.5, UNITS / len(labels))).astype(int)
        centres = [
            cluster(vectors[labels == label], count).cluster_centers_
            for label, count in zip(self.classes_, units, strict=True)
        ]
        self.centres_ = np.ascontiguousarray(normalize(np.vstack(centres)).T)
        targets = (labels[:, None] == self.classes_).astype(float)
        self.output_ = Ridge(PENALTY).fit(self._activations(vectors).astype(float), targets)
        return self

    def _activations(self, vectors: csr_array) -> np.ndarray:
        squared_distances = 2 - 2 * (vectors @ self.centres_)
        return np.exp(-GAMMA * squared_distances)

    def classify(self, vectors: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """The class of each row, and its output, which is near 1 when the network is sure."""
        classes, confidence = [], []
        for start in range(0, vectors.shape[0], BATCH):
            hidden = self._activations(vectors[start : start + BATCH])
            outputs = self.output_.predict(hidden).reshape(len(hidden), -1)
            classes.append(self.classes_[outputs.argmax(axis=1)])
            confidence.append(outputs.max(axis=1))
        return np.concatenate(classes), np.concatenate(confidence)
