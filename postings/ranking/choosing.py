"""Picks a list in which every interest gets its turn."""

from collections.abc import Iterator

import numpy as np

from postings.ranking.matrices import largest

PATIENCE = 3  # an interest counts half once it has filled this many places


def choose(parts: np.ndarray, top: int) -> Iterator[tuple[int, np.ndarray]]:
    """From interests × postings, the best columns and what each interest added to their scores."""
    if np.count_nonzero(parts.any(axis=1)) <= 1:
        totals = parts.sum(axis=0)
        best = largest(totals, min(top, np.count_nonzero(totals)) or 1)
        for column in best[np.argsort(-totals[best], kind="stable")]:
            if totals[column] > 0:
                yield int(column), parts[:, column]
        return
    shortlist = np.unique(
        np.concatenate([largest(row, top) for row in (*parts, parts.sum(axis=0))])
    )
    parts = parts[:, shortlist]
    filled = np.zeros(len(parts), np.float32)
    for _ in range(top):
        weights = 1 / (1 + filled / PATIENCE)
        column = (weights @ parts).argmax()
        added = weights * parts[:, column]
        if not added.any():
            return
        yield int(shortlist[column]), added
        filled += added / added.sum()
        parts[:, column] = 0
