"""Split criteria: each scores one contingency table, and higher is better.

`table[v, c]` counts the rows of class `c` with value `v`, and `sizes[v]` is that line's total. Only
the first `m` lines count, and none of them is empty. A criterion is a compiled callback, so the
grower is compiled once for all of them.
"""

import math

import numpy as np
from numba import cfunc, types

from mining.learners.compiling import OPTIONS, kernel

CRITERION = types.float64(types.float64[:, ::1], types.float64[::1], types.int64)
WEIGHTED_LOGS = np.array([count * math.log(count or 1) for count in range(4096)])


@kernel
def gain_and_correlation(table: np.ndarray, sizes: np.ndarray, m: int) -> tuple[float, float]:
    """Return the simplified gain, and Cramér's V with the small-sample correction."""
    n = k = purity_before = purity_after = association = 0.0
    for label in range(table.shape[1]):
        total = squares = 0.0
        for value in range(m):
            total += table[value, label]
            squares += table[value, label] ** 2 / sizes[value]
        if total > 0:
            n += total
            k += 1
            purity_before += total * total
            purity_after += squares
            association += squares / total
    gain = (purity_after - purity_before / n) / (n * math.log(2))
    fewer = min(float(m), k)
    phi_squared = association - 1 - (m - 1) * (k - 1) / (n - 1)
    freedom = fewer - 1 - (fewer - 1) ** 2 / (n - 1)
    if phi_squared > 0 and freedom > 0:
        return gain, math.sqrt(phi_squared / freedom)
    return gain, 0.0


@cfunc(CRITERION, **OPTIONS)
def correlation_score(table: np.ndarray, sizes: np.ndarray, m: int) -> float:
    """Score a split as correlation-coefficient simplified ID3 does."""
    gain, correlation = gain_and_correlation(table, sizes, m)
    return correlation * gain / m


@cfunc(CRITERION, **OPTIONS)
def correlation(table: np.ndarray, sizes: np.ndarray, m: int) -> float:
    return gain_and_correlation(table, sizes, m)[1]


@kernel
def _weighted_log(count: float) -> float:
    if 0 <= count < len(WEIGHTED_LOGS) and count == int(count):  # many are small and whole
        return WEIGHTED_LOGS[int(count)]
    return count * math.log(count) if count > 1e-9 else 0.0  # sums of fractions leave dust


@kernel
def _gain_in_bits(table: np.ndarray, sizes: np.ndarray, m: int) -> float:
    n = saved = 0.0
    for value in range(m):
        n += sizes[value]
        saved -= _weighted_log(sizes[value])
    for label in range(table.shape[1]):
        total = 0.0
        for value in range(m):
            total += table[value, label]
            saved += _weighted_log(table[value, label])
        saved -= _weighted_log(total)
    return (saved + _weighted_log(n)) / (n * math.log(2))


@cfunc(CRITERION, **OPTIONS)
def information_gain(table: np.ndarray, sizes: np.ndarray, m: int) -> float:
    return _gain_in_bits(table, sizes, m)


@cfunc(CRITERION, **OPTIONS)
def gain_per_value(table: np.ndarray, sizes: np.ndarray, m: int) -> float:
    """Correct information gain for its bias towards attributes with many values."""
    return _gain_in_bits(table, sizes, m) / m
