"""Grow a tree on coded attributes, under any criterion."""

import math
from typing import Any

import numpy as np

from mining.learners.compiling import kernel
from mining.learners.routing import CODE, LAST_CODE, MISSING, Branches
from mining.learners.workspace import Nodes, Problem, Scratch

MIN_BRANCH_ROWS = 5
NEITHER, LOWER, UPPER = -1, 0, 1  # the side of a threshold that takes rows with no value

# Given a literal or a narrower integer, numba would compile each callee a second time.
_int64: Any = np.int64


def grow(criterion: Any, problem: Problem, rows: np.ndarray) -> tuple[Branches, Nodes]:
    """Grow an unpruned tree on the given rows."""
    # Rows move between two shelves as they are partitioned, so that each node's lie together.
    shelves = np.empty((2, len(rows), problem.records.shape[1]), CODE)
    problem.records.take(rows, axis=0, out=shelves[0], mode="clip")  # "raise" would buffer
    # Kernels check no bounds: every split has two branches or more, and every leaf enough rows.
    capacity = 2 * len(rows) // MIN_BRANCH_ROWS + 1
    branches, nodes = Branches.blank(capacity), Nodes.blank(capacity, problem.n_classes)
    nodes.parent[0], nodes.span[0, 1] = -1, len(rows)
    nodes.counts[0] = np.bincount(shelves[0, :, -1], minlength=problem.n_classes)
    size = _grow(criterion, problem, shelves, branches, nodes, Scratch.sized_for(problem))
    return Branches(*(part[:size] for part in branches)), Nodes(*(part[:size] for part in nodes))


@kernel
def _grow(
    criterion: Any,
    problem: Problem,
    shelves: np.ndarray,
    branches: Branches,
    nodes: Nodes,
    scratch: Scratch,
) -> int:
    """Split nodes breadth first until none is left to try, and return their number."""
    node, size = _int64(0), _int64(1)
    while node < size:
        start, stop, shelf = nodes.span[node, 0], nodes.span[node, 1], nodes.span[node, 2]
        rows = shelves[shelf][start:stop]
        attribute, cut, missing_side = _choose(criterion, problem, rows, nodes, node, scratch)
        if attribute >= 0:
            m = _tabulate(problem, attribute, scratch)
            branches.attribute[node], branches.first_child[node] = attribute, size
            if problem.ordered[attribute]:
                _branch_at_threshold(branches, nodes, node, scratch, m, cut, missing_side)
            else:
                _branch_by_value(branches, node, scratch, m)
            _open_children(branches, nodes, node, scratch, m)
            _partition(rows, attribute, scratch.child_of, nodes.span, shelves[1 - shelf])
            size += branches.n_children[node]
        node += 1
    return size


@kernel
def _choose(
    criterion: Any, problem: Problem, rows: np.ndarray, nodes: Nodes, node: int, scratch: Scratch
) -> tuple[int, int, int]:
    """Return the best-scoring attribute of those with enough evidence (or -1), and its cut."""
    best_score, best = 0.0, (-1, 0, NEITHER)
    if len(rows) < 2 * MIN_BRANCH_ROWS:
        return best
    _count(rows, problem.offsets, scratch.histogram)
    n_attributes = len(problem.ordered)
    for attribute in range(n_attributes):
        m = _tabulate(problem, attribute, scratch)
        if m < 2:
            continue
        table, sizes, cut, missing_side, choices = scratch.table, scratch.sizes, 0, NEITHER, 1
        if problem.ordered[attribute]:
            score, cut, missing_side = _best_cut(criterion, scratch, m)
            table, sizes, choices, m = scratch.sides, scratch.side_sizes, m - 1, 2
        else:
            score = criterion(table, sizes, m)
        score *= problem.weights[attribute]
        if score <= best_score:
            continue
        evidence, freedom = _evidence(table, sizes, m)
        # Akaike's cost, plus that of the search. Neighbouring thresholds are much alike.
        cost = freedom + math.log(n_attributes) + math.log(choices) / 2
        if freedom > 0 and evidence > problem.least_evidence * cost:
            best_score, best = score, (attribute, cut, missing_side)
            nodes.evidence[node], nodes.cost[node] = evidence, cost
    return best


@kernel
def _count(rows: np.ndarray, offsets: np.ndarray, histogram: np.ndarray) -> None:
    n_attributes = rows.shape[1] - 1
    for line in range(len(histogram)):
        for column in range(histogram.shape[1]):
            histogram[line, column] = 0
    for row in range(len(rows)):
        label = rows[row, n_attributes]
        for attribute in range(n_attributes):
            histogram[np.uint64(offsets[attribute] + rows[row, attribute]), label] += 1


@kernel
def _tabulate(problem: Problem, attribute: int, scratch: Scratch) -> int:
    """Fill the contingency table of one attribute, and return the number of values present."""
    start, m = problem.offsets[attribute], 0
    histogram = scratch.histogram[start : problem.offsets[attribute + 1]]
    for code in range(len(histogram)):
        size = 0
        for label in range(histogram.shape[1]):
            size += histogram[code, label]
            scratch.table[np.uint64(m), label] = histogram[code, label]
        scratch.sizes[m], scratch.present[m] = size, code
        m += size > 0
    return m


