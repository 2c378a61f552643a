"""Small operations on sparse matrices, in single precision."""

import numpy as np
from scipy.sparse import csr_array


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


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """Where the largest values are, in order of position. Ties go to the earliest."""
    if count >= len(values):
        return np.arange(len(values))
    least = np.partition(values, -count)[-count]
    above = np.flatnonzero(values > least)
    return np.sort(np.concatenate([above, np.flatnonzero(values == least)[: count - len(above)]]))


def keep_largest(matrix: csr_array, count: int) -> csr_array:
    """Only the largest entries of each row."""
    sizes = np.diff(matrix.indptr)
    kept = np.repeat(sizes <= count, sizes)
    for row in np.flatnonzero(sizes > count):
        start, end = matrix.indptr[row : row + 2]
        kept[start + np.argpartition(matrix.data[start:end], -count)[-count:]] = True
    starts = np.concatenate([[0], np.minimum(sizes, count).cumsum()]).astype(matrix.indptr.dtype)
    return csr_array((matrix.data[kept], matrix.indices[kept], starts), shape=matrix.shape)


def dense_product(left: csr_array, right: csr_array, presence_only: bool = False) -> np.ndarray:
    """`left @ right`, several times faster than SciPy's where the result is not very sparse."""
    picked = right[left.indices]
    weights = np.repeat(left.data, np.diff(picked.indptr))
    if not presence_only:
        weights *= picked.data
    # The picked rows are joined end to end, and making them dense adds up repeated columns.
    parts = (weights, picked.indices, picked.indptr[left.indptr])
    return csr_array(parts, shape=(left.shape[0], right.shape[1])).toarray()
