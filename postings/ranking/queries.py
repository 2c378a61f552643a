"""Reads short texts in the terms of an index."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from postings.ranking import divergence, sentences
from postings.ranking.counting import Lookup, count_grams, count_terms, rarity, title_vectors
from postings.ranking.index import GAIN_STEP, Index
from postings.ranking.matrices import (
    inverse,
    keep_largest,
    presence,
    scale_columns,
    scale_rows,
    shares,
)

EXPANSION = 0.2  # the share of a query's model that goes to related terms
CORE_TERMS = 3


@dataclass(frozen=True)
class Queries:
    """One row for each text."""

    grams: csr_array  # to compare with titles
    terms: csr_array
    meanings: np.ndarray
    models: csr_array  # expanded, and scaled so that the least divergence scores 1
    needs: csr_array  # the part of the text that each term stands for
    groups: csr_array  # the chance of each category or cluster

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


def read(index: Index, texts: Sequence[str], details: csr_array | None = None) -> Queries:
    """`details` adds terms to some texts: to a posting's title, those of its description."""
    spellings, grams = count_grams(texts)
    counts, terms, _ = count_terms(texts)
    counts = presence(counts)
    gram_at, term_at = Lookup(grams, index.grams), Lookup(terms, index.terms)
    titles, postings = len(index.titles), len(index.title_of)

    # Unknown words count too, or "organic chemistry" would fit "organisation" perfectly. But a
    # long wish is not asked to match more than its few rarest words.
    weights = scale_columns(counts, rarity(np.maximum(term_at.holders(index.gains), 1), postings))
    needs = term_at.move(
        scale_rows(weights, inverse(keep_largest(weights, CORE_TERMS).sum(axis=1)))
    )
    known_share = np.minimum(needs.sum(axis=1), 1)

    own = shares(needs)
    if details is not None:
        own = shares(own + details)
    related = keep_largest(own @ index.related, 10)
    models = shares((1 - EXPANSION) * own + EXPANSION * shares(related))
    best = divergence.least_divergent(own, index.background)

    meanings = np.zeros((len(texts), 0), np.float32)
    if index.vectors.size and len(texts):
        vectors = sentences.encoder(index.model).encode_queries(texts)
        meanings = sentences.whiten(vectors, index.centre, index.whitener)
        meanings[np.diff(spellings.indptr) == 0] = 0
    return Queries(
        grams=gram_at.move(title_vectors(spellings, gram_at.holders(index.title_grams), titles)),
        terms=term_at.move(title_vectors(counts, term_at.holders(index.title_terms), titles)),
        meanings=meanings,
        models=scale_rows(models, GAIN_STEP * known_share * inverse(best)),
        needs=needs,
        groups=scale_rows(own @ index.term_groups, known_share),
    )
