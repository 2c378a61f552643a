"""Related terms: proposed by pointwise mutual information, and kept by the ANOVA F test."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import fdtri

from postings.ranking.matrices import keep_largest, presence, scale_columns, with_values

RELATED = 5
SIGNIFICANCE = 0.01
FEWEST_TOGETHER = 3
LEAST_ASSOCIATION = 0.3


def anova_f(vectors: csr_array, labels: np.ndarray) -> np.ndarray:
    """Each column's variance between groups over its variance within them."""
    _, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    rows = len(labels)
    vectors = vectors.astype(float)
    # scikit-learn's f_classif holds groups × terms densely, which free-text categories make huge.
    sums = csr_array((np.ones(rows), (groups, np.arange(rows)))) @ vectors
    explained = sums.power(2).T @ (1 / sizes)
    between = (explained - vectors.sum(axis=0) ** 2 / rows) / (len(sizes) - 1)
    within = (vectors.power(2).sum(axis=0) - explained) / (rows - len(sizes))
    return between / np.maximum(within, 1e-12)


def telling_terms(vectors: csr_array, labels: np.ndarray) -> np.ndarray:
    """Whether each term tells the groups apart."""
    rows, groups = len(labels), len(np.unique(labels))
    if not 2 <= groups < rows:
        return np.zeros(vectors.shape[1], bool)
    return anova_f(vectors, labels) > fdtri(groups - 1, rows - groups, 1 - SIGNIFICANCE)


def related_terms(mentions: csr_array, subjects: csr_array, telling: np.ndarray) -> csr_array:
    """For each term, the telling terms that postings which mention it tend to be about.

    The values are normalised PMI: 0 for independent terms, and 1 for inseparable ones.
    """
    mentions, subjects = presence(mentions), scale_columns(presence(subjects), telling)
    together = (mentions.T.tocsr() @ subjects).tocoo()
    kept = (together.data >= FEWEST_TOGETHER) & (together.row != together.col)
    term, other = together.row[kept], together.col[kept]
    total = mentions.shape[0] + 1
    joint = together.data[kept] / total
    chance = mentions.sum(axis=0)[term] / total * subjects.sum(axis=0)[other] / total
    association = np.log(joint / chance) / -np.log(joint)
    association *= 1 - 1 / together.data[kept]  # PMI overrates what is rare.
    strong = association >= LEAST_ASSOCIATION
    related = csr_array((association[strong], (term[strong], other[strong])), shape=together.shape)
    return keep_largest(with_values(related, related.data.astype(np.float32)), RELATED)
