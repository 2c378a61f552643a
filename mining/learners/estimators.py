"""The learners as scikit-learn estimators."""

from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mining.learners.columns import named_columns
from mining.learners.criteria import correlation_score
from mining.learners.encoding import encode_attribute
from mining.learners.fitting import TreeFitter
from mining.learners.inputs import as_frame, read_labels
from mining.learners.tuning import default_penalty, tune


class CorrelationID3(ClassifierMixin, BaseEstimator):
    """Correlation-coefficient simplified ID3, pruned, with shrunk probabilities.

    Columns of numbers split at thresholds, and all others are categories. Cells may be missing.

    shrinkage: how far small nodes are drawn towards their parents. None chooses it, and the
        pruning penalty, by cross-validation inside the training data.
    adjustments: attribute name to a coefficient from 0 to 1, which favours that attribute.
    random_state: seeds the inner folds.
    """

    def __init__(
        self,
        shrinkage: float | None = None,
        adjustments: dict[str, float] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.shrinkage = shrinkage
        self.adjustments = adjustments
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        frame = as_frame(X)
        columns = named_columns(frame)
        self._check_parameters(list(columns))
        self.classes_, labels = read_labels(y, len(frame))
        attributes = [encode_attribute(name, column) for name, column in columns.items()]
        weights = {name: 1.0 + alpha for name, alpha in (self.adjustments or {}).items()}
        fitter = TreeFitter(attributes, self.classes_, labels, weights)
        if self.shrinkage is None:
            rng = np.random.default_rng(self.random_state)
            self.shrinkage_, self.penalty_ = tune(correlation_score, fitter.problem, rng)
        else:
            self.shrinkage_, self.penalty_ = float(self.shrinkage), default_penalty(fitter.problem)
        self.tree_ = fitter.fit(correlation_score, self.shrinkage_, self.penalty_)
        self.n_features_in_ = len(columns)
        if isinstance(X, pd.DataFrame):
            self.feature_names_in_ = np.array(list(columns), object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def apply(self, X: Any) -> np.ndarray:
        """Return the node at which each row stops. Columns go by name if they have names."""
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            return self.tree_.apply(X)
        frame = as_frame(X)
        if frame.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return self.tree_.apply(frame.set_axis(self.tree_.attributes, axis="columns"))

    def predict_proba(self, X: Any) -> np.ndarray:
        stops = self.apply(X)
        return self.tree_.probabilities.take(stops, axis=0)

    def predict(self, X: Any) -> np.ndarray:
        stops = self.apply(X)
        return self.classes_[self.tree_.probabilities.argmax(axis=1)].take(stops)

    def get_n_leaves(self) -> int:
        check_is_fitted(self)
        return self.tree_.n_leaves

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _check_parameters(self, names: list[str]) -> None:
        if self.shrinkage is not None and not _within(self.shrinkage, 0, np.inf):
            raise ValueError(f"shrinkage must be None or at least 0, not {self.shrinkage!r}.")
        for name, alpha in (self.adjustments or {}).items():
            if name not in names:
                raise ValueError(f"There is an adjustment for {name!r}, but no such column.")
            if not _within(alpha, 0, 1):
                raise ValueError(f"The adjustment for {name!r} must be 0 to 1, not {alpha!r}.")


def _within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= float(value) <= high
