"""Attributes as lines of numbers, so that hundreds can be compared in one matrix product.

Each attribute becomes a few orthonormal lines, with an entry for each row: one line of ranks for a
number, and contrasts for a category. The products of two attributes' lines then give Spearman's
correlation, Cramér's V or the correlation ratio, whichever suits their kinds.
"""

from typing import Any, NamedTuple

import numpy as np

from mining.learners.columns import distinct_values, holds_numbers, read_numbers
from mining.learners.discretise import LARGEST

MOST_ROWS, MOST_VALUES = 2_000, 50
LINES_AT_ONCE = 1_000


class Lines(NamedTuple):
    names: list[str]
    known: np.ndarray  # attributes x rows
    widths: np.ndarray  # how many lines each has
    lines: np.ndarray
    n_numbers: int  # these attributes come first
    classes: np.ndarray  # the lines of the labels

    def sum_lines(self, by_line: np.ndarray) -> np.ndarray:
        """Add up figures of lines into figures of their attributes."""
        if len(by_line) == len(self.names):
            return by_line
        return np.add.reduceat(by_line, self.widths.cumsum() - self.widths)

    def shared_with(self, others: np.ndarray) -> np.ndarray:
        """Return the part of each other line's variation that each attribute explains."""
        blocks = np.split(others, range(LINES_AT_ONCE, len(others), LINES_AT_ONCE))
        return np.hstack([self.sum_lines((self.lines @ block.T) ** 2) for block in blocks])


def as_lines(columns: dict[str, Any], labels: np.ndarray, rng: np.random.Generator) -> Lines:
    """Return the attributes that vary, but not categories that come close to naming the rows."""
    if len(labels) > MOST_ROWS:
        rows = rng.choice(len(labels), MOST_ROWS, replace=False)
        columns, labels = {name: each.take(rows) for name, each in columns.items()}, labels[rows]
    n_rows = len(labels)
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
    parts = np.vstack(known), np.array(widths, np.intp), np.vstack(lines)
    return Lines(names, *parts, len(varying), _contrasts(labels))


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
