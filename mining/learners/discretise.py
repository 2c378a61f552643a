"""Cut numbers into bins, and choose thresholds that people can read."""

import sys
from decimal import Decimal

import numpy as np

from mining.learners.compiling import kernel
from mining.learners.routing import CODE, MISSING

N_QUANTILES = 255
COMMON_SHARE = 0.02
LARGEST = sys.float_info.max


def bin_ranges(
    numbers: np.ndarray, n_quantiles: int = N_QUANTILES
) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest and the highest value in each bin. Few distinct values get a bin each."""
    ordered = np.sort(numbers)
    # Infinities count as the largest floats, so that every threshold is finite.
    ordered = ordered[: ordered.searchsorted(np.nan)].clip(-LARGEST, LARGEST)
    if not len(ordered):
        return ordered, ordered
    starts = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    if len(starts) >= n_quantiles:
        starts = _fewer_starts(ordered, starts, n_quantiles)
    return ordered[np.concatenate(([0], starts))], ordered[np.concatenate((starts - 1, [-1]))]


def _fewer_starts(ordered: np.ndarray, starts: np.ndarray, n_quantiles: int) -> np.ndarray:
    """Give each common value, such as zero awards, its own bin, and cut the rest at quantiles."""
    bounds = np.concatenate(([0], starts, [len(ordered)]))
    repeats = np.diff(bounds)
    common = repeats >= COMMON_SHARE * len(ordered)
    if common.all():
        return starts
    edges = _round_quantiles(ordered[np.repeat(~common, repeats)], n_quantiles)
    cuts = (ordered.searchsorted(edges, side="right"), bounds[:-1][common], bounds[1:][common])
    starts = np.unique(np.concatenate(cuts))
    return starts[(starts > 0) & (starts < len(ordered))]


def _round_quantiles(ordered: np.ndarray, n_quantiles: int) -> np.ndarray:
    """Return the roundest number from each quantile up to the next, to keep thresholds short."""
    quantiles = ordered[np.linspace(0, len(ordered) - 1, n_quantiles).astype(np.intp)]
    low, high = quantiles[:-1], quantiles[1:]
    edges = low
    with np.errstate(all="ignore"):  # an empty or overflowing gap gives NaN, and keeps its quantile
        finest = np.floor(np.log10(high - low))
        for exponent in (finest, finest + 1):
            scale = 10.0**-exponent
            rounded = np.ceil(low * scale) / scale
            edges = np.where((low <= rounded) & (rounded < high), rounded, edges)
    return edges


def bin_codes(numbers: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Return one more than the number of edges below each number, or the code for missing."""
    codes = np.zeros(len(numbers), CODE)
    # pandas hands out read-only arrays, and numba would compile again for writable ones.
    numbers = numbers.view()
    numbers.flags.writeable = False
    n_bits = len(edges).bit_length()
    padded = np.concatenate((edges, np.full(2**n_bits - len(edges), np.inf)))
    _search(numbers, padded, n_bits, codes)
    return codes


@kernel
def _search(numbers: np.ndarray, edges: np.ndarray, n_bits: int, codes: np.ndarray) -> None:
    # Settling one bit of every code at a time leaves no branch to mispredict, so this is several
    # times quicker than np.searchsorted.
    for bit in range(n_bits - 1, -1, -1):
        for row in range(len(numbers)):
            codes[row] |= (edges[np.uint64(codes[row] + (1 << bit) - 1)] < numbers[row]) << bit
    for row in range(len(numbers)):
        codes[row] = MISSING if np.isnan(numbers[row]) else codes[row] + 1


def round_threshold(low: float, high: float) -> float:
    """Return the roundest number between two values, the one nearest their middle if several.

    It has no more decimals than they have. Where none fits it is `low`: "up to 3", not "up to 3.5".
    """
    if high == LARGEST:  # stands for infinity, which has no middle
        return low if low > -LARGEST else 0.0
    if low == -LARGEST:
        low = max(high - max(abs(high), 1), low)
    if low < 0 < high:
        return 0.0
    decimals = max(_decimals(low), _decimals(high))
    coarsest = -Decimal(max(abs(low), abs(high))).adjusted()
    middle = Decimal(low / 2 + high / 2)
    for digits in range(coarsest, decimals + 1):
        candidate = float(Decimal(round(middle.scaleb(digits))).scaleb(-digits))
        if low < candidate < high:
            return candidate
    return low + 0.0  # never -0.0


def _decimals(number: float) -> int:
    return 0 if number.is_integer() else -int(Decimal(repr(number)).as_tuple().exponent)
