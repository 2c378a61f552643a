"""Builds the index of a frame of postings."""

from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from postings.ranking import categories, divergence, expansion, neighbours, scoring, sentences
from postings.ranking.counting import (
    count_grams,
    count_terms,
    rarity,
    spelling_vectors,
    title_vectors,
)
from postings.ranking.index import GAIN_STEP, Index
from postings.ranking.matrices import (
    dense_product,
    inverse,
    keep_largest,
    scale_columns,
    scale_rows,
    shares,
    unit_rows,
    with_values,
)

KEY_TERMS = 12
LONGEST_TITLE = 200
MOST_ROWS_FOR_PMI = 20_000


def build(frame: pd.DataFrame, model: str, previous: Index | None) -> Index:
    if len(frame) and "title" not in frame:
        raise ValueError("Postings need a title column.")
    headings, descriptions, given = (
        _texts(frame, column) for column in ("title", "description", "category")
    )
    numbers: dict[str, int] = {}
    tidy = (" ".join(heading[:LONGEST_TITLE].split()) for heading in headings)
    title_of = np.array([numbers.setdefault(title, len(numbers)) for title in tidy], np.intp)
    titles = list(numbers)

    counts, terms, words = count_terms(chain(titles, descriptions))
    in_titles, in_descriptions = counts[: len(titles)], counts[len(titles) :]
    del counts
    in_headings = in_titles[title_of]
    # A title says as much about a job as its whole description.
    models = shares(shares(in_headings) + shares(in_descriptions))
    vectors = _tf_idf(in_headings, in_descriptions)
    del in_descriptions
    key_terms = keep_largest(scale_columns(vectors, _holders(vectors) > 1), KEY_TERMS)
    key_terms.eliminate_zeros()

    grouping = categories.group(vectors, given)
    typical = vectors[grouping.representatives]
    typical_groups = grouping.group_of[grouping.representatives]
    telling = expansion.telling_terms(typical, typical_groups)
    # A job that is posted for ten cities is one piece of evidence, so one row stands for a title.
    rows = categories.sample(np.unique(title_of, return_index=True)[1], MOST_ROWS_FOR_PMI)
    related = expansion.related_terms(vectors[rows], key_terms[rows] + in_headings[rows], telling)
    del vectors

    background = (models.sum(axis=0) / max(len(frame), 1)).astype(np.float32)
    gains = divergence.gains(models, background)
    gains = with_values(gains, np.ceil(gains.data / GAIN_STEP).astype(np.uint8))

    gram_counts, grams = count_grams(titles)
    title_terms = title_vectors(in_titles, _holders(in_titles), len(titles))
    title_grams = title_vectors(gram_counts, _holders(gram_counts), len(titles))
    spellings = spelling_vectors(title_terms, title_grams)
    meanings = _sentence_vectors(titles, model, previous)
    centre, whitener = sentences.whitening(meanings)
    white = sentences.whiten(meanings, centre, whitener)

    def similarities(block: np.ndarray) -> np.ndarray:
        spelling = dense_product(spellings[block], spellings[block].T.tocsr())
        meaning = white[block] @ white[block].T if model else None
        return scoring.sharpen(scoring.closeness(spelling, meaning), bool(model))

    return Index(
        titles=titles,
        title_of=title_of,
        grams=grams,
        terms=terms,
        words=words,
        spellings=spellings.T.tocsr(),
        neighbours=neighbours.link(title_terms, similarities),
        background=background,
        gains=gains.T.tocsr(),
        described=sum(map(bool, descriptions)) / max(len(frame), 1),
        key_terms=shares(key_terms),
        related=related,
        groups=grouping.names,
        group_of=grouping.group_of,
        term_groups=_term_groups(typical, typical_groups, len(grouping.names)),
        model=model,
        vectors=meanings,
        centre=centre,
        whitener=whitener,
    )


def _texts(frame: pd.DataFrame, column: str) -> list[str]:
    if column not in frame:
        return [""] * len(frame)
    cells = frame[column].astype("string").fillna("")
    return [cell.strip() for cell in cells]


def _holders(counts: csr_array) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def _tf_idf(*parts: csr_array) -> csr_array:
    """Unit vectors in which the parts count equally."""
    weights = rarity(_holders(sum(parts[1:], parts[0])), parts[0].shape[0])
    first, *rest = (
        unit_rows(scale_columns(with_values(part, np.log1p(part.data)), weights)) for part in parts
    )
    return unit_rows(sum(rest, first))


def _term_groups(typical: csr_array, groups: np.ndarray, count: int) -> csr_array:
    places = np.array([groups, np.arange(len(groups))], np.int32)
    members = csr_array((np.ones(len(groups), np.float32), places), shape=(count, len(groups)))
    weights = (shares(members) @ typical).T.tocsr()
    return keep_largest(scale_rows(weights, inverse(weights.sum(axis=1))), 3)


def _sentence_vectors(titles: list[str], model: str, previous: Index | None) -> np.ndarray:
    if not (model and titles):
        return np.zeros((len(titles), 0), np.float16)
    known = {}
    if previous and previous.model == model:
        known = dict(zip(previous.titles, previous.vectors, strict=True))
    return sentences.encoder(model).complete(titles, known)
