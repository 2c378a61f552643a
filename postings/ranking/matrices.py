"""Small operations on sparse matrices, in single precision."""

import numpy as np
from scipy.sparse import csr_array

CELLS_AT_ONCE = 250_000  # so that a batch stays in the processor's cache


def with_values(matrix: csr_array, values: np.ndarray) -> csr_array:
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def presence(matrix: csr_array) -> csr_array:
    return with_values(matrix, np.ones(matrix.nnz, np.float32))


def scale_rows(matrix: csr_array, factors: np.ndarray) -> csr_array:
    repeated = np.repeat(factors.astype(np.float32), np.diff(matrix.indptr))
    return with_values(matrix, matrix.data * repeated)


def scale_columns(matrix: csr_array, factors: np.ndarray) -> csr_array:
    return with_values(matrix, matrix.data * factors.astype(np.float32)[matrix.indices])


def inverse(values: np.ndarray) -> np.ndarray:
    """One over each value, and 0 for 0."""
    return np.divide(1, values, out=np.zeros(values.shape, np.float32), where=values > 0)


def shares(matrix: csr_array) -> csr_array:
    """Rows that sum to 1."""
    return scale_rows(matrix, inverse(matrix.sum(axis=1)))


def unit_rows(matrix: csr_array) -> csr_array:
    return scale_rows(matrix, inverse(np.sqrt(with_values(matrix, matrix.data**2).sum(axis=1))))


def entries(matrix: csr_array, row: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of one row."""
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[span], matrix.data[span]


def from_rows(columns: list[np.ndarray], values: list[np.ndarray], width: int) -> csr_array:
    starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    parts = (np.concatenate(values), np.concatenate(columns, dtype=np.int32), starts)
    return csr_array(parts, shape=(len(columns), width))


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """Where the largest positive values are, in order of position. Ties go to the earliest."""
    # The largest of a sample are a floor, which spares nearly all of the sorting.
    sample = values[::16]
    floor = np.sort(sample)[-count] if len(sample) >= count else 0
    places = np.flatnonzero(values >= floor if floor > 0 else values > 0)
    if len(places) <= count:
        return places
    values = values[places]
    least = np.sort(values)[-count]
    kept = values > least
    kept[np.flatnonzero(values == least)[: count - kept.sum()]] = True
    return places[kept]


def keep_largest(matrix: csr_array, count: int) -> csr_array:
    """Only the largest entries of each row."""
    sizes = np.diff(matrix.indptr)
    kept = np.repeat(sizes <= count, sizes)
    for row in np.flatnonzero(sizes > count):
        start, end = matrix.indptr[row : row + 2]
        kept[start + np.argpartition(matrix.data[start:end], -count)[-count:]] = True
    starts = np.concatenate([[0], np.minimum(sizes, count).cumsum()]).astype(matrix.indptr.dtype)
    return csr_array((matrix.data[kept], matrix.indices[kept], starts), shape=matrix.shape)


def dense_product(left: csr_array, right: csr_array) -> np.ndarray:
    """`left @ right`, a few times faster than SciPy's where the result is not very sparse."""
    product = np.empty((left.shape[0], right.shape[1]), np.float32)
    step = max(1, CELLS_AT_ONCE // max(right.shape[1], 1))
    for start in range(0, left.shape[0], step):
        starts = left.indptr[start : start + step + 1]
        picked = right[left.indices[starts[0] : starts[-1]]]
        weights = np.repeat(left.data[starts[0] : starts[-1]], np.diff(picked.indptr))
        weights *= picked.data
        # The picked rows are joined end to end, and making them dense adds up repeated columns.
        parts = (weights, picked.indices, picked.indptr[starts - starts[0]])
        batch = product[start : start + step]
        csr_array(parts, shape=batch.shape).toarray(out=batch)
    return product
