"""Read the columns of a data frame as numbers or as categories."""

from typing import Any

import numpy as np
import pandas as pd


def named_columns(frame: pd.DataFrame) -> dict[str, Any]:
    """Return each column's array under its name as text."""
    columns = {str(name): column.array for name, column in frame.items()}
    if len(columns) < frame.shape[1]:
        names = [str(name) for name in frame.columns]
        repeated = sorted({name for name in names if names.count(name) > 1})
        raise ValueError(f"Column names must differ. Repeated: {', '.join(repeated)}.")
    return columns


def require_columns(columns: dict[str, Any], names: list[str]) -> None:
    if absent := [name for name in names if name not in columns]:
        raise ValueError(f"The model needs columns that are absent: {', '.join(absent)}.")


def holds_numbers(column: Any) -> bool:
    return column.dtype.kind in "iuf"


def read_numbers(name: str, column: Any) -> np.ndarray:
    """Return the column as floats, with NaN for missing cells."""
    try:
        numbers = column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {name!r} must hold numbers: {error}.") from error
    return np.ascontiguousarray(numbers)


def read_categories(column: Any) -> tuple[np.ndarray, list[str]]:
    """Return each cell's position in a list of texts (-1 if missing), and that list."""
    positions, values = distinct_values(column)
    return positions, [category_text(value) for value in values.tolist()]


def distinct_values(column: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's position among the column's values (-1 if missing), and those values."""
    positions, values = pd.factorize(column)
    return positions, np.asarray(values)


def category_text(value: Any) -> str:
    # One missing cell turns a column of integers into floats, and 3.0 must still match "3".
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
