"""How the ID3 learners choose a split: the best score among those with enough evidence."""

import math
from typing import Any

import numpy as np

from mining.learners.compiling import int64, kernel_calling
from mining.learners.pooling import borrow
from mining.learners.routing import MISSING
from mining.learners.tabulating import (
    DUST,
    LOWER,
    NEITHER,
    UPPER,
    best_cut,
    count_rows,
    gather_sides,
    tabulate,
)
from mining.learners.workspace import Nodes, Problem, Scratch

LEAST_EVIDENCE = 0.7  # what a split must gain to be grown, as a multiple of its cost

kernel = kernel_calling("tabulating.py", "pooling.py")


def root_scores(criterion: Any, problem: Problem) -> np.ndarray:
    """Return each attribute's score on all the rows, a number's at its best threshold."""
    scores = np.zeros(len(problem.ordered))
    _score_all(criterion, problem, Scratch.sized_for(problem), scores)
    return scores


@kernel
def _score_all(criterion: Any, problem: Problem, scratch: Scratch, scores: np.ndarray) -> None:
    count_rows(problem.records, problem.offsets, scratch.histogram)
    for attribute in range(len(scores)):
        m = tabulate(problem, attribute, scratch)
        scores[attribute] = _score(criterion, problem, attribute, scratch, m, 1.0)[0]


@kernel
def choose_by_score(
    criterion: Any,
    problem: Problem,
    rows: np.ndarray,
    nodes: Nodes,
    node: int,
    n_pooled: float,
    scratch: Scratch,
) -> tuple[int, int, int]:
    """Return the attribute to split on (or -1), its cut, and the side for missing cells."""
    best_score, best = 0.0, (-1, 0, NEITHER)
    n_attributes = len(problem.ordered)
    n_candidates = n_attributes - nodes.n_spent[node]
    if len(rows) < 2 * problem.least_rows or not n_candidates:
        return best
    count_rows(rows, problem.offsets, scratch.histogram)
    n_others = n_pooled - len(rows)
    weight = problem.borrowed_rows / (problem.borrowed_rows + n_others) if n_others > 0 else 0.0
    scale = 1 + weight * n_others / len(rows)
    for attribute in range(n_attributes):
        m = tabulate(problem, attribute, scratch)
        if weight:
            borrow(problem, attribute, nodes.counts[node], len(rows), weight, scale, scratch, m)
        score, cut, missing_side = _score(criterion, problem, attribute, scratch, m, scale)
        score *= problem.weights[attribute]
        if score <= best_score:
            continue
        if weight:  # the other nodes help to choose, but the evidence must be this node's own
            tabulate(problem, attribute, scratch)
        table, sizes, choices = scratch.table, scratch.sizes, 1
        if problem.ordered[attribute]:
            gather_sides(scratch, m, cut, missing_side)
            table, sizes, choices, m = scratch.sides, scratch.side_sizes, m - 1, 2
        evidence, freedom = _evidence(table, sizes, m, problem.least_rows)
        # Akaike's cost, plus that of the search. Neighbouring thresholds are much alike.
        search = math.log(n_candidates) + math.log(choices) / 2
        cost = freedom + problem.search_weight * search
        if freedom > 0 and evidence > LEAST_EVIDENCE * cost:
            best_score, best = score, (attribute, cut, missing_side)
            nodes.evidence[node], nodes.cost[node] = evidence, cost
    return best


@kernel
def _score(
    criterion: Any, problem: Problem, attribute: int, scratch: Scratch, m: int, scale: float
) -> tuple[float, int, int]:
    """Return the tabulated attribute's score, its cut, and the side for missing cells.

    Each of the node's rows counts as `scale` in the table.
    """
    best, least = (0.0, 0, NEITHER), problem.least_rows * scale - DUST
    if m < 2:
        return best
    if not problem.ordered[attribute]:
        return criterion(scratch.table, scratch.sizes, m), 0, NEITHER
    placing_missing = scratch.present[0] == MISSING and scratch.sizes[0] >= least
    for side in range(LOWER, UPPER + 1) if placing_missing else range(NEITHER, LOWER):
        score, cut, _ = best_cut(criterion, scratch, m, int64(side), least, 0.0)
        if score > best[0]:
            best = (score, cut, side)
    return best


@kernel
def _evidence(table: np.ndarray, sizes: np.ndarray, m: int, least: int) -> tuple[float, int]:
    """Return the log-likelihood gained by lines that get a branch, and the degrees of freedom."""
    n, n_branches, n_classes, evidence = 0.0, 0, 0, 0.0
    for line in range(m):
        n += sizes[line]
        n_branches += sizes[line] >= least
    for label in range(table.shape[1]):
        total = 0.0
        for line in range(m):
            total += table[line, label]
        n_classes += total > 0
        for line in range(m):
            count = table[line, label]
            if count > 0 and sizes[line] >= least:
                evidence += count * math.log(count * n / (total * sizes[line]))
    return evidence, (n_branches - 1) * (n_classes - 1)
