"""How the ID3 learners choose a split: the best score among those with enough evidence."""

import math
from typing import Any

import numpy as np

from mining.learners.compiling import int64, kernel_calling
from mining.learners.guide import GUIDED_ROW_WORTH, ROW_PARTS, count_guided_rows, evidence_credit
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

kernel = kernel_calling("tabulating.py", "guide.py")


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
    scratch: Scratch,
) -> tuple[int, int, int]:
    """Return the attribute to split on (or -1), its cut, and the side for missing cells.

    If there is one, the histogram is left with the node's true counts.
    """
    best_score, best = 0.0, (-1, 0, NEITHER)
    n_attributes = len(problem.ordered)
    n_candidates = n_attributes - nodes.n_spent[node]
    n_classes = 0
    for count in nodes.counts[node]:
        n_classes += count > 0
    if len(rows) < 2 * problem.least_rows or not n_candidates or n_classes < 2:
        return best
    guided = problem.guided and node > 0  # the root has all the rows that the guide has
    scale, credit = 1.0, 1.0
    if guided:
        scale, credit = GUIDED_ROW_WORTH, evidence_credit(problem.search_weight) / GUIDED_ROW_WORTH
        count_guided_rows(rows, problem.offsets, scratch.histogram)
    else:
        count_rows(rows, problem.offsets, scratch.histogram)
    for attribute in range(n_attributes):
        m = tabulate(problem, attribute, scratch)
        if guided:
            _rescale(scratch, m, scale / ROW_PARTS)
        score, cut, missing_side = _score(criterion, problem, attribute, scratch, m, scale)
        score *= problem.weights[attribute]
        if score <= best_score:
            continue
        table, sizes, choices = scratch.table, scratch.sizes, 1
        if problem.ordered[attribute]:
            gather_sides(scratch, m, cut, missing_side)
            table, sizes, choices, m = scratch.sides, scratch.side_sizes, m - 1, 2
        gained, n_branches = _evidence(table, sizes, m, problem.least_rows * scale)
        evidence, freedom = credit * gained, (n_branches - 1) * (n_classes - 1)
        # Akaike's cost, plus that of the search. Neighbouring thresholds are much alike.
        search = math.log(n_candidates) + math.log(choices) / 2
        cost = freedom + problem.search_weight * search
        if freedom > 0 and evidence > LEAST_EVIDENCE * cost:
            best_score, best = score, (attribute, cut, missing_side)
            nodes.evidence[node], nodes.cost[node] = evidence, cost
    if guided and best_score:
        count_rows(rows, problem.offsets, scratch.histogram)
    return best


@kernel
def _rescale(scratch: Scratch, m: int, factor: float) -> None:
    for line in range(m):
        scratch.sizes[line] *= factor
        for label in range(scratch.table.shape[1]):
            scratch.table[line, label] *= factor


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
def _evidence(table: np.ndarray, sizes: np.ndarray, m: int, least: float) -> tuple[float, int]:
    """Return the log-likelihood gained by lines that get a branch, and their number."""
    n, n_branches, evidence = 0.0, 0, 0.0
    for line in range(m):
        n += sizes[line]
        n_branches += sizes[line] >= least
    for label in range(table.shape[1]):
        total = 0.0
        for line in range(m):
            total += table[line, label]
        for line in range(m):
            count = table[line, label]
            if count > 0 and sizes[line] >= least:
                evidence += count * math.log(count * n / (total * sizes[line]))
    return evidence, n_branches
