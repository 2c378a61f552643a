"""Find the attributes that repeat another one.

Each attribute becomes a few orthonormal lines, with an entry for each row: one line of ranks for a
number, and contrasts for a category. The products of two attributes' lines then give Spearman's
correlation, Cramér's V or the correlation ratio, whichever suits their kinds.
"""

from typing import Any

import numpy as np

from mining.learners.columns import distinct_values, holds_numbers, read_numbers

LEAST_LIKENESS = 0.9
LEAST_COVER = 0.75  # the part of a repeat's variation on rows where the attribute kept is known
FEWEST_SHARED_ROWS = 12  # fewer can be alike by chance
MOST_ROWS, MOST_VALUES = 2_000, 50


def find_repeats(
    columns: dict[str, Any], labels: np.ndarray, weights: dict[str, float], rng: np.random.Generator
) -> dict[str, str]:
    """Return each attribute to drop, with the one that is kept in its place.

    Of near copies, that is the one with the highest weight, and then the most informative.
    """
    if len(labels) > MOST_ROWS:
        rows = rng.choice(len(labels), MOST_ROWS, replace=False)
        columns, labels = {name: each.take(rows) for name, each in columns.items()}, labels[rows]
    described = {name: each for name, each in _describe(columns).items() if len(each[0])}
    if len(described) < 2:
        return {}
    names = sorted(described)
    lines = np.vstack([described[name][0] for name in names])
    known = np.array([described[name][1] for name in names], float)
    widths = np.array([len(described[name][0]) for name in names])
    starts = widths.cumsum() - widths

    variation = np.array([(described[name][0] ** 2).mean(axis=0) for name in names])
    # cover[a, b] is the part of a's variation on rows where b is known. Most have no gaps.
    gapped = np.flatnonzero(~known.all(axis=1))
    cover = np.ones((len(names), len(names)))
    cover[:, gapped] = variation @ known[gapped].T
    n_shared = np.repeat(known.sum(axis=1)[:, None], len(names), axis=1)
    n_shared[:, gapped] = known @ known[gapped].T
    comparable = (cover.T >= LEAST_COVER) & (n_shared >= FEWEST_SHARED_ROWS)

    def overlap_with(others: np.ndarray) -> np.ndarray:
        return np.add.reduceat(((lines @ others.T) ** 2).sum(axis=1), starts)

    informs = (overlap_with(_contrasts(labels)) / widths).round(9)
    ranking = np.lexsort((-informs, [-weights.get(name, 1.0) for name in names]))
    undecided, repeats = np.ones(len(names), np.bool_), {}
    for kept in ranking:
        if undecided[kept]:
            undecided[kept] = False
            # Dividing by the larger width keeps a major from passing for a repeat of its college.
            most = np.maximum(widths, widths[kept]) * cover[kept] * cover[:, kept]
            alike = overlap_with(described[names[kept]][0]) >= LEAST_LIKENESS**2 * most
            for copy in np.flatnonzero(alike & comparable[kept] & undecided):
                undecided[copy], repeats[names[copy]] = False, names[kept]
    return {name: repeats[name] for name in columns if name in repeats}


def _describe(columns: dict[str, Any]) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Return each attribute's lines, and the rows where it is known."""
    described = {}
    for name, column in columns.items():
        if holds_numbers(column):
            numbers = read_numbers(name, column)
            known = ~np.isnan(numbers)
            described[name] = _ranks(numbers, known), known
        else:
            positions, values = distinct_values(column)
            if len(values) <= min(MOST_VALUES, len(positions) / 2):
                described[name] = _contrasts(positions), positions >= 0
    return described


def _ranks(numbers: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return one line of centred ranks, or none if the numbers do not vary."""
    _, positions, counts = np.unique(numbers[known], return_inverse=True, return_counts=True)
    line = np.zeros((int(len(counts) > 1), len(numbers)))
    if len(line):
        ranks = (counts.cumsum() - (counts + len(positions)) / 2)[positions]
        line[0, known] = ranks / np.sqrt(ranks @ ranks)
    return line


def _contrasts(positions: np.ndarray) -> np.ndarray:
    """Return a line for each value but the first, which sets it against those before it."""
    values, counts = np.unique(positions[positions >= 0], return_counts=True)
    own, before = counts[1:, None], counts.cumsum()[:-1, None]
    is_before = (positions >= 0) & (positions < values[1:, None])
    lines = (positions == values[1:, None]) * before - is_before * own
    return lines / np.sqrt(own * before * (own + before))
