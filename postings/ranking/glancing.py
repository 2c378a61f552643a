"""Tells a real match from a glancing one, such as "applied" for Applied Chemistry."""

from functools import lru_cache

import numpy as np

from postings.ranking.counting import Lookup, rarity
from postings.ranking.index import Index
from postings.ranking.matrices import entries
from postings.ranking.text import shortest_words, terms_of, words_of


def is_glancing(index: Index, text: str, positions: np.ndarray) -> np.ndarray:
    """For each posting: it shares terms with the text, but they tell less than its rarest word.

    One that shares none was matched by spelling or by meaning, and is not judged here.
    """
    terms, are_shortest = _terms(text)
    if len(terms) < 2 or not len(positions):
        return np.zeros(len(positions), bool)
    lookup, size = Lookup(terms, index.terms), len(index.title_of)
    weights = rarity(np.maximum(lookup.holders(index.gains.indptr), 1), size)
    shared = np.zeros(size, np.float32)
    for term, weight in zip(lookup.places, weights[lookup.known], strict=True):
        np.add.at(shared, entries(index.gains, term)[0], weight)
    shared = shared[positions]
    return (shared > 0) & (shared < weights[are_shortest].max(initial=0))


@lru_cache(10_000)  # Many students share a major and its courses.
def _terms(text: str) -> tuple[list[str], list[bool]]:
    terms, shortest = sorted({*terms_of(words_of(text))} - {""}), terms_of(shortest_words(text))
    return terms, [each in shortest for each in terms]
