"""How well postings fit one text. Ranking, recommending and affinity all come from here."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from postings.ranking.index import Index
from postings.ranking.matrices import dense_product
from postings.ranking.neighbours import spread
from postings.ranking.queries import Queries

# Shares of a title's closeness.
TERMS = 0.2
MEANING = 0.5
# Weights beside a title's closeness.
DIVERGENCE = 0.5
CATEGORY = 0.02
SPREAD = 1.0
# A posting has a real connection with a text if it passes any of these.
LEAST_COVERAGE = 0.4
LEAST_CLOSENESS = 0.4
LEAST_MEANING = 0.4
SAME_TITLE = 0.99
CELLS_AT_ONCE = 400_000  # so that a batch stays in the processor's cache


def closeness(by_gram: np.ndarray, by_term: np.ndarray, meaning: np.ndarray | None) -> np.ndarray:
    """Of titles, from their cosines."""
    close = (1 - TERMS) * by_gram + TERMS * by_term
    return close if meaning is None else (1 - MEANING) * close + MEANING * np.maximum(meaning, 0)


def sharpen(close: np.ndarray, semantic: bool) -> np.ndarray:
    """So that one good match outweighs many poor ones. By meaning, everything matches a little."""
    return close * close * (close if semantic else 1)


@dataclass
class Evidence:
    """Texts × titles, or texts × postings."""

    closeness: np.ndarray  # of titles
    likeness: np.ndarray  # of postings, by KL divergence: 1 for none
    connected: np.ndarray  # of postings


def title_closeness(index: Index, queries: Queries, meaning: np.ndarray | None) -> np.ndarray:
    by_gram = dense_product(queries.grams, index.title_grams)
    return closeness(by_gram, dense_product(queries.terms, index.title_terms), meaning)


def weigh(index: Index, queries: Queries, meaning: np.ndarray | None) -> Evidence:
    close = title_closeness(index, queries, meaning)
    # A word counts twice if it is in the title.
    coverage = dense_product(queries.needs, index.title_terms, presence_only=True)
    coverage += close >= LEAST_CLOSENESS
    if meaning is not None:
        coverage += meaning >= LEAST_MEANING
    coverage = coverage.take(index.title_of, axis=1)
    coverage += dense_product(queries.needs, index.gains, presence_only=True)
    return Evidence(close, dense_product(queries.models, index.gains), coverage >= LEAST_COVERAGE)


def direct_fit(index: Index, evidence: Evidence) -> np.ndarray:
    """From 0 to 1, by the posting's own words alone."""
    fit = evidence.closeness[:, index.title_of] + DIVERGENCE * np.minimum(evidence.likeness, 1)
    return fit / (1 + DIVERGENCE) * evidence.connected


def fits(
    index: Index, queries: Queries, meaning: np.ndarray | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each text, the score of every posting, and whether it has a real connection."""
    step = max(1, CELLS_AT_ONCE // len(index.title_of))
    for start in range(0, queries.grams.shape[0], step):
        batch = slice(start, start + step)
        evidence = weigh(index, queries[batch], None if meaning is None else meaning[batch])
        chances = queries.groups[batch].toarray()
        for row, close in enumerate(evidence.closeness):
            by_title = sharpen(close, meaning is not None)
            by_title += SPREAD * spread(index.neighbours, by_title)
            # However well its neighbours do, no title passes the very one that was asked for.
            by_title[close >= SAME_TITLE] += by_title.max()
            score = by_title.take(index.title_of)
            score += DIVERGENCE * np.square(evidence.likeness[row])
            score += (CATEGORY * chances[row]).take(index.group_of)
            yield score, evidence.connected[row]
