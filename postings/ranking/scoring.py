"""How well postings fit one text. Ranking, recommending and affinity all come from here."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from postings.ranking.index import Index
from postings.ranking.matrices import dense_product, entries, from_rows, largest
from postings.ranking.neighbours import FRONTIER, spread
from postings.ranking.queries import Queries

MEANING = 0.6  # its share of a title's closeness, where there is a sentence model
# Weights beside a title's closeness.
DIVERGENCE = 1.0  # with descriptions; over bare titles it has little to add, and gets a quarter
CATEGORY = 0.005
SPREAD = 1.5
# A posting has a real connection with a text if it is close enough or alike enough.
LEAST_CLOSENESS = 0.35
LEAST_CLOSENESS_WITH_MEANING = 0.24  # a synonym shares no letters, so a cosine of 0.4 must do
LEAST_LIKENESS = 0.2
SAME_TITLE = 0.99


def closeness(spelling: np.ndarray, meaning: np.ndarray | None) -> np.ndarray:
    """Of titles, from their cosines."""
    if meaning is None:
        return spelling
    return (1 - MEANING) * spelling + MEANING * np.maximum(meaning, 0)


def sharpen(close: np.ndarray, semantic: bool) -> np.ndarray:
    """So that one good match outweighs many poor ones. By meaning, everything matches a little."""
    return close * close * close if semantic else close * close


def title_closeness(index: Index, queries: Queries, meanings: np.ndarray) -> np.ndarray:
    """Texts × titles. `meanings` holds the titles' whitened sentence vectors."""
    spelling = dense_product(queries.spellings, index.spellings)
    return closeness(spelling, queries.meanings @ meanings.T if index.model else None)


def likeness(index: Index, queries: Queries) -> np.ndarray:
    """Texts × postings: 0 for the greatest KL divergence, and about 1 for the least."""
    return dense_product(queries.models, index.gains)


def _connected(index: Index, close: np.ndarray, alike: np.ndarray) -> np.ndarray:
    least = LEAST_CLOSENESS_WITH_MEANING if index.model else LEAST_CLOSENESS
    return (close >= least).take(index.title_of, axis=-1) | (alike >= LEAST_LIKENESS)


def direct_fit(index: Index, queries: Queries, meanings: np.ndarray) -> np.ndarray:
    """Texts × postings, from 0 to 1, by each posting's own words alone."""
    close, alike = title_closeness(index, queries, meanings), likeness(index, queries)
    fit = (close[:, index.title_of] + np.minimum(alike, 1)) / 2
    return np.minimum(fit, 1) * _connected(index, close, alike)


def scores(
    index: Index, queries: Queries, meanings: np.ndarray, connected_only: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each text, positions in their order, and their scores from 0 to 1."""
    semantic = bool(index.model)
    divergence = DIVERGENCE * (0.25 + 0.75 * index.described)
    closes, alikes = title_closeness(index, queries, meanings), likeness(index, queries)
    seeds = _seeds(closes, semantic)
    received = spread(index.neighbours, seeds)
    chances = queries.groups.toarray()
    for row, (close, alike) in enumerate(zip(closes, alikes, strict=True)):
        wanted = _connected(index, close, alike) if connected_only else np.ones(len(alike), bool)
        positions = np.flatnonzero(wanted)
        titles = index.title_of[positions]
        passed_on = np.zeros_like(close)
        np.put(passed_on, *entries(received, row))
        close = close[titles]
        by_title = sharpen(close, semantic)
        by_terms = divergence * np.square(np.minimum(alike[positions], 1))
        score = by_title + SPREAD * passed_on[titles]
        # However well its neighbours do, no title passes the very one that was asked for.
        score[close >= SAME_TITLE] = 1.1 * score.max(initial=0)
        score += by_terms + CATEGORY * chances[row][index.group_of[positions]]
        # A text is worth its best match, however many matches spread their scores to each other.
        worth = (by_title + by_terms).max(initial=0) / (1 + divergence)
        yield positions, score * (worth / score.max(initial=1e-9))


def _seeds(closes: np.ndarray, semantic: bool) -> csr_array:
    best = [largest(close, FRONTIER) for close in closes]
    values = [sharpen(close[titles], semantic) for close, titles in zip(closes, best, strict=True)]
    return from_rows(best, values, closes.shape[1])
