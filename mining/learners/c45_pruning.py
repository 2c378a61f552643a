"""C4.5's error-based pruning, with subtree raising."""

import math

import numpy as np

from mining.learners.compiling import allocating_kernel, kernel
from mining.learners.routing import MISSING, Branches
from mining.learners.tabulating import DUST
from mining.learners.workspace import Nodes

CONFIDENCE = 0.25
NORMAL_DEVIATE = 0.6744897501960817  # exceeded with the chance CONFIDENCE
LEAST_SAVING = 0.1 + DUST  # the estimated errors that a larger tree must save
LEAST_TRAINING_SAVING = 1e-3


def prune_by_errors(branches: Branches, nodes: Nodes, records: np.ndarray) -> None:
    """Prune in place. Nodes that are cut off stay in the arrays, and `nodes.parent` goes stale."""
    _collapse(branches, nodes.counts, np.zeros(len(nodes.parent)))
    _prune(branches, nodes.counts, records)


@kernel
def _collapse(branches: Branches, counts: np.ndarray, errors: np.ndarray) -> None:
    """Make a leaf of each subtree that gets no more training rows right than a leaf would."""
    for node in range(len(counts) - 1, -1, -1):
        as_leaf = _size_and_errors(counts[node])[1]
        first, n_children = branches.first_child[node], branches.n_children[node]
        errors[node] = _sum(errors[first : first + n_children]) if n_children else as_leaf
        if errors[node] >= as_leaf - LEAST_TRAINING_SAVING:
            branches.n_children[node] = 0


@allocating_kernel
def _prune(branches: Branches, counts: np.ndarray, records: np.ndarray) -> None:
    """From the bottom up, keep each subtree, or put a leaf or its largest branch in its place."""
    errors = np.zeros(len(counts))
    pending = [(0, np.arange(len(records)), np.ones(len(records)), False)]
    while pending:
        node, rows, fractions, children_done = pending.pop()
        first, n_children = branches.first_child[node], branches.n_children[node]
        _tally(records, rows, fractions, counts[node])
        errors[node] = _estimated_errors(counts[node])
        if n_children and not children_done:
            pending.append((node, rows, fractions, True))
            for child, its_rows, its_fractions in _divide(branches, node, records, rows, fractions):
                pending.append((child, its_rows, its_fractions, False))
        elif n_children:
            largest = first + _largest(counts[first : first + n_children])
            as_tree = _sum(errors[first : first + n_children])
            as_branch = _errors_below(branches, largest, records, rows, fractions, counts.shape[1])
            if errors[node] < min(as_tree, as_branch) + LEAST_SAVING:
                branches.n_children[node] = 0
            elif as_branch < as_tree + LEAST_SAVING:
                branches.attribute[node] = branches.attribute[largest]
                branches.first_child[node] = branches.first_child[largest]
                branches.n_children[node] = branches.n_children[largest]
                pending.append((node, rows, fractions, False))
            else:
                errors[node] = as_tree


@allocating_kernel
def _errors_below(
    branches: Branches,
    top: int,
    records: np.ndarray,
    rows: np.ndarray,
    fractions: np.ndarray,
    n_classes: int,
) -> float:
    """Return the errors to expect of the subtree at `top`, were it given these rows."""
    errors, counts, pending = 0.0, np.zeros(n_classes), [(top, rows, fractions)]
    while pending:
        node, rows, fractions = pending.pop()
        if branches.n_children[node]:
            for part in _divide(branches, node, records, rows, fractions):
                pending.append(part)
        else:
            _tally(records, rows, fractions, counts)
            errors += _estimated_errors(counts)
    return errors


@allocating_kernel
def _divide(
    branches: Branches, node: int, records: np.ndarray, rows: np.ndarray, fractions: np.ndarray
) -> list[tuple[int, np.ndarray, np.ndarray]]:
    """Return each child with its rows, and its share of the rows that have no value."""
    codes, first = np.empty(len(rows), np.int64), np.int64(branches.first_child[node])
    known = 0.0
    for index in range(len(rows)):
        codes[index] = records[rows[index], branches.attribute[node]]
        known += fractions[index] * (codes[index] != MISSING)
    parts = []
    for child in range(first, first + branches.n_children[node]):
        low, high = max(branches.low[child], MISSING + 1), branches.high[child]
        weight, n_taken = 0.0, 0
        for index in range(len(rows)):
            taken = (low <= codes[index]) & (codes[index] <= high)
            weight += fractions[index] * taken
            n_taken += taken | (codes[index] == MISSING)
        share = weight / known if known > DUST else 1 / branches.n_children[node]
        its_rows, its_fractions, size = np.empty(n_taken, np.int64), np.empty(n_taken), 0
        for index in range(len(rows) if share > 0 else 0):
            part = share if codes[index] == MISSING else 1.0 * (low <= codes[index] <= high)
            if part > DUST:
                its_rows[size], its_fractions[size] = rows[index], fractions[index] * part
                size += 1
        parts.append((child, its_rows[:size], its_fractions[:size]))
    return parts


@kernel
def _tally(
    records: np.ndarray, rows: np.ndarray, fractions: np.ndarray, counts: np.ndarray
) -> None:
    for label in range(len(counts)):
        counts[label] = 0
    for index in range(len(rows)):
        counts[records[rows[index], -1]] += fractions[index]


@kernel
def _largest(counts: np.ndarray) -> int:
    """Return the line with the most rows, and of equal lines the last, as J48 does."""
    most, largest = 0.0, 0
    for line in range(len(counts)):
        if _sum(counts[line]) > most - DUST:
            most, largest = _sum(counts[line]), line
    return largest


@kernel
def _sum(values: np.ndarray) -> float:
    total = 0.0
    for value in values:
        total += value
    return total


@kernel
def _size_and_errors(counts: np.ndarray) -> tuple[float, float]:
    size = most = 0.0
    for count in counts:
        size, most = size + count, max(most, count)
    return size, size - most


@kernel
def _estimated_errors(counts: np.ndarray) -> float:
    """Return the upper confidence limit of the number of errors that a leaf makes."""
    size, errors = _size_and_errors(counts)
    if size < DUST:
        return 0.0
    if errors >= 1:
        return _upper_limit(size, errors)
    # The normal approximation fails here, so interpolate from the exact limit for no errors.
    faultless = size * (1 - CONFIDENCE ** (1 / size))
    return faultless + errors * (_upper_limit(size, 1.0) - faultless)


@kernel
def _upper_limit(size: float, errors: float) -> float:
    """Return Wilson's upper limit, with a continuity correction, as a number of errors."""
    if errors + 0.5 >= size:
        return max(size, errors)
    seen, square = errors + 0.5, NORMAL_DEVIATE**2
    spread = NORMAL_DEVIATE * math.sqrt(seen * (1 - seen / size) + square / 4)
    return size * (seen + square / 2 + spread) / (size + square)