@kernel
def _best_cut(criterion: Any, scratch: Scratch, m: int) -> tuple[float, int, int]:
    """Return the best threshold's score, the first line above it, and the side for missing cells.

    Leaves that threshold's table in `scratch.sides`.
    """
    table, sizes = scratch.table, scratch.sizes
    sides, side_sizes = scratch.sides, scratch.side_sizes
    first = _int64(scratch.present[0] == MISSING)
    placing_missing = first == 1 and sizes[0] >= MIN_BRANCH_ROWS
    best_score, best_cut, best_side = 0.0, first, _int64(NEITHER)
    for missing_side in range(LOWER, UPPER + 1) if placing_missing else range(NEITHER, LOWER):
        _gather_sides(scratch, m, first, missing_side)
        for cut in range(first, m):
            if side_sizes[LOWER] >= MIN_BRANCH_ROWS and side_sizes[UPPER] >= MIN_BRANCH_ROWS:
                score = criterion(sides, side_sizes, 2)
                if score > best_score:
                    best_score, best_cut, best_side = score, cut, missing_side
            for label in range(table.shape[1]):
                sides[LOWER, label] += table[cut, label]
                sides[UPPER, label] -= table[cut, label]
            side_sizes[LOWER] += sizes[cut]
            side_sizes[UPPER] -= sizes[cut]
    _gather_sides(scratch, m, best_cut, best_side)
    return best_score, best_cut, best_side


@kernel
def _gather_sides(scratch: Scratch, m: int, cut: int, missing_side: int) -> None:
    for side in range(2):
        scratch.side_sizes[side] = 0
        for label in range(scratch.table.shape[1]):
            scratch.sides[side, label] = 0
    for line in range(m):
        side = missing_side if scratch.present[line] == MISSING else _int64(line >= cut)
        if side != NEITHER:
            scratch.side_sizes[side] += scratch.sizes[line]
            for label in range(scratch.table.shape[1]):
                scratch.sides[side, label] += scratch.table[line, label]


@kernel
def _evidence(table: np.ndarray, sizes: np.ndarray, m: int) -> tuple[float, int]:
    """Return the log-likelihood gained by lines that get a branch, and the degrees of freedom."""
    n, n_branches, n_classes, evidence = 0.0, 0, 0, 0.0
    for line in range(m):
        n += sizes[line]
        n_branches += sizes[line] >= MIN_BRANCH_ROWS
    for label in range(table.shape[1]):
        total = 0.0
        for line in range(m):
            total += table[line, label]
        n_classes += total > 0
        for line in range(m):
            count = table[line, label]
            if count > 0 and sizes[line] >= MIN_BRANCH_ROWS:
                evidence += count * math.log(count * n / (total * sizes[line]))
    return evidence, (n_branches - 1) * (n_classes - 1)


@kernel
def _branch_by_value(branches: Branches, node: int, scratch: Scratch, m: int) -> None:
    for line in range(m):
        code, child = scratch.present[line], 0
        if scratch.sizes[line] >= MIN_BRANCH_ROWS:
            child = branches.first_child[node] + branches.n_children[node]
            branches.n_children[node] += 1
            branches.low[child] = branches.high[child] = code
        if code == MISSING:
            branches.missing_child[node] = child
        scratch.child_of[code] = child


@kernel
def _branch_at_threshold(
    branches: Branches, nodes: Nodes, node: int, scratch: Scratch, m: int, cut: int, side: int
) -> None:
    lower = branches.first_child[node]
    below, above = scratch.present[cut - 1], scratch.present[cut]
    nodes.gap[node, 0], nodes.gap[node, 1] = below, above
    boundary = MISSING if below == MISSING else (below + above) >> 1
    branches.n_children[node] = 2
    branches.high[lower] = boundary
    branches.low[lower + 1], branches.high[lower + 1] = boundary + 1, LAST_CODE
    for line in range(m):
        scratch.child_of[scratch.present[line]] = lower + (line >= cut)
    branches.missing_child[node] = 0 if side == NEITHER else lower + side
    scratch.child_of[MISSING] = branches.missing_child[node]


@kernel
def _open_children(branches: Branches, nodes: Nodes, node: int, scratch: Scratch, m: int) -> None:
    """Give each child its counts, and an empty span with room for its rows."""
    span = nodes.span
    for line in range(m):
        child = scratch.child_of[scratch.present[line]]
        if child:
            span[child, 1] += np.int64(scratch.sizes[line])
            for label in range(scratch.table.shape[1]):
                nodes.counts[child, label] += scratch.table[line, label]
    start, first = span[node, 0], branches.first_child[node]
    for child in range(first, first + branches.n_children[node]):
        nodes.parent[child], size = node, span[child, 1]
        span[child, 0], span[child, 1], span[child, 2] = start, start, 1 - span[node, 2]
        start += size


@kernel
def _partition(
    rows: np.ndarray, attribute: int, child_of: np.ndarray, span: np.ndarray, shelf: np.ndarray
) -> None:
    for row in range(len(rows)):
        child = child_of[rows[row, np.uint64(attribute)]]
        if child:
            place = np.uint64(span[child, 1])
            span[child, 1] += 1
            for column in range(rows.shape[1]):
                shelf[place, column] = rows[row, column]
