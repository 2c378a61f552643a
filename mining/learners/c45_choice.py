"""How C4.5 chooses a split: the best gain ratio among attributes of at least average gain."""

import math
from typing import Any

import numpy as np

from mining.learners.compiling import int64, kernel_calling
from mining.learners.routing import MISSING, Branches
from mining.learners.tabulating import (
    DUST,
    NEITHER,
    best_cut,
    count_fractions,
    count_memberships,
    gather_sides,
    tabulate,
)
from mining.learners.workspace import Nodes, Problem, Scratch

GAIN, RATIO, CUT = range(3)  # the columns of `Scratch.merits`
UNUSABLE = -1.0  # the gain of an attribute that cannot split the node
GAIN_ALLOWANCE = 1e-3  # how far below the average a gain may be
MIN_CASES = 2
SIDE_SHARE, LARGEST_SIDE_NEEDED = 0.1, 25.0

kernel = kernel_calling("routing.py", "tabulating.py")


@kernel
def choose_by_gain_ratio(
    criterion: Any,
    problem: Problem,
    rows: np.ndarray,
    fractions: np.ndarray,
    branches: Branches,
    nodes: Nodes,
    node: int,
    scratch: Scratch,
) -> tuple[int, int, int]:
    """Return the attribute to split on (or -1), its cut, and the side for missing cells."""
    total = largest = 0.0
    for count in nodes.counts[node]:
        total, largest = total + count, max(largest, count)
    if total < 2 * problem.least_rows - DUST or total - largest < DUST:
        return -1, 0, NEITHER
    if _any(problem.fuzzy):
        count_memberships(rows, fractions, problem, scratch.histogram)
    else:
        count_fractions(rows, fractions, problem.offsets, scratch)
    merits = scratch.merits
    for attribute in range(len(merits)):
        gain, ratio, cut = _merits(criterion, problem, attribute, scratch, total)
        if gain != UNUSABLE:
            gain, ratio = gain * problem.weights[attribute], ratio * problem.weights[attribute]
        merits[attribute, GAIN], merits[attribute, RATIO], merits[attribute, CUT] = gain, ratio, cut
    above = node
    while above:  # a band holds parts of its neighbours, but must not be asked about them again
        above = int64(nodes.parent[above])
        if problem.fuzzy[branches.attribute[above]]:
            merits[branches.attribute[above], GAIN] = UNUSABLE
    least_gain = _average_gain(merits, problem.in_mean) - GAIN_ALLOWANCE
    best_ratio, best = 0.0, (-1, 0, NEITHER)
    for attribute in range(len(merits)):
        if merits[attribute, GAIN] >= least_gain and merits[attribute, RATIO] > best_ratio + DUST:
            best_ratio = merits[attribute, RATIO]
            best = (attribute, int64(merits[attribute, CUT]), NEITHER)
    return best


@kernel
def _any(flags: np.ndarray) -> bool:
    found = False
    for flag in flags:
        found |= flag
    return found


@kernel
def _average_gain(merits: np.ndarray, counted: np.ndarray) -> float:
    gains = n_counted = 0.0
    for attribute in range(len(merits)):
        if merits[attribute, GAIN] != UNUSABLE:
            gains += counted[attribute] * merits[attribute, GAIN]
            n_counted += counted[attribute]
    return gains / n_counted if n_counted else math.inf


@kernel
def _merits(
    criterion: Any, problem: Problem, attribute: int, scratch: Scratch, total: float
) -> tuple[float, float, int]:
    """Return one attribute's gain, its gain ratio and its cut. Missing cells gain nothing."""
    m = tabulate(problem, attribute, scratch)
    first = int64(scratch.present[0] == MISSING)
    unknown = scratch.sizes[0] if first else 0.0
    if problem.ordered[attribute]:
        gain, cut = _threshold_gain(criterion, problem, scratch, m, total - unknown, total)
        sizes = scratch.side_sizes
    else:
        sizes, cut, n_large, gain = scratch.sizes[first:m], int64(0), 0, UNUSABLE
        # A fuzzy tree asks more rows of a branch than each of a thousand categories could have.
        n_codes = problem.offsets[attribute + 1] - problem.offsets[attribute]
        least = min(problem.least_rows, max(MIN_CASES, len(problem.records) / n_codes / 2))
        for size in sizes:
            n_large += size >= least - DUST
        if n_large >= 2:
            gain = criterion(scratch.table[first:m], sizes, m - first) * (1 - unknown / total)
    if gain == UNUSABLE:
        return gain, 0.0, cut
    split_information = _information(unknown / total)
    for size in sizes:
        split_information += _information(size / total)
    return gain, gain / split_information, cut


@kernel
def _threshold_gain(
    criterion: Any, problem: Problem, scratch: Scratch, m: int, known: float, total: float
) -> tuple[float, int]:
    """Return the best threshold's gain, less the bits needed to say which it is, and its cut."""
    least = min(SIDE_SHARE * known / problem.n_classes, LARGEST_SIDE_NEEDED)
    least = max(least, problem.least_rows) - DUST
    if known < 2 * least:
        return UNUSABLE, 0
    gain, cut, n_tried = best_cut(
        criterion, scratch, m, int64(NEITHER), least, DUST * total / known
    )
    gain = (gain * known - math.log2(max(n_tried, 1))) / total
    gather_sides(scratch, m, cut, int64(NEITHER))
    return gain if gain > DUST else UNUSABLE, cut


@kernel
def _information(share: float) -> float:
    return -share * math.log2(share) if share > 0 else 0.0
