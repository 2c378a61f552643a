"""Reads short texts in the terms of an index."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from postings.ranking import divergence, sentences
from postings.ranking.counting import (
    Lookup,
    count_grams,
    count_terms,
    rarity,
    spelling_vectors,
    title_vectors,
)
from postings.ranking.index import GAIN_STEP, Index
from postings.ranking.matrices import (
    inverse,
    keep_largest,
    presence,
    scale_columns,
    scale_rows,
    shares,
)

EXPANSION = 0.2  # the weight of related terms, beside a text's own
RELATED_TERMS = 5
CORE_TERMS = 3


@dataclass(frozen=True)
class Queries:
    """One row for each text."""

    spellings: csr_array  # to compare with titles
    meanings: np.ndarray  # likewise
    own: csr_array  # the probability of each term
    models: csr_array  # the same with related terms, scaled so that the least divergence scores 1
    groups: csr_array  # the chance of each category or cluster


def read(index: Index, texts: Sequence[str], details: csr_array | None = None) -> Queries:
    """`details` adds terms to some texts: to a posting's title, those of its description."""
    term_counts, terms, _ = count_terms(texts)
    lookup = Lookup(terms, index.terms)
    holders = np.maximum(lookup.holders(index.gains.indptr), 1)
    weights = scale_columns(presence(term_counts), rarity(holders, max(len(index.title_of), 1)))
    known = lookup.move(weights)
    # Unknown words count against a match, or "organic chemistry" would fit "organic search"
    # perfectly. But a long wish need match no more than its few rarest words.
    reach = known.sum(axis=1) * inverse(keep_largest(weights, CORE_TERMS).sum(axis=1))

    own = shares(known) if details is None else shares(shares(known) + details)
    related = shares(keep_largest(own @ index.related, RELATED_TERMS))
    best = divergence.least_divergent(own, index.background)
    return Queries(
        spellings=_spellings(index, texts, term_counts, lookup),
        meanings=_meanings(index, texts),
        own=own,
        models=scale_rows(own + EXPANSION * related, GAIN_STEP * reach * inverse(best)),
        groups=scale_rows(own @ index.term_groups, np.minimum(reach, 1)),
    )


def _spellings(
    index: Index, texts: Sequence[str], term_counts: csr_array, terms: Lookup
) -> csr_array:
    def vectors(counts: csr_array, lookup: Lookup, first_row: int) -> csr_array:
        holders = lookup.holders(index.spellings.indptr[first_row:])
        return lookup.move(title_vectors(counts, holders, len(index.titles)))

    gram_counts, grams = count_grams(texts)
    by_gram = vectors(gram_counts, Lookup(grams, index.grams), len(index.terms))
    return spelling_vectors(vectors(term_counts, terms, 0), by_gram)


def _meanings(index: Index, texts: Sequence[str]) -> np.ndarray:
    if not index.model:
        return np.zeros((len(texts), 0), np.float32)
    vectors = sentences.encoder(index.model).encode_queries(texts)
    return sentences.whiten(vectors, index.centre, index.whitener)
