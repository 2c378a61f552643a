"""Tells a real match from a glancing one, such as "applied" for Applied Chemistry."""

import numpy as np

from postings.ranking.counting import Lookup, rarity
from postings.ranking.index import Index
from postings.ranking.matrices import entries
from postings.ranking.text import shortest_words, terms_of, words_of


def is_glancing(index: Index, text: str, positions: np.ndarray) -> np.ndarray:
    """For each posting: it shares terms with the text, but they tell less than its rarest word.

    One that shares none was matched by spelling or by meaning, and is not judged here.
    """
    terms = sorted({*terms_of(words_of(text))} - {""})
    shared = np.zeros(len(positions), np.float32)
    if len(terms) < 2 or not len(positions):
        return shared > 0
    lookup = Lookup(terms, index.terms)
    weights = rarity(np.maximum(lookup.holders(index.gains.indptr), 1), len(index.title_of))
    positions = positions.astype(index.gains.indices.dtype)
    for term, weight in zip(lookup.places, weights[lookup.known], strict=True):
        holders, _ = entries(index.gains, term)
        shared += weight * (holders.take(holders.searchsorted(positions), mode="clip") == positions)
    rarest = weights[np.isin(terms, terms_of(shortest_words(text)))].max(initial=0)
    return (shared > 0) & (shared < rarest)
