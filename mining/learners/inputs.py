"""Reading what scikit-learn's callers pass as X and y."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array, column_or_1d

from mining.learners.encoding import encode_labels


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
