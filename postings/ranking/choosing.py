"""Picks a list in which every interest gets its turn."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from postings.ranking.matrices import entries, largest

PATIENCE = 5  # an interest counts half once it has filled this many places
REPEAT = 0.7  # what is left of a score each time that the same title is listed
SHORTLIST = 100  # for each interest, at least


def choose(
    scores: csr_array, title_of: np.ndarray, top: int, varied: bool
) -> Iterator[tuple[int, np.ndarray]]:
    """From interests × postings, the best positions, and what each interest added to them."""
    rows = [entries(scores, row) for row in range(scores.shape[0])]
    depth, totals = max(top, SHORTLIST), scores.sum(axis=0)
    best = [positions[largest(values, depth)] for positions, values in rows]
    shortlist = np.unique(np.concatenate([*best, largest(totals, depth)]))
    # A job that is posted for every branch would fill it alone.
    if varied and len(np.unique(title_of[shortlist])) < top:
        shortlist = np.union1d(shortlist, _best_of_titles(totals, title_of, top))
    parts, title_of = scores[:, shortlist].toarray(), title_of[shortlist]
    filled = np.zeros(len(parts), np.float32)
    for _ in range(min(top, len(shortlist))):
        weights = 1 / (1 + filled / PATIENCE)
        column = (weights @ parts).argmax()
        added = weights * parts[:, column]
        if not added.any():
            return
        yield int(shortlist[column]), added
        parts[:, column] = 0
        if varied:
            filled += added / added.sum()
            parts[:, title_of == title_of[column]] *= REPEAT


def _best_of_titles(totals: np.ndarray, title_of: np.ndarray, count: int) -> np.ndarray:
    """One best posting for each of the best titles."""
    highest = np.zeros(title_of.max() + 1, totals.dtype)
    np.maximum.at(highest, title_of, totals)
    leaders = np.flatnonzero(totals == highest[title_of])
    leader_of = np.zeros(len(highest), np.intp)
    np.maximum.at(leader_of, title_of[leaders], leaders)
    return leader_of[largest(highest, count)]
