"""How a tree's held-out loss falls as its splits are added."""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from mining.learners.prediction import Router
from mining.learners.shrinkage import LOWEST_PROBABILITY
from mining.learners.tree import Tree

MOST_POINTS = 60


def loss_by_splits(tree: Tree, frame: pd.DataFrame, labels: Any) -> list[float]:
    """Return the log loss on these rows after 0, 1, 2 ... of the tree's splits, best first.

    The order comes from the training counts alone. A class that the tree never saw is given the
    lowest probability that a tree can give.
    """
    actual = pd.Index(tree.classes, object).get_indexer(pd.Index(list(labels), object))
    if len(actual) != len(frame) or not len(frame):
        raise ValueError(f"Each row needs a label: got {len(actual)} for {len(frame)} rows.")
    router = Router(tree)  # one of our own, since its splits are about to be closed
    codes, n_children = router.encode(frame), router.branches.n_children

    def loss() -> float:
        given = router.forecast(codes)[np.arange(len(actual)), actual]
        return float(-np.log(np.where(actual < 0, LOWEST_PROBABILITY, given)).mean())

    n_children[:] = 0
    losses = [loss()]
    for node in islice(_splits_best_first(tree), MOST_POINTS - 1):
        n_children[node] = len(tree.children(node))
        losses.append(loss())
    return losses


def _splits_best_first(tree: Tree) -> Iterator[int]:
    """Yield, of the splits whose parent has been yielded, always the one that gains most."""
    gains, frontier = tree.branch_gains(), [(0.0, 0)] if tree.children(0) else []
    while frontier:
        _, node = heapq.heappop(frontier)
        yield node
        for child in tree.children(node):
            if below := tree.children(child):
                heapq.heappush(frontier, (-float(gains[below].sum()), child))
