"""A graph of similar titles, over which a query's score spreads to titles worded otherwise."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array

from postings.ranking.matrices import (
    inverse,
    keep_largest,
    scale_columns,
    scale_rows,
)

NEIGHBOURS = 20
HOPS = 3
FRONTIER = 100  # titles that pass their score on at each hop
ALL_PAIRS_UP_TO = 5_000
BLOCK = 1_000


def _blocks(title_terms: csr_array) -> Iterator[np.ndarray]:
    """Titles to compare with each other: all, or those that share one of their rarest terms."""
    if title_terms.shape[0] <= ALL_PAIRS_UP_TO:
        yield np.arange(title_terms.shape[0])
        return
    # Terms are sorted, so a block also holds titles whose terms begin alike.
    by_term = keep_largest(title_terms, 2).tocsc().indices
    for start in range(0, len(by_term), BLOCK):
        yield np.unique(by_term[start : start + BLOCK])


def link(title_terms: csr_array, similarities: Callable[[np.ndarray], np.ndarray]) -> csr_array:
    """A symmetric graph, normalised so that a title with many links gains nothing by them."""
    size = title_terms.shape[0]
    graph = csr_array((size, size), dtype=np.float32)
    for block in _blocks(title_terms):
        if (count := min(NEIGHBOURS, len(block) - 1)) > 0:
            alike = similarities(block)
            np.fill_diagonal(alike, 0)
            nearest = np.argpartition(-alike, count - 1)[:, :count]
            weights = np.take_along_axis(alike, nearest, axis=1).ravel()
            ends = np.array([np.repeat(block, count), block[nearest].ravel()], np.int32)
            graph = graph.maximum(csr_array((weights, ends), shape=graph.shape))
    graph = keep_largest(graph, NEIGHBOURS)
    graph = graph + graph.T
    # The added 1 keeps a title's weak links weak, even if it has no better ones.
    damping = inverse(np.sqrt(graph.sum(axis=1) + 1))
    return scale_columns(scale_rows(graph, damping), damping)


def spread(graph: csr_array, seeds: csr_array) -> csr_array:
    """What titles receive from the seeds in a few hops."""
    hops = [seeds @ graph]
    while len(hops) < HOPS:
        hops.append(keep_largest(hops[-1], FRONTIER) @ graph)
    return sum(hops[1:], hops[0])
