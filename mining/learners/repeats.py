"""Find the attributes that repeat another one.

Each attribute becomes a few orthonormal lines, with an entry for each row: one line of ranks for a
number, and contrasts for a category. The products of two attributes' lines then give Spearman's
correlation, Cramér's V or the correlation ratio, whichever suits their kinds.
"""

from typing import Any, NamedTuple

import numpy as np

from mining.learners.columns import distinct_values, holds_numbers, read_numbers
from mining.learners.discretise import LARGEST

LEAST_LIKENESS = 0.9
LEAST_COVER = 0.75  # the part of a repeat's variation on rows where the attribute kept is known
FEWEST_SHARED_ROWS = 12  # fewer can be alike by chance
MOST_ROWS, MOST_VALUES = 2_000, 50
LINES_AT_ONCE = 1_000


class _Attributes(NamedTuple):
    names: list[str]
    known: np.ndarray  # attributes x rows
    widths: np.ndarray  # how many lines each has
    lines: np.ndarray

    def sum_lines(self, by_line: np.ndarray) -> np.ndarray:
        """Add up figures of lines into figures of their attributes."""
        if len(by_line) == len(self.names):
            return by_line
        return np.add.reduceat(by_line, self.widths.cumsum() - self.widths)

    def shared_with(self, others: np.ndarray) -> np.ndarray:
        """Return the part of each other line's variation that each attribute explains."""
        blocks = np.split(others, range(LINES_AT_ONCE, len(others), LINES_AT_ONCE))
        return np.hstack([self.sum_lines((self.lines @ block.T) ** 2) for block in blocks])


def find_repeats(
    columns: dict[str, Any], labels: np.ndarray, weights: dict[str, float], rng: np.random.Generator
) -> dict[str, str]:
    """Return each attribute to drop, with the one that is kept in its place.

    Of near copies, that is the one with the highest weight, and then the most informative.
    """
    if len(labels) > MOST_ROWS:
        rows = rng.choice(len(labels), MOST_ROWS, replace=False)
        columns, labels = {name: each.take(rows) for name, each in columns.items()}, labels[rows]
    attributes = _describe(columns, len(labels))
    names, repeating = attributes.names, _repeating(attributes)
    informs = attributes.shared_with(_contrasts(labels)).sum(axis=1) / attributes.widths
    ranking = np.lexsort((names, -informs.round(9), [-weights.get(name, 1.0) for name in names]))
    undecided, repeats = np.ones(len(names), np.bool_), {}
    for kept in ranking:
        if undecided[kept]:
            undecided[kept] = False
            for copy in np.flatnonzero(repeating[:, kept] & undecided):
                undecided[copy], repeats[names[copy]] = False, names[kept]
    return {name: repeats[name] for name in columns if name in repeats}


def _repeating(attributes: _Attributes) -> np.ndarray:
    """Return whether attribute a says little that b does not, at [a, b]."""
    known, widths = attributes.known.astype(float), attributes.widths
    # The part of a's variation on rows where b is known, and the number of rows that have both.
    cover = np.ones((len(known), len(known)))
    n_shared = cover * known.sum(axis=1, keepdims=True)
    if len(gapped := np.flatnonzero(~attributes.known.all(axis=1))):
        variation = attributes.sum_lines(attributes.lines**2) / widths[:, None]
        cover[:, gapped], n_shared[:, gapped] = variation @ known[gapped].T, known @ known[gapped].T
    shared = attributes.sum_lines(attributes.shared_with(attributes.lines).T)
    # Measuring against the larger width keeps a major from passing for a repeat of its college.
    alike = shared >= LEAST_LIKENESS**2 * np.maximum.outer(widths, widths) * cover * cover.T
    covered = (cover >= LEAST_COVER) & (cover.T > 0) & (n_shared >= FEWEST_SHARED_ROWS)
    return np.asarray(alike & covered)


def _describe(columns: dict[str, Any], n_rows: int) -> _Attributes:
    """Return the attributes that vary, but not categories that come close to naming the rows."""
    names = [name for name, column in columns.items() if holds_numbers(column)]
    numbers = np.array([read_numbers(name, columns[name]) for name in names]).reshape(-1, n_rows)
    has_number = ~np.isnan(numbers)
    ranks = _ranks(np.where(has_number, numbers.clip(max=LARGEST), np.inf))
    ranks = (ranks - (has_number.sum(axis=1, keepdims=True) - 1) / 2) * has_number
    lengths = np.linalg.norm(ranks, axis=1)
    varying = np.flatnonzero(lengths)
    names, widths = [names[index] for index in varying], [1] * len(varying)
    known, lines = [has_number[varying]], [ranks[varying] / lengths[varying, None]]
    for name, column in columns.items():
        if not holds_numbers(column):
            positions, values = distinct_values(column)
            if 1 < len(values) <= min(MOST_VALUES, n_rows / 2):
                names.append(name)
                widths.append(len(values) - 1)
                known.append(positions[None] >= 0)
                lines.append(_contrasts(positions))
    return _Attributes(names, np.vstack(known), np.array(widths, np.intp), np.vstack(lines))


def _ranks(numbers: np.ndarray) -> np.ndarray:
    """Rank each line from 0, with ties at their mean. scipy's stable sort takes thrice as long."""
    order = numbers.argsort(axis=1)
    ordered = np.take_along_axis(numbers, order, axis=1)
    starts_run = np.ones(numbers.shape, np.bool_)
    starts_run[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(starts_run)
    lengths = np.diff(starts, append=numbers.size)
    means = starts % numbers.shape[1] + (lengths - 1) / 2
    ranks = np.empty(numbers.shape)
    np.put_along_axis(ranks, order, means.repeat(lengths).reshape(numbers.shape), axis=1)
    return ranks


def _contrasts(positions: np.ndarray) -> np.ndarray:
    """Return a line for each value but the first, which sets it against those before it."""
    values, counts = np.unique(positions[positions >= 0], return_counts=True)
    own, before = counts[1:, None], counts.cumsum()[:-1, None]
    is_before = (positions >= 0) & (positions < values[1:, None])
    lines = (positions == values[1:, None]) * before - is_before * own
    return lines / np.sqrt(own * before * (own + before))
