"""Puts each posting in a category, or in a cluster, and picks those that represent each."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from postings.ranking.matrices import largest, unit_rows
from postings.ranking.network import RadialBasisNetwork, cluster

REPRESENTATIVE_SHARE = 0.2
MOST_CLUSTERS = 50
# Bounds on what the network learns from, so that its cost does not grow with the corpus.
MOST_CATEGORIES = 200
MOST_ROWS = 5_000
MOST_TERMS = 20_000


@dataclass
class Grouping:
    names: list[str]
    group_of: np.ndarray
    representatives: np.ndarray


def sample(rows: np.ndarray, count: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(rows)[:count])


def group(vectors: csr_array, given: list[str]) -> Grouping:
    """Group 0 has no name, and holds the postings of which nothing can be said."""
    sizes = Counter(filter(None, given))
    names = ["", *(name for name, _ in sizes.most_common())]
    numbers = {name: number for number, name in enumerate(names)}
    group_of = np.array([numbers[name] for name in given], np.int32)
    worded = np.diff(vectors.indptr) > 0
    taught = worded & (group_of > 0) & (group_of <= MOST_CATEGORIES)
    # One category alone cannot be told from anything.
    clustered = len(np.unique(group_of[taught])) < 2
    rows = sample(np.flatnonzero(worded if clustered else taught), MOST_ROWS)
    if not len(rows):
        return Grouping(names, group_of, rows)

    holders = np.bincount(vectors[rows].indices, minlength=vectors.shape[1])
    vectors = unit_rows(vectors[:, largest(holders, MOST_TERMS)])
    if clustered:
        count = min(MOST_CLUSTERS, int(np.ceil(np.sqrt(len(rows) / 2))))
        labels = len(names) + cluster(vectors[rows], count).labels_
        names += [""] * count
    else:
        labels = group_of[rows]
    predicted, confidence = RadialBasisNetwork().fit(vectors[rows], labels).classify(vectors)
    readable = np.diff(vectors.indptr) > 0
    group_of = np.where(readable & (group_of == 0), predicted, group_of).astype(np.int32)

    confidence[predicted != group_of] = 0
    representatives = []
    for number in np.unique(group_of[group_of > 0]):
        members = np.flatnonzero(group_of == number)
        count = int(np.ceil(REPRESENTATIVE_SHARE * len(members)))
        representatives.append(members[np.argsort(-confidence[members], kind="stable")[:count]])
    return Grouping(names, group_of, np.concatenate(representatives))
