"""Read the columns of a data frame as numbers or as categories."""

from typing import Any

import numpy as np
import pandas as pd

SAMPLE_ROWS = 2_000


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


def declared_values(column: Any) -> list[Any] | None:
    """Return a categorical column's values in their own order, whether or not any cell has them."""
    dtype = getattr(column, "dtype", None)
    return dtype.categories.tolist() if isinstance(dtype, pd.CategoricalDtype) else None


def distinct_values(column: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's position among the column's values (-1 if missing), and those values."""
    if isinstance(column, pd.Categorical):
        return _used_values(column.codes, np.asarray(column.categories))
    if len(column) > SAMPLE_ROWS and (objects := _shared_objects(column)) is not None:
        # Hashing text is slow, so hash addresses first and then one cell for each address.
        by_address, addresses = pd.factorize(_addresses(objects))
        examples = np.empty(len(addresses), np.intp)
        examples[by_address] = np.arange(len(objects))
        positions, values = pd.factorize(objects[examples])
        return positions.take(by_address), values
    positions, values = pd.factorize(column)
    return positions, np.asarray(values)


def _used_values(positions: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    used = np.zeros(len(values) + 1, np.bool_)  # the spare entry takes the missing cells
    for cells in positions[:SAMPLE_ROWS], positions:  # the first few usually hold every value
        used[cells] = True
        if used[:-1].all():
            return positions, values
    return np.append(used[:-1].cumsum() - 1, -1).take(positions), values[used[:-1]]


def _shared_objects(column: Any) -> np.ndarray | None:
    """Return the cells if they point to a few Python objects, as they do after `read_csv`."""
    if column.dtype.kind != "O" or getattr(column.dtype, "storage", None) == "pyarrow":
        return None
    objects = np.asarray(column, object)
    return objects if len(pd.unique(_addresses(objects[:SAMPLE_ROWS]))) < SAMPLE_ROWS / 2 else None


def _addresses(objects: np.ndarray) -> np.ndarray:
    return np.frombuffer(objects.tobytes(), np.intp)


def category_text(value: Any) -> str:
    # One missing cell turns a column of integers into floats, and 3.0 must still match "3".
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
