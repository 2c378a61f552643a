"""The ensemble as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from mining.learners.blending.fitting import fit_blend
from mining.learners.inputs import TableClassifier


class Ensemble(TableClassifier):
    """A logistic model, boosted trees and bagged trees, weighed inside the training data.

    Columns of numbers are numbers, and all others are categories. Cells may be missing.

    random_state: seeds the inner folds and the trees.
    """

    def __init__(self, random_state: Any = 0) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        frame, labels = self._read_training(X, y)
        seed = int(np.random.default_rng(self.random_state).integers(2**30))
        # On matrices this small, threads cost time and change the last digits.
        with threadpool_limits(1):
            self.blend_ = fit_blend(frame, self.classes_.tolist(), labels, seed)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.blend_.predict_proba(self._read_rows(X, self.blend_.attributes))

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def get_n_leaves(self) -> int:
        """Return the number of leaves in all the trees together."""
        check_is_fitted(self)
        return self.blend_.n_leaves
