"""Reading what scikit-learn's callers pass as X and y."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, column_or_1d

from mining.learners.columns import named_columns
from mining.learners.encoding import encode_labels


class TableClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of tables whose columns hold numbers or categories, with missing cells."""

    def _read_training(self, X: Any, y: Any) -> tuple[pd.DataFrame, np.ndarray]:
        """Note the columns and the classes. Return a frame, and each row's position in those."""
        frame = as_frame(X)
        self._note_columns(X, list(named_columns(frame)))
        self.classes_, labels = read_labels(y, len(frame))
        return frame, labels

    def _note_columns(self, X: Any, names: list[str]) -> None:
        self.n_features_in_ = len(names)
        if isinstance(X, pd.DataFrame):
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _read_rows(self, X: Any, attributes: list[str]) -> pd.DataFrame:
        """Columns go by name if they had names in training too, and otherwise by position."""
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            return X
        frame = as_frame(X)
        if frame.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return frame.set_axis(attributes, axis="columns")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    # A list that mixes text and numbers would otherwise become all text.
    array = check_array(X, dtype=object if isinstance(X, list) else None, ensure_all_finite=False)
    return pd.DataFrame(array, copy=False).infer_objects().add_prefix("x")


def read_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    if isinstance(y, list):
        y = np.array(y, object)  # so that NaN among text is not read as the class "nan"
    if isinstance(y, pd.Series | pd.api.extensions.ExtensionArray):
        labels = pd.Series(y).array
    else:
        labels = column_or_1d(y, warn=True)
    if len(labels) != n_rows or not n_rows:
        raise ValueError(
            f"Fitting needs a label for each row: got {len(labels)} for {n_rows} rows."
        )
    classes, positions = encode_labels(labels)
    if classes.dtype.kind == "f" and not all(value.is_integer() for value in classes.tolist()):
        raise ValueError("Unknown label type: continuous. The labels must be classes.")
    return classes, positions
