"""Turn a number into overlapping bands: low, medium and high."""

import numpy as np

from mining.learners.conditions import Ramp, band_names
from mining.learners.discretise import LARGEST, bin_codes, bin_ranges, round_threshold
from mining.learners.routing import CODE, MISSING, SPILL_BITS, WHOLE

N_PLACES = 48  # the quantiles at which a band may end
EVENNESS = 8.0  # the rows, in each band, that a preference for equal bands is worth
ROUNDING = 0.1  # how far the end of a ramp may move to a round number, as a share of its length

_STEPS = (np.arange(WHOLE // 2) + 0.5) / (WHOLE // 2)
_BAND, _SPILL = np.divmod(np.arange(2 * WHOLE + 1), WHOLE)
_CODE_OF_BIN = np.array([MISSING, *((_BAND + 1 << SPILL_BITS) + _SPILL)], CODE)


def default_overlap(n_rows: int) -> float:
    """Return the share of rows on each ramp. It narrows with more rows as a kernel's width does."""
    return float(1.2 * n_rows**-0.2)


def place_ramps(
    numbers: np.ndarray, labels: np.ndarray, n_classes: int, overlap: float
) -> tuple[Ramp, ...]:
    """Return the ramps between a column's bands: one if it has two values, none if fewer."""
    lowest, highest = bin_ranges(numbers, N_PLACES)
    if len(lowest) < 2:
        return ()
    cells = bin_codes(numbers, highest[:-1]).astype(np.intp) * n_classes + labels
    table = np.bincount(cells, minlength=(len(lowest) + 1) * n_classes).reshape(-1, n_classes)
    table[MISSING] = 0
    below = table.cumsum(axis=0)  # the rows under each bin, then all of them
    places = _best_places(below)
    ranks = below.sum(axis=1) / below[-1].sum()

    # A ramp runs over ranks, so that a skewed column gets a lopsided one. Two meet at most.
    middle = ranks[places].mean()
    starts, ends = ranks[places] - overlap / 2, ranks[places] + overlap / 2
    starts[1:], ends[:-1] = starts[1:].clip(min=middle), ends[:-1].clip(max=middle)
    typical = [highest[0], *(lowest[1:-1] / 2 + highest[1:-1] / 2), lowest[-1]]
    bins = np.interp([starts, ends], (ranks[:-1] + ranks[1:]) / 2, np.arange(len(typical)))
    cuts = [_cut_between(float(highest[place - 1]), float(lowest[place])) for place in places]
    ramps: list[Ramp] = []
    for cut, next_cut, (first, last) in zip(cuts, [*cuts[1:], LARGEST], bins.T, strict=True):
        start = end = cut
        if overlap:
            start = min(_rounded(_number_at(first, typical), cut), cut)
            end = min(max(_rounded(_number_at(last, typical), cut), cut), next_cut)
        ramps.append(Ramp(max(start, ramps[-1].end) if ramps else start, cut, end))
    return tuple(ramps)


def _best_places(below: np.ndarray) -> list[int]:
    """Return the bins that start the upper bands, where crisp bands tell most of the class."""
    n_bins = len(below) - 1
    if n_bins == 2:
        return [1]
    inner = np.arange(1, n_bins)
    first, second = np.nonzero(inner[:, None] < inner)
    sides = below[1:-1]
    merits = _merit(sides)[first] + _merit(sides[second] - sides[first])
    best = (merits + _merit(below[-1] - sides)[second]).round(9).argmax()
    return [int(first[best]) + 1, int(second[best]) + 1]


def _merit(counts: np.ndarray) -> np.ndarray:
    """Return each band's log-likelihood, with a reward for its size."""
    sizes = counts.sum(axis=1)
    return (counts * np.log(np.maximum(counts, 1))).sum(axis=1) + (EVENNESS - sizes) * np.log(sizes)


def _cut_between(low: float, high: float) -> float:
    """Return a round cut. Between 2 and 3 it is 2.5, since a value on the cut is half in each."""
    cut = round_threshold(low, high)
    middle = float(f"{low / 2 + high / 2:.12g}")
    return middle if cut == low < middle < high < LARGEST else cut


def _number_at(place: float, typical: list[float]) -> float:
    index = min(int(place), len(typical) - 2)
    part = place - index
    return float(typical[index] * (1 - part) + typical[index + 1] * part)


def _rounded(end: float, cut: float) -> float:
    """Return a round number near the end of a ramp."""
    slack = ROUNDING * end - ROUNDING * cut
    low, high = sorted((end - slack, end + slack))
    return round_threshold(low, high) if -LARGEST < low < high < LARGEST else end


def membership_codes(numbers: np.ndarray, ramps: tuple[Ramp, ...]) -> np.ndarray:
    """Code each number as a band and its whole per cent in the next. See `routing.read_code`."""
    edges = []
    for start, cut, end in ramps:
        lower = (start * (1 - _STEPS) + cut * _STEPS).clip(start, cut)
        upper = (cut * (1 - _STEPS) + end * _STEPS).clip(cut, end)
        upper[0] = cut  # so that anything above the cut is more in the upper band
        edges += [lower, upper]
    return _CODE_OF_BIN.take(bin_codes(numbers, np.sort(np.concatenate(edges))))


def band_shares(numbers: np.ndarray, ramps: tuple[Ramp, ...]) -> list[dict[str, int]]:
    """Return each number's per cent in the bands that it is in. A gap is in none."""
    codes, names = membership_codes(numbers, ramps).tolist(), band_names(ramps)
    shares: dict[int, dict[str, int]] = {MISSING: {}}
    for code in set(codes) - {MISSING}:
        band, spill = divmod(code, 1 << SPILL_BITS)
        parts = zip(names[band - 1 :], (WHOLE - spill, spill), strict=False)
        shares[code] = {name: n for name, n in parts if n}
    return [shares[code] for code in codes]


def main_bands(codes: np.ndarray) -> np.ndarray:
    """Return the band that each code is most in, and of two equal ones the lower."""
    return (codes >> SPILL_BITS) + (codes % (1 << SPILL_BITS) > WHOLE // 2)
