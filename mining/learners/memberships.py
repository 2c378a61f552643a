"""Turn a number into overlapping bands: low, medium and high."""

import numpy as np

from mining.learners.conditions import Ramp, band_names
from mining.learners.discretise import LARGEST, bin_codes, bin_ranges, round_threshold
from mining.learners.routing import CODE, MISSING, SPILL_BITS, WHOLE

N_PLACES = 64  # the quantiles at which a band may end
EVENNESS = 8.0  # the rows, in each band, that a preference for equal bands is worth
CORE = 0.15  # the share of the low or the high band's rows that no ramp reaches
STEP_EVIDENCE = 15.0  # the log-likelihood that a cut must gain close by, to be taken for a step
GRADUAL = 0.6  # up to this share of two bands' difference may lie close by their cut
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
    cuts = [_cut_under(place, lowest, highest) for place in places]
    if not overlap:
        return tuple(Ramp(cut, cut, cut) for cut in cuts)
    typical = [highest[0], *(lowest[1:-1] / 2 + highest[1:-1] / 2), lowest[-1]]
    ranks, bounds = below.sum(axis=1) / below[-1].sum(), [0, *places, len(lowest)]
    softness = [_softness(below, ranks, bounds[i : i + 3], overlap) for i in range(len(places))]
    ends = _ramp_ends(ranks, places, overlap * np.array(softness))
    ramps: list[Ramp] = []
    for place, cut, next_cut, (first, last) in zip(
        places, cuts, [*cuts[1:], LARGEST], ends, strict=True
    ):
        start = min(_rounded(_number_at(first, typical), cut), float(highest[place - 1]), cut)
        end = max(_rounded(_number_at(last, typical), cut), float(lowest[place]), cut)
        ramps.append(Ramp(max(start, ramps[-1].end) if ramps else start, cut, min(end, next_cut)))
    return tuple(ramps)


def _softness(below: np.ndarray, ranks: np.ndarray, bounds: list[int], overlap: float) -> float:
    """Return 1 if the classes change gradually across a cut, down to 0 if they change all at once.

    A pass mark is such a step: the rows right beside it differ as much as the whole bands do.
    `bounds` are the bins that start the two bands, and the one after them.
    """
    start, place, end = bounds
    if not (below[place] * (below[-1] - below[place])).any():  # no class is on both sides
        return 0.0
    first, last = ranks.searchsorted([ranks[place] - overlap / 4, ranks[place] + overlap / 4])
    near = np.diff(below[[min(max(first, start), place - 1), place, min(last, end)]], axis=0)
    likelihoods = _log_likelihood(np.vstack([near, near.sum(axis=0)]))
    if not near.any(axis=1).all() or likelihoods @ [1, 1, -1] < STEP_EVIDENCE:
        return 1.0
    near_gap, whole_gap = (
        np.abs(np.diff(sides / sides.sum(axis=1, keepdims=True), axis=0)).sum()
        for sides in (near, np.diff(below[[start, place, end]], axis=0))
    )
    return float(np.interp(near_gap, [whole_gap * GRADUAL, whole_gap], [1, 0]))


def _ramp_ends(ranks: np.ndarray, places: list[int], overlap: np.ndarray) -> np.ndarray:
    """Return where each ramp starts and ends, counted in bins.

    A ramp runs over ranks, so that a skewed column gets a lopsided one. Two meet at most.
    """
    cuts = ranks[places]
    limits = [CORE * cuts[0], *[cuts.mean()] * (len(cuts) - 1), 1 - CORE * (1 - cuts[-1])]
    ends = np.maximum(cuts - overlap / 2, limits[:-1]), np.minimum(cuts + overlap / 2, limits[1:])
    return np.interp(np.transpose(ends), (ranks[:-1] + ranks[1:]) / 2, np.arange(len(ranks) - 1))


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
    return np.asarray(_log_likelihood(counts) + EVENNESS * np.log(counts.sum(axis=1)))


def _log_likelihood(counts: np.ndarray) -> np.ndarray:
    """Return that of each line's rows under the line's own class shares."""
    shares = np.maximum(counts, 1) / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return np.asarray((counts * np.log(shares)).sum(axis=1))


def _cut_under(place: int, lowest: np.ndarray, highest: np.ndarray) -> float:
    """Return a round number that parts a bin from the one below."""
    low, high = float(highest[place - 1]), float(lowest[place])
    inside = _between(low, lowest[place - 1], 0.25)
    if high - low < low - inside:  # among dense values, 74 serves as well as 74.01
        return round_threshold(inside, high)
    # Between 2 and 3 it is 2.5, since a value on the cut would be half in each band.
    cut, middle = round_threshold(low, high), float(f"{low / 2 + high / 2:.12g}")
    return middle if cut == low < middle < high < LARGEST else cut


def _number_at(place: float, typical: list[float]) -> float:
    index = min(int(place), len(typical) - 2)
    return _between(typical[index], typical[index + 1], place - index)


def _between(first: float, second: float, part: float) -> float:
    """Return the number that part of the way from one to the other, with no overflow."""
    if first == second:
        return float(first)
    return float(first) * (1 - float(part)) + float(second) * float(part)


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
