"""Steady a node's tables with what the other nodes at its depth say of the same attribute.

A small node finds its best split largely by luck, yet an attribute that matters in one branch
usually matters in the others. Each node is compared with its own class shares, as the strata of a
Mantel-Haenszel test are, so that what the splits above have explained is not counted again.
"""

import numpy as np

from mining.learners.compiling import kernel_calling
from mining.learners.tabulating import count_rows, tabulate
from mining.learners.workspace import Nodes, Problem, Scratch

EXCESS, VARIANCE = 0, 1  # the last axis of `Scratch.contrasts` and `Scratch.pool`
BORROWED_ROWS = 200.0
MOST_ROWS = 10_000  # larger tables have little to gain, and pooling counts every row twice

kernel = kernel_calling("tabulating.py")


def borrowed_rows(n_rows: int) -> float:
    """Return the most that the other nodes are worth to a node, in rows of its own."""
    return BORROWED_ROWS if n_rows <= MOST_ROWS else 0.0


@kernel
def pool_level(
    problem: Problem, shelves: np.ndarray, nodes: Nodes, first: int, stop: int, scratch: Scratch
) -> float:
    """Sum the contrasts of the nodes from `first` to `stop`, and return their number of rows."""
    pool, n_pooled = scratch.pool, 0.0
    for line in range(len(pool)):
        for label in range(problem.n_classes):
            pool[line, label, EXCESS] = pool[line, label, VARIANCE] = 0
    for node in range(first, stop):
        rows = shelves[nodes.span[node, 2]][nodes.span[node, 0] : nodes.span[node, 1]]
        n_pooled += len(rows)
        count_rows(rows, problem.offsets, scratch.histogram)
        for attribute in range(len(problem.ordered)):
            m = tabulate(problem, attribute, scratch)
            _contrast(problem.ordered[attribute], nodes.counts[node], len(rows), scratch, m)
            _add_to_pool(problem, attribute, scratch, m)
    return n_pooled


@kernel
def _add_to_pool(problem: Problem, attribute: int, scratch: Scratch, m: int) -> None:
    ordered, present = problem.ordered[attribute], scratch.present
    for line in range(m - 1 if ordered else m):
        # Every threshold up to the next number present divides this node's rows alike.
        for code in range(present[line], present[line + 1] if ordered else present[line] + 1):
            pooled = np.uint64(problem.offsets[attribute] + code)
            for label in range(problem.n_classes):
                scratch.pool[pooled, label, EXCESS] += scratch.contrasts[line, label, EXCESS]
                scratch.pool[pooled, label, VARIANCE] += scratch.contrasts[line, label, VARIANCE]


@kernel
def _contrast(ordered: bool, counts: np.ndarray, n: int, scratch: Scratch, m: int) -> None:
    """Find how far each count exceeds its expectation, and the variance of that under chance.

    A category's count is of the rows with that value, and a number's of the rows up to it.
    """
    for label in range(len(counts)):
        share, count, size = counts[label] / n, 0.0, 0.0
        spread = share * (1 - share) / n
        for line in range(m):
            count = scratch.table[line, label] + (count if ordered else 0.0)
            size = scratch.sizes[line] + (size if ordered else 0.0)
            scratch.contrasts[line, label, EXCESS] = count - size * share
            scratch.contrasts[line, label, VARIANCE] = size * (n - size) * spread


@kernel
def borrow(
    problem: Problem,
    attribute: int,
    counts: np.ndarray,
    n: int,
    weight: float,
    scale: float,
    scratch: Scratch,
    m: int,
) -> None:
    """Redraw the node's table, with each row of the other nodes worth `weight` of its own.

    The table grows by `scale`, to the number of rows that it now rests on, because a criterion may
    correct for small samples. Its counts become fractions, and may be negative.
    """
    ordered, contrasts = problem.ordered[attribute], scratch.contrasts
    _contrast(ordered, counts, n, scratch, m)
    for line in range(m):
        pooled = scratch.pool[problem.offsets[attribute] + scratch.present[line]]
        surplus = 0.0
        for label in range(len(counts)):
            excess, variance = contrasts[line, label, EXCESS], contrasts[line, label, VARIANCE]
            if variance > 0:
                excess += weight * (pooled[label, EXCESS] - excess)
                excess *= variance / (variance + weight * (pooled[label, VARIANCE] - variance))
            contrasts[line, label, EXCESS] = excess
            surplus += excess
        for label in range(len(counts)):
            share = counts[label] / n
            contrasts[line, label, EXCESS] -= surplus * share
            before = contrasts[line - 1, label, EXCESS] if ordered and line else 0.0
            count = scratch.sizes[line] * share + contrasts[line, label, EXCESS] - before
            scratch.table[line, label] = count * scale
        scratch.sizes[line] *= scale
